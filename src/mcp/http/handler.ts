/** The road of an HTTP request: Host and Origin -> token -> method -> room -> body -> endpoint. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Caller } from '../../common/caller.js';
import { lazy, memoized } from '../../common/lazy.js';
import type { ToolServer } from '../../tools/tool-server.js';
import type { ServerInfo } from '../answers.js';
import { type HttpOptions, readLimit } from '../http-settings.js';
import { Sender } from '../sender.js';
import { Access, checkExposure } from './access.js';
import { readBody } from './body.js';
import { createIdentify } from './identity.js';
import { Load } from './load.js';
import { Refusal, sendFailure, sendJson } from './replies.js';
import { ResourceServer } from './resource-server.js';
import { SseSessions } from './sse.js';
import { type Endpoint, streamableEndpoint } from './streamable.js';

export interface HttpHandler {
  /** A request for any other path goes to `next`, or gets a 404. */
  (request: IncomingMessage, response: ServerResponse, next?: () => void): void;
  /** Turns new requests away, and resolves when the calls in flight have ended and every write is on record. */
  close(): Promise<void>;
}

interface PathHandler {
  readonly method: 'GET' | 'POST';
  /** It needs no token. */
  readonly isOpen?: true;
  serve(request: IncomingMessage, response: ServerResponse, sender: Sender): unknown;
}

const PAGE_HEADERS = 'authorization, content-type, mcp-protocol-version, mcp-method, mcp-name, traceparent';

/** Node reads all that a client sends ahead, however much. */
const MAX_PIPELINED_REQUESTS = 64;
const countPipelined = memoized((_: Socket) => ({ count: 0 }));

/** `onAdmitted` hears of each connection on which a good token has come. */
export function createHttpHandler(
  toolServer: ToolServer,
  info: ServerInfo,
  options: HttpOptions,
  onAdmitted?: (socket: Socket) => void,
): HttpHandler {
  checkExposure(toolServer, options);
  const access = new Access(options);
  const resourceServer = options.auth && new ResourceServer(options.auth);
  const identify = createIdentify(options.token, resourceServer);
  const load = new Load(toolServer, readLimit(options, 'maxConcurrentRequests'));
  const sessions = new SseSessions(load.toolServer, info, readLimit(options, 'maxSseSessions'));
  const bodyTimeoutMs = readLimit(options, 'bodyTimeoutMs');

  const posting = (endpoint: Endpoint): PathHandler => ({
    method: 'POST',
    async serve(request, response, sender) {
      load.admitRequest(response);
      const incoming = await readBody(request, bodyTimeoutMs);
      if (response.destroyed) return;
      load.admitMessages(incoming, response);
      // A client that takes none of its answer would keep its place for ever.
      response.setTimeout(bodyTimeoutMs, () => response.writableLength > 0 && response.destroy());
      await endpoint(request, response, incoming, sender);
    },
  });
  const paths = new Map<string, PathHandler>([
    ['/mcp', posting(streamableEndpoint(load.toolServer, info))],
    [
      '/sse',
      {
        method: 'GET',
        serve: (request, stream, { caller }) => sessions.open(stream, `${readMountPath(request)}/messages`, caller),
      },
    ],
    ['/messages', posting((...posted) => sessions.post(...posted))],
    [
      '/health',
      { method: 'GET', serve: (_, response) => sendJson(response, 200, { status: 'ready', version: info.version }) },
    ],
    ['/ready', { method: 'GET', isOpen: true, serve: (_, response) => reportReadiness(response, options) }],
  ]);
  if (resourceServer) {
    const serve: PathHandler['serve'] = (_, response) => sendJson(response, 200, resourceServer.metadata);
    paths.set(resourceServer.metadataUrl.pathname, { method: 'GET', isOpen: true, serve });
  }

  async function admit(request: IncomingMessage): Promise<Caller | undefined> {
    const caller = await identify(request);
    onAdmitted?.(request.socket);
    return caller;
  }

  async function serve(request: IncomingMessage, response: ServerResponse, handler?: PathHandler): Promise<unknown> {
    const isFromListedPage = access.checkSource(request, response);
    // A browser asks this first, and never with the token.
    if (handler && isFromListedPage && request.method === 'OPTIONS') {
      const allowed = { 'access-control-allow-methods': handler.method, 'access-control-allow-headers': PAGE_HEADERS };
      return response.writeHead(204, allowed).end();
    }
    const caller = handler?.isOpen ? undefined : await admit(request);
    // The client may have left while its token was checked, and nothing would then free its place.
    if (response.destroyed) return undefined;
    if (!handler) throw new Refusal(404, 'There is nothing here. MCP is served at /mcp.');
    if (request.method !== handler.method)
      throw new Refusal(405, `Use ${handler.method} here.`, { allow: handler.method });
    load.checkOpen();
    return handler.serve(request, response, new Sender(caller, request.headers.traceparent));
  }

  function handle(request: IncomingMessage, response: ServerResponse, next?: () => void): void {
    const path = readPath(request);
    const handler = paths.get(path);
    const page = /^\/console(\/|$)/.test(path) ? options.console : undefined;
    if (!handler && !page && next) next();
    else if (!response.socket) awaitTurn(response, () => handle(request, response));
    else if (page) page.serve(request, response);
    else if (!response.destroyed)
      serve(request, response, handler).catch((error: unknown) => sendFailure(response, error));
  }
  return Object.assign(handle, { close: lazy(() => load.drain().then(() => sessions.endAll())) });
}

/** For a load balancer, which has no token, so it says no more than yes or no. */
async function reportReadiness(response: ServerResponse, { isReady }: HttpOptions): Promise<void> {
  if (isReady && !(await isReady())) sendJson(response, 503, { status: 'unavailable' });
  else sendJson(response, 200, { status: 'ready' });
}

/** A pipelined request waits for its turn: until then Node would not tell us that its client had gone. */
function awaitTurn(response: ServerResponse, proceed: () => void): void {
  const { socket } = response.req;
  const waiting = countPipelined(socket);
  if (++waiting.count > MAX_PIPELINED_REQUESTS) socket.destroy();
  response.once('socket', () => {
    waiting.count--;
    setImmediate(proceed);
  });
}

/** A handler that is mounted at the very path asked for, as by `app.use('/mcp', handler)`, serves MCP there. */
function readPath(request: IncomingMessage): string {
  const [path = ''] = request.url?.split('?', 1) ?? [];
  return path === '/' && readMountPath(request) ? '/mcp' : path.replace(/\/$/, '');
}

/** Express takes the mount point off `url`. */
function readMountPath(request: IncomingMessage): string {
  return 'baseUrl' in request && typeof request.baseUrl === 'string' ? request.baseUrl : '';
}
