/** Binds the tool server to a server of SDK 1.x, which speaks the protocol up to 2025-11-25. */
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
import type { ClientSession, ToolServer } from '../tools/tool-server.js';
import { approvalForm, isYes, listCapabilities, progressReporter, promptResult } from './answers.js';

type Extra = RequestHandlerExtra<ServerRequest, ServerNotification>;

/** A person takes longer than the SDK's one minute. A client that gives up first cancels the question. */
const TIME_TO_ANSWER_MS = 10 * 60_000;

/** With `shared`, the server answers many clients and knows none of them, so it puts no questions. */
export function bindTools(server: Server, toolServer: ToolServer, { shared = false } = {}): void {
  const capabilities = listCapabilities(toolServer);
  server.registerCapabilities(capabilities);
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: toolServer.tools }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => {
    const canAsk = !shared && server.getClientCapabilities()?.elicitation?.form !== undefined;
    return toolServer.call(params.name, params.arguments, createSession(extra, canAsk));
  });
  if (!capabilities.prompts) return;
  server.setRequestHandler(ListPromptsRequestSchema, () => ({ prompts: toolServer.prompts }));
  server.setRequestHandler(GetPromptRequestSchema, ({ params }) =>
    promptResult(toolServer, params.name, params.arguments),
  );
}

function createSession(extra: Extra, canAsk: boolean): ClientSession {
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
