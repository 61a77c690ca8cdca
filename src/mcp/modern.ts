/** Binds the tool server to a server of SDK 2.x, which speaks protocol 2026-07-28. */

import { isObject } from '../common/json.js';
import { memoized } from '../common/lazy.js';
import type { ClientSession, Listing, ToolServer } from '../tools/tool-server.js';
import {
  approvalForm,
  isAccepted,
  isYes,
  listCapabilities,
  progressReporter,
  promptResult,
  type ServerInfo,
} from './answers.js';
import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type InputRequiredResult,
  inputRequired,
  isSpecType,
  Server,
  type ServerContext,
  serveStdio,
} from './modern-sdk.js';
import { readCaller, readTraceparent } from './sender.js';
import type { MessageTransport } from './session.js';

type Request = ServerContext['mcpReq'];

/** Serves one client on `transport`, until that is closed. */
export function serveModern(transport: MessageTransport, toolServer: ToolServer, info: ServerInfo): void {
  serveStdio(modernServers(toolServer, info, transport), { transport, legacy: 'reject' });
}

export function modernServers(toolServer: ToolServer, info: ServerInfo, connection?: object): () => Server {
  const capabilities = listCapabilities(toolServer);
  const list = ({ http }: ServerContext): Listing => toolServer.listFor(readCaller(http?.authInfo));
  return () => {
    const server = new Server(info, { capabilities, instructions: toolServer.instructions });
    server.setRequestHandler('tools/list', (_, context) => toListResult(list(context)));
    server.setRequestHandler('tools/call', ({ params }, context) =>
      call(toolServer, params.name, params.arguments, context, connection),
    );
    if (!capabilities.prompts) return server;
    server.setRequestHandler('prompts/list', (_, context) => ({ prompts: list(context).prompts }));
    server.setRequestHandler('prompts/get', ({ params }, context) =>
      promptResult(list(context), params.name, params.arguments),
    );
    return server;
  };
}

const toListResult = memoized(({ tools }: Listing) => {
  const result: unknown = { tools };
  if (!isSpecType.ListToolsResult(result)) throw new Error('The list of tools does not fit protocol 2026-07-28.');
  return result;
});

/**
 * This protocol asks by ending the call with a question; the client repeats the call with the answer. An answer is
 * filed under its question's id, which stands for one execution of those exact arguments, so it approves no other.
 */
async function call(
  toolServer: ToolServer,
  name: string,
  args: unknown,
  { mcpReq: request, http }: ServerContext,
  connection?: object,
): Promise<CallToolResult | InputRequiredResult> {
  const { signal, inputResponses } = request;
  let question: InputRequiredResult | undefined;
  async function elicit(
    id: string,
    wanted: ReturnType<typeof inputRequired.elicit>,
    read: (reply: unknown) => boolean,
  ): Promise<boolean | undefined> {
    const reply = inputResponses?.[id];
    if (reply !== undefined) return read(reply);
    question = inputRequired({ inputRequests: { [id]: wanted } });
    return undefined;
  }
  const ask: ClientSession['ask'] = ({ id, text }) => elicit(id, inputRequired.elicit(approvalForm(text)), isYes);
  const offerPage: ClientSession['offerPage'] = ({ id, text, url }) =>
    elicit(id, inputRequired.elicitUrl({ message: text, url }), isAccepted);
  // Once this caller has gone, the server may be answering another.
  const progress = progressReporter(request._meta?.progressToken, async (notification) => {
    if (!signal.aborted) await request.notify(notification);
  });
  const modes = readElicitationModes(request);
  const result = await toolServer.call(name, args, {
    caller: readCaller(http?.authInfo),
    traceparent: readTraceparent(http?.authInfo, request._meta),
    connection,
    signal,
    progress,
    repeatsToAnswer: true,
    ask: modes.form ? ask : undefined,
    offerPage: modes.url ? offerPage : undefined,
  });
  return result.isError && question ? question : result;
}

/** A client that names no mode of elicitation shows forms. */
function readElicitationModes({ envelope }: Request): { form?: boolean; url?: boolean } {
  const capabilities: unknown = isObject(envelope) && envelope[CLIENT_CAPABILITIES_META_KEY];
  const modes = isObject(capabilities) && capabilities.elicitation;
  if (!isObject(modes)) return {};
  return { form: modes.form !== undefined || modes.url === undefined, url: modes.url !== undefined };
}
