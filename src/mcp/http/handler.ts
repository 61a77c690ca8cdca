/** The road of an HTTP request: Host and Origin -> token -> method -> room -> body -> endpoint. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import { lazy } from '../../common/lazy.js';
import type { ToolServer } from '../../tools/tool-server.js';
import type { ServerInfo } from '../answers.js';
import { isRequest } from '../message.js';
import { Access, checkExposure } from './access.js';
import { readMessage } from './body.js';
import { Load } from './load.js';
import { type HttpOptions, readLimit } from './options.js';
import { Refusal, sendFailure, sendJson } from './replies.js';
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
  serve(request: IncomingMessage, response: ServerResponse): unknown;
}

const PAGE_HEADERS = 'authorization, content-type, mcp-protocol-version, mcp-method, mcp-name';

export function createHttpHandler(toolServer: ToolServer, info: ServerInfo, options: HttpOptions): HttpHandler {
  checkExposure(toolServer, options);
  const access = new Access(options);
  const load = new Load(toolServer, readLimit(options, 'maxConcurrentRequests'));
  const sessions = new SseSessions(load.toolServer, info, readLimit(options, 'maxSseSessions'));
  const bodyTimeoutMs = readLimit(options, 'bodyTimeoutMs');

  const posting = (endpoint: Endpoint): PathHandler => ({
    method: 'POST',
    async serve(request, response) {
      load.admitRequest(response);
      const message = await readMessage(request, bodyTimeoutMs);
      if (isRequest(message)) load.admitCall();
      if (!response.destroyed) await endpoint(request, response, message);
    },
  });
  const routes = new Map<string, PathHandler>([
    ['/mcp', posting(streamableEndpoint(load.toolServer, info))],
    [
      '/sse',
      { method: 'GET', serve: (request, stream) => sessions.open(stream, `${readMountPath(request)}/messages`) },
    ],
    ['/messages', posting((request, response, message) => sessions.post(request, response, message))],
    [
      '/health',
      { method: 'GET', serve: (_, response) => sendJson(response, 200, { status: 'ready', version: info.version }) },
    ],
  ]);

  async function serve(request: IncomingMessage, response: ServerResponse, route?: PathHandler): Promise<unknown> {
    const isFromListedPage = access.checkSource(request, response);
    // A browser asks this first, and never with the token.
    if (route && isFromListedPage && request.method === 'OPTIONS') {
      const allowed = { 'access-control-allow-methods': route.method, 'access-control-allow-headers': PAGE_HEADERS };
      return response.writeHead(204, allowed).end();
    }
    access.checkToken(request);
    if (!route) throw new Refusal(404, 'There is nothing here. MCP is served at /mcp.');
    if (request.method !== route.method) throw new Refusal(405, `Use ${route.method} here.`, { allow: route.method });
    load.checkOpen();
    return route.serve(request, response);
  }

  function handle(request: IncomingMessage, response: ServerResponse, next?: () => void): void {
    const route = routes.get(readPath(request));
    if (!route && next) next();
    // A pipelined request waits for its turn: until then Node would not tell us that its client had gone.
    else if (!response.socket) response.once('socket', () => setImmediate(handle, request, response));
    else if (!response.destroyed)
      serve(request, response, route).catch((error: unknown) => sendFailure(response, error));
  }
  return Object.assign(handle, { close: lazy(() => load.drain().then(() => sessions.endAll())) });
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
