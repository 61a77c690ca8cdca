/** Gives an overlay its settings and its base URL. */
import { lazy } from '../common/lazy.js';
import type { Fetch } from '../http/connection.js';
import { connectionSettings } from '../settings/api.js';
import type { Settings } from '../settings/setting.js';
import type { LoadedOverlay, Overlay, RunProgram } from '../tools/overlay.js';
import { type Config, getApiSettings } from './config.js';

interface Sandbox {
  readonly fetch: Fetch;
  readonly runProgram: RunProgram;
}

/** The stand-ins themselves are loaded by the first call. */
export function loadSandbox(): Sandbox {
  const load = lazy(async () => (await import('../sandbox/index.js')).createSandbox());
  return {
    fetch: async (url, init) => (await load()).fetch(url, init),
    runProgram: async (argv, env) => (await load()).runProgram(argv, env),
  };
}

export function loadOverlay(definition: Overlay, config: Config, sandbox?: Sandbox): LoadedOverlay {
  const { settings, env } = config;
  const usual = String(definition.settings?.baseUrl?.default ?? findSpecBaseUrl(definition) ?? '');
  const baseUrl = sandbox ? buildSandboxUrl(definition, usual) : (findGivenBaseUrl(definition, config) ?? usual);
  const parts = definition.setup({ settings, baseUrl, env, sandbox });
  const scope = definition.api && readScope(getApiSettings(definition, config));
  return { definition, parts: scope ? { ...parts, scope } : parts, baseUrl: parts.baseUrl ?? baseUrl };
}

function readScope(settings: Settings): LoadedOverlay['parts']['scope'] {
  const scope = settings.get(connectionSettings.scope);
  return scope && { ...scope, origin: settings.describeOrigin(connectionSettings.scope) };
}

/** The server that the spec names. In a fetched spec, that may be relative to the spec's own URL, and by default is `/`. */
export function findSpecBaseUrl({ api, specUrl }: Overlay): string | undefined {
  if (specUrl === undefined) return api?.baseUrl;
  const from = new URL(specUrl);
  const url = new URL(api?.baseUrl ?? api?.relativeUrl ?? '/', from);
  // A server behind a proxy often misstates its own scheme, and Swagger 2.0 may leave it out.
  const isUpgrade = url.protocol === 'http:' || from.port !== '';
  return (url.host === from.host && isUpgrade ? from.origin : url.origin) + url.pathname.replace(/\/+$/, '');
}

export function findGivenBaseUrl(overlay: Overlay, config: Config): string | undefined {
  const own = overlay.settings?.baseUrl;
  const settings = getApiSettings(overlay, config);
  const setting = settings.strongest(connectionSettings.baseUrl, ...(own ? [own] : []));
  if (setting) return String(settings.get(setting));
  // Beside `--spec`, the keys at the top are not its own, but its section still is.
  return own && config.settings.strongest(own) && String(config.settings.get(own));
}

/** `.invalid` never resolves, so a request that slipped past the stand-ins would still reach nobody. */
function buildSandboxUrl({ name }: Overlay, usual: string): string {
  return `https://${name}.sandbox.invalid${URL.parse(usual)?.pathname.replace(/\/$/, '') ?? ''}`;
}
