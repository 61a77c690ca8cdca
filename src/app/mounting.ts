/** Gives an overlay its settings, and its upstream a connection. */
import { ConfigError } from '../common/errors.js';
import { lazy } from '../common/lazy.js';
import type { Fetch } from '../http/connection.js';
import { connect } from '../http/connection.js';
import type { Service } from '../openapi/operation.js';
import type { Upstream } from '../pipeline/invocation.js';
import { generalSettings } from '../settings/general.js';
import type { Mount } from '../tools/catalogue.js';
import type { Overlay, RunProgram } from '../tools/overlay.js';
import type { Config } from './config.js';
import { authVariablesOf, credentialAdviceOf } from './credentials.js';

interface StandIns {
  readonly fetch: Fetch;
  readonly runProgram: RunProgram;
}

const SANDBOX_CREDENTIAL = 'sandbox-credential';

/** The sandbox, loaded by the first call. */
export function standIns(): StandIns {
  const sandbox = lazy(async () => (await import('../sandbox/index.js')).createSandbox());
  return {
    fetch: async (url, init) => (await sandbox()).fetch(url, init),
    runProgram: async (argv, env) => (await sandbox()).runProgram(argv, env),
  };
}

export function mountOf(overlay: Overlay, setup: Config, sandbox?: StandIns): Mount {
  const { settings, env } = setup;
  const usual = String(overlay.settings?.baseUrl?.default ?? overlay.api?.baseUrl ?? '');
  const baseUrl = sandbox ? sandboxUrlOf(overlay, usual) : (givenBaseUrl(overlay, setup) ?? usual);
  const parts = overlay.setup({
    settings,
    baseUrl,
    env,
    sandbox,
    behindGateway: settings.get(generalSettings.behindGateway),
  });
  return { overlay, parts, baseUrl: parts.baseUrl ?? baseUrl };
}

function givenBaseUrl({ settings: table }: Overlay, { settings }: Config): string | undefined {
  const setting = settings.strongest(generalSettings.baseUrl, ...(table?.baseUrl ? [table.baseUrl] : []));
  return setting && String(settings.get(setting));
}

/** `.invalid` never resolves, so a request that slipped past the stand-ins would still reach nobody. */
function sandboxUrlOf({ name }: Overlay, usual: string): string {
  return `https://${name}.sandbox.invalid${URL.parse(usual)?.pathname.replace(/\/$/, '') ?? ''}`;
}

export function upstreamOf(api: Service, mount: Mount, setup: Config, fetch: Fetch | undefined): Upstream {
  const { settings, env } = setup;
  const { overlay, parts } = mount;
  const isSandbox = settings.get(generalSettings.sandbox);
  const schemes = Object.keys(api.securitySchemes);
  const fromVariables = [...authVariablesOf(mount)].map(([scheme, variable]) => [
    scheme,
    env[variable]?.trim() || undefined,
  ]);
  const credentials = isSandbox
    ? Object.fromEntries(schemes.map((scheme) => [scheme, SANDBOX_CREDENTIAL]))
    : { ...Object.fromEntries(fromVariables), ...parts.credentials };
  // Without a base URL of the operator's, an operation keeps the server that the spec gives it.
  const isSpecsOwn = mount.baseUrl === (api.baseUrl ?? '') && givenBaseUrl(overlay, setup) === undefined;

  try {
    const connection = connect(api, {
      baseUrl: isSpecsOwn ? undefined : mount.baseUrl,
      fetch,
      credentials,
      timeoutMs: settings.get(generalSettings.timeoutMs),
      maxResponseBytes: settings.get(generalSettings.maxResponseBytes),
      retries: settings.get(generalSettings.retries),
      allowPlainHttp: settings.get(generalSettings.allowPlainHttp),
    });
    return { connection, credentialAdvice: (route) => credentialAdviceOf(mount, route) };
  } catch (error) {
    throw error instanceof ConfigError ? new ConfigError(`${overlay.name}: ${error.message}`) : error;
  }
}
