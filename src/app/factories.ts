/** The library's ways to make a server. They print nothing and copy their options. */
import { ConfigError } from '../common/errors.js';
import { SERVER_INFO } from '../common/version.js';
import { type HttpHandler, type HttpServer, createHttpHandler as handlerOf, listenHttp } from '../mcp/http/index.js';
import { createMcpServer, type McpServer } from '../mcp/server.js';
import { generalSettings } from '../settings/general.js';
import type { Settings } from '../settings/setting.js';
import type { ToolServer } from '../tools/tool-server.js';
import { assemble, assembleFully } from './assemble.js';
import { readHttpOptions } from './http-options.js';
import { readOptions, type ServerOptions } from './options.js';

export type LaxServerOptions = Pick<
  ServerOptions,
  | 'baseUrl'
  | 'fetch'
  | 'timeoutMs'
  | 'allowSubmit'
  | 'retries'
  | 'maxResponseBytes'
  | 'allowPlainHttp'
  | 'log'
  | 'audit'
>;

/** An unconnected server with the executable's tools, gates and caps. It reads the same variables. */
export function createServer(options: ServerOptions = {}): McpServer {
  return createMcpServer(gateOf(options).gate, SERVER_INFO);
}

/**
 * An unconnected server with the LAX registry's five tools alone. It reads no variable, asks nobody before a
 * submission, and gives each success exactly as the registry said it.
 */
export function createLaxMcpServer(options: LaxServerOptions = {}): McpServer {
  const fetch = options.fetch ?? ((url, init) => globalThis.fetch(url, init));
  const { setup, hooks } = readOptions({ ...options, fetch, upstreams: ['lax'], unattended: true }, {});
  return createMcpServer(assemble(setup, hooks, { verbatim: true }).gate, SERVER_INFO);
}

/** Serves `/mcp`, `/sse` and `/health` inside your own Node or Express server. */
export function createHttpHandler(options: ServerOptions = {}): HttpHandler {
  const { gate, settings } = gateOf(options);
  return handlerOf(gate, SERVER_INFO, readHttpOptions(settings));
}

/** Listens as `specgate serve --http` does. */
export async function startHttp(options: ServerOptions = {}): Promise<HttpServer> {
  const { setup, hooks } = readOptions(options, { ...process.env });
  const { gate } = await assembleFully(setup, hooks, () => {});
  return listenHttp(gate, SERVER_INFO, readHttpOptions(setup.settings));
}

function gateOf(options: ServerOptions): { gate: ToolServer; settings: Settings } {
  const { setup, hooks } = readOptions(options, { ...process.env });
  const { settings } = setup;
  if (settings.get(generalSettings.spec) !== undefined) {
    const cure = 'Pass overlays: [await loadSpecOverlay(file)], or use startHttp.';
    throw new ConfigError(`${settings.originOf(generalSettings.spec)}: compiling a spec takes time. ${cure}`);
  }
  return { gate: assemble(setup, hooks).gate, settings };
}
