/** Binds the tool server to a server of SDK 1.x, which speaks the protocol up to 2025-11-25. */
import type { Server, ServerOptions } from '@modelcontextprotocol/sdk/server/index.js';
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import {
  CallToolRequestParamsSchema,
  type ElicitRequestParams,
  ElicitResultSchema,
  ErrorCode,
  GetPromptRequestParamsSchema,
  ListPromptsRequestSchema,
  ListToolsRequestSchema,
  McpError,
  type ServerNotification,
  type ServerRequest,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { lazy } from '../common/lazy.js';
import type { ClientSession, Listing, ToolServer } from '../tools/tool-server.js';
import { approvalForm, isAccepted, isYes, listCapabilities, progressReporter, promptResult } from './answers.js';
import { METHOD_NOT_FOUND, parseParams, RpcError } from './message.js';
import { readCaller, readTraceparent } from './sender.js';

type Extra = RequestHandlerExtra<ServerRequest, ServerNotification>;

/** A person takes longer than the SDK's one minute. A client that gives up first cancels the question. */
const TIME_TO_ANSWER_MS = 10 * 60_000;

const ajv = lazy(() => new AjvJsonSchemaValidator());

/** The SDK would set Ajv up for each server, though only a program's own `elicitInput` uses it. */
export function buildServerOptions({ instructions }: ToolServer): ServerOptions {
  return { instructions, jsonSchemaValidator: { getValidator: (schema) => ajv().getValidator(schema) } };
}

/** With `shared`, the server answers many clients and knows none of them, so it puts no questions. */
export function bindTools(server: Server, toolServer: ToolServer, { shared = false } = {}): void {
  const capabilities = listCapabilities(toolServer);
  server.registerCapabilities(capabilities);
  const list = ({ authInfo }: Extra): Listing => toolServer.listFor(readCaller(authInfo));
  // Each list is one page, so no cursor is read.
  server.setRequestHandler(ListToolsRequestSchema.pick({ method: true }), (_, extra) => ({ tools: list(extra).tools }));
  if (capabilities.prompts) {
    server.setRequestHandler(ListPromptsRequestSchema.pick({ method: true }), (_, extra) => ({
      prompts: list(extra).prompts,
    }));
  }
  // Only this handler gets a request unparsed, and so can say what is wrong with its parameters.
  server.fallbackRequestHandler = async (request, extra) => {
    if (request.method === 'tools/call') {
      const params = parseParams(CallToolRequestParamsSchema, request);
      return toolServer.call(params.name, params.arguments, createSession(extra, shared ? undefined : server));
    }
    if (request.method === 'prompts/get' && capabilities.prompts) {
      const params = parseParams(GetPromptRequestParamsSchema, request);
      return promptResult(list(extra), params.name, params.arguments);
    }
    throw new RpcError(METHOD_NOT_FOUND, 'Method not found');
  };
}

function createSession(extra: Extra, connection?: Server): ClientSession {
  const modes = connection?.getClientCapabilities()?.elicitation;
  return {
    caller: readCaller(extra.authInfo),
    traceparent: readTraceparent(extra.authInfo, extra._meta),
    connection,
    client: connection?.getClientVersion()?.name,
    signal: extra.signal,
    progress: progressReporter(extra._meta?.progressToken, extra.sendNotification),
    ask: modes?.form && (({ text }) => elicit(extra, approvalForm(text), isYes)),
    offerPage:
      modes?.url &&
      (({ id, text, url }) => elicit(extra, { mode: 'url', elicitationId: id, message: text, url }, isAccepted)),
  };
}

function elicit(
  { sendRequest, signal }: Extra,
  params: ElicitRequestParams,
  read: (reply: unknown) => boolean,
): Promise<boolean | undefined> {
  const options = { signal, timeout: TIME_TO_ANSWER_MS };
  return sendRequest({ method: 'elicitation/create', params }, ElicitResultSchema, options).then(read, readFailure);
}

/** A client that answers a question with an error cannot show one, and that counts as declining it. */
function readFailure(error: unknown): false | undefined {
  const isLost =
    !(error instanceof McpError) || [ErrorCode.RequestTimeout, ErrorCode.ConnectionClosed].includes(error.code);
  return isLost ? undefined : false;
}
