/** The library's ways to make a server. They print nothing and copy their options. */
import { ConfigError } from '../common/errors.js';
import { SERVER_INFO } from '../common/version.js';
import {
  createHttpHandler as createMcpHttpHandler,
  type HttpHandler,
  type HttpServer,
  listenHttp,
} from '../mcp/http/index.js';
import { createMcpServer, type McpServer } from '../mcp/server.js';
import { policySettings } from '../policy/settings.js';
import { type ApiOptions, apiSettings, apis, specSettings } from '../settings/api.js';
import { generalSettings } from '../settings/general.js';
import { keysSource, layerSettings } from '../settings/sources.js';
import type { Overlay } from '../tools/overlay.js';
import { type App, createApp, loadApp } from './app.js';
import { askInBrowser, mountConsole } from './console.js';
import { describeOption, readOptions, type ServerOptions } from './options.js';
import { VERBATIM } from './verbatim.js';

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
  const app = createAppAtOnce(options);
  const { toolServer, config, checkPins } = app;
  if (config.settings.get(policySettings.browser)) askInBrowser(app);
  const server = createMcpServer(toolServer, SERVER_INFO);
  // Validators load asynchronously, so a pinned value that a tool would refuse stops the server as it connects.
  const connect = server.connect.bind(server);
  server.connect = (transport) => checkPins().then(() => connect(transport));
  return server;
}

/**
 * An unconnected server with the LAX registry's five tools alone. It reads no variable, asks nobody before a
 * submission, and gives each success exactly as the registry said it.
 */
export function createLaxMcpServer(options: LaxServerOptions = {}): McpServer {
  const fetch = options.fetch ?? ((url, init) => globalThis.fetch(url, init));
  const { config, hooks } = readOptions({ ...options, fetch, upstreams: ['lax'], unattended: true }, {});
  return createMcpServer(createApp(config, hooks, VERBATIM).toolServer, SERVER_INFO);
}

/**
 * Serves `/mcp`, `/sse` and `/health` inside your own Node or Express server. `ready` rejects when a tool would refuse
 * a pinned value, which ends a program that does not wait for it.
 */
export function createHttpHandler(options: ServerOptions = {}): HttpHandler & { readonly ready: Promise<void> } {
  const app = createAppAtOnce(options, true);
  const handler = createMcpHttpHandler(app.toolServer, SERVER_INFO, mountConsole(app));
  return Object.assign(handler, { ready: app.checkPins() });
}

/** Listens as `specgate serve --http` does. */
export async function startHttp(options: ServerOptions = {}): Promise<HttpServer> {
  const { config, hooks } = readOptions(options, { ...process.env });
  const app = await loadApp({ ...config, isShared: true }, hooks, () => {});
  return listenHttp(app.toolServer, SERVER_INFO, mountConsole(app));
}

function createAppAtOnce(options: ServerOptions, isShared = false): App {
  const { config, hooks } = readOptions(options, { ...process.env });
  const { settings } = config;
  const slow = settings.strongest(specSettings.spec, specSettings.operations, apis);
  if (slow) {
    const cure = 'Pass overlays: [await loadSpecOverlay(file)], or use startHttp.';
    throw new ConfigError(`${settings.describeOrigin(slow)}: compiling a spec takes time. ${cure}`);
  }
  return createApp({ ...config, isShared }, hooks);
}

export interface SpecOptions
  extends Omit<ApiOptions, 'spec'>,
    Pick<ServerOptions, 'stateDir' | 'refresh' | 'allowPlainHttp' | 'fetch'> {
  /** In variables, messages and the command line. By default, that of the spec's file. */
  readonly name?: string;
  /** Put before its tool names in rules, and when several upstreams are served. By default `NAME_`, if a name is given. */
  readonly prefix?: string;
  /** Hears of a fetched spec, of its drift, and of the operations that are not served. */
  readonly log?: (line: string) => void;
}

/** Any OpenAPI document, from a file or a URL, as an overlay. It takes the keys of an entry under `apis`. */
export async function loadSpecOverlay(spec: string, options: SpecOptions = {}): Promise<Overlay> {
  const { name, prefix = name === undefined ? '' : `${name}_`, log = () => {}, fetch, ...values } = options;
  const { stateDir, refresh, allowPlainHttp } = generalSettings;
  const top = { ...apiSettings, stateDir, refresh, allowPlainHttp };
  const given = keysSource(
    { values: { ...values, spec }, describeOrigin: describeOption },
    { top, sections: new Map() },
  );
  const env = { ...process.env };
  const { loadApi } = await import('./apis.js');
  const entry = { name, prefix, sources: [given], writeSwitch: 'the option allowWrites' };
  return loadApi(entry, { config: { settings: layerSettings(given, env), env }, fetch, log });
}
