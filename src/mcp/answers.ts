/** What both generations of the protocol say in the same words. It names no SDK. */
import { CallError } from '../common/errors.js';
import { isObject } from '../common/json.js';
import type { Listing, ToolServer } from '../tools/tool-server.js';
import { INVALID_PARAMS, RpcError } from './message.js';

export interface ServerInfo {
  readonly name: string;
  readonly version: string;
}

interface ApprovalForm {
  mode: 'form';
  message: string;
  requestedSchema: {
    type: 'object';
    properties: { approve: { type: 'boolean'; title: string; description: string } };
    required: string[];
  };
}

interface ProgressNotification {
  method: 'notifications/progress';
  params: { progressToken: string | number; progress: number; message: string };
}

type PromptResult = { messages: { role: 'user'; content: { type: 'text'; text: string } }[] };

export function listCapabilities(toolServer: ToolServer): {
  tools: Record<string, never>;
  prompts?: Record<string, never>;
} {
  return toolServer.prompts.length > 0 ? { tools: {}, prompts: {} } : { tools: {} };
}

export function promptResult(listing: Listing, name: string, args?: Readonly<Record<string, string>>): PromptResult {
  try {
    return { messages: [{ role: 'user', content: { type: 'text', text: listing.prompt(name, args) } }] };
  } catch (error) {
    throw error instanceof CallError ? new RpcError(INVALID_PARAMS, `${error.code}: ${error.message}`) : error;
  }
}

/** The field has no default, which a client could fill in for the person. */
export function approvalForm(message: string): ApprovalForm {
  const approve = { type: 'boolean', title: 'Approve', description: 'Do exactly this, once' } as const;
  return { mode: 'form', message, requestedSchema: { type: 'object', properties: { approve }, required: ['approve'] } };
}

/** Some clients accept a form that nobody saw, with nothing filled in. That is no yes. */
export function isYes(reply: unknown): boolean {
  return isObject(reply) && reply.action === 'accept' && isObject(reply.content) && reply.content.approve === true;
}

export function isAccepted(reply: unknown): boolean {
  return isObject(reply) && reply.action === 'accept';
}

/** Nothing when the client asked for no progress. A client that has gone away does not disturb the call. */
export function progressReporter(
  progressToken: string | number | undefined,
  notify: (notification: ProgressNotification) => Promise<void>,
): ((message: string) => void) | undefined {
  if (progressToken === undefined) return undefined;
  let progress = 0;
  return (message) => {
    progress += 1;
    notify({ method: 'notifications/progress', params: { progressToken, progress, message } }).catch(() => {});
  };
}
