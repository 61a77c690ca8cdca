/** Binds the gate to a server of SDK 1.x, which speaks the protocol up to 2025-11-25. */
import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import {
  CallToolRequestSchema,
  ElicitResultSchema,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  ListToolsRequestSchema,
  type ServerNotification,
  type ServerRequest,
} from '@modelcontextprotocol/sdk/types.js';
import type { Caller, Gate } from '../tools/gate.js';
import { approvalForm, capabilitiesOf, isYes, progressReporter, promptResult } from './answers.js';

type Extra = RequestHandlerExtra<ServerRequest, ServerNotification>;

/** A person takes longer than the SDK's one minute. A client that gives up first cancels the question. */
const TIME_TO_ANSWER_MS = 10 * 60_000;

/** With `shared`, the server answers many clients and knows none of them, so it puts no questions. */
export function bindGate(server: Server, gate: Gate, { shared = false } = {}): void {
  const capabilities = capabilitiesOf(gate);
  server.registerCapabilities(capabilities);
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: gate.tools }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => {
    const canAsk = !shared && server.getClientCapabilities()?.elicitation?.form !== undefined;
    return gate.call(params.name, params.arguments, callerOf(extra, canAsk));
  });
  if (!capabilities.prompts) return;
  server.setRequestHandler(ListPromptsRequestSchema, () => ({ prompts: gate.prompts }));
  server.setRequestHandler(GetPromptRequestSchema, ({ params }) => promptResult(gate, params.name, params.arguments));
}

function callerOf(extra: Extra, canAsk: boolean): Caller {
  return {
    signal: extra.signal,
    progress: progressReporter(extra._meta?.progressToken, extra.sendNotification),
    ask: canAsk ? ({ text }) => ask(extra, text) : undefined,
  };
}

function ask({ sendRequest, signal }: Extra, text: string): Promise<boolean> {
  const question = { method: 'elicitation/create', params: approvalForm(text) } as const;
  return sendRequest(question, ElicitResultSchema, { signal, timeout: TIME_TO_ANSWER_MS }).then(isYes, () => false);
}
