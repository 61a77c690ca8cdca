import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { isIPv6, type Socket } from 'node:net';
import { ConfigError, getMessage } from '../../common/errors.js';
import { isObject } from '../../common/json.js';
import { lazy } from '../../common/lazy.js';
import type { ToolServer } from '../../tools/tool-server.js';
import type { ServerInfo } from '../answers.js';
import { type HttpOptions, httpSettings, readLimit } from '../http-settings.js';
import { asksForToken, checkExposure } from './access.js';
import { createHttpHandler } from './handler.js';

/** Node's server, listening. */
export interface HttpServer extends Omit<Server, 'close'> {
  /** Where MCP is served, such as `http://127.0.0.1:3000/mcp`. */
  readonly url: string;
  readonly port: number;
  /** Stops listening, and resolves when the calls in flight have ended and every write is on record. */
  close(onClosed?: () => void): Promise<void>;
}

/** Longer than the minute for which proxies keep a connection, or they would send on one that we are closing. */
const KEEP_ALIVE_MS = 65_000;

export async function listenHttp(toolServer: ToolServer, info: ServerInfo, options: HttpOptions): Promise<HttpServer> {
  const { host = httpSettings.host.default, port: wantedPort = httpSettings.port.default } = options;
  checkExposure(toolServer, options, host);
  const strangers = new Set<Socket>();
  const handler = createHttpHandler(toolServer, info, options, (socket) => strangers.delete(socket));
  const headersTimeout = readLimit(options, 'headersTimeoutMs');
  const timeouts = {
    headersTimeout,
    requestTimeout: headersTimeout + readLimit(options, 'bodyTimeoutMs'),
    connectionsCheckingInterval: Math.min(headersTimeout, 1000),
    keepAliveTimeout: KEEP_ALIVE_MS,
  };
  const server = createServer(timeouts, handler);
  limitConnections(server, options, strangers);

  const address = host.replace(/^\[(.*)\]$/, '$1');
  const name = isIPv6(address) ? `[${address}]` : address;
  await once(server.listen(wantedPort, address), 'listening').catch((error: unknown) => {
    const cause = isObject(error) && error.code === 'EADDRINUSE' ? 'the port is in use' : getMessage(error);
    throw new ConfigError(`Cannot listen on ${name}:${wantedPort}: ${cause}. Choose another --port or --host.`);
  });
  // A connection that cannot be accepted must not end the process, and a payment with it.
  server.on('error', (error) => process.emitWarning(error));
  const bound = server.address();
  const port = typeof bound === 'object' && bound ? bound.port : wantedPort;
  options.console?.onListening(`http://${name}:${port}`);

  const stopListening = server.close.bind(server);
  const shutDown = lazy(async () => {
    const closed = new Promise((resolve) => stopListening(resolve));
    await handler.close();
    server.closeAllConnections();
    await closed;
  });
  const close = (onClosed?: () => void): Promise<void> => shutDown().then(onClosed);
  return Object.assign(server, { url: `http://${name}:${port}/mcp`, port, close });
}

/**
 * Node's own limit turns the newest connection away, so whoever fills the server keeps everyone else out. Here room is
 * made at the cost of the oldest connection that has not shown the token, or else of those that are idle.
 */
function limitConnections(server: Server, options: HttpOptions, strangers: Set<Socket>): void {
  const limit = readLimit(options, 'maxConnections');
  const open = new Set<Socket>();

  function forget(socket: Socket): void {
    open.delete(socket);
    strangers.delete(socket);
  }
  function makeRoom(): void {
    const [oldest] = strangers;
    if (oldest) forget(oldest.destroy());
    else {
      server.closeIdleConnections();
      for (const socket of open) if (socket.destroyed) forget(socket);
    }
  }

  server.on('connection', (socket) => {
    if (open.size >= limit) makeRoom();
    if (open.size >= limit) return void socket.destroy();
    open.add(socket.on('close', () => forget(socket)));
    if (asksForToken(options)) strangers.add(socket);
  });
}
