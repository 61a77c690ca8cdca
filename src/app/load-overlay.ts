/** Gives an overlay its settings and its base URL. */
import { lazy } from '../common/lazy.js';
import type { Fetch } from '../http/connection.js';
import { generalSettings } from '../settings/general.js';
import type { LoadedOverlay, Overlay, RunProgram } from '../tools/overlay.js';
import type { Config } from './config.js';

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
  const usual = String(definition.settings?.baseUrl?.default ?? definition.api?.baseUrl ?? '');
  const baseUrl = sandbox ? buildSandboxUrl(definition, usual) : (findGivenBaseUrl(definition, config) ?? usual);
  const parts = definition.setup({ settings, baseUrl, env, sandbox });
  return { definition, parts, baseUrl: parts.baseUrl ?? baseUrl };
}

export function findGivenBaseUrl({ settings: table }: Overlay, { settings }: Config): string | undefined {
  const setting = settings.strongest(generalSettings.baseUrl, ...(table?.baseUrl ? [table.baseUrl] : []));
  return setting && String(settings.get(setting));
}

/** `.invalid` never resolves, so a request that slipped past the stand-ins would still reach nobody. */
function buildSandboxUrl({ name }: Overlay, usual: string): string {
  return `https://${name}.sandbox.invalid${URL.parse(usual)?.pathname.replace(/\/$/, '') ?? ''}`;
}
