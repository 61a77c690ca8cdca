/** Gives the API behind each overlay its own connection, with its own credentials. */
import { ConfigError } from '../common/errors.js';
import type { Fetch } from '../http/connection.js';
import { connect } from '../http/connection.js';
import type { Service } from '../openapi/operation.js';
import type { Upstream } from '../pipeline/services.js';
import { generalSettings } from '../settings/general.js';
import { findSwitchOrigin } from '../settings/resolve.js';
import type { LoadedOverlay } from '../tools/overlay.js';
import type { Config } from './config.js';
import { adviseOnCredentials, type CredentialVariables, findCredentialVariables } from './credentials.js';
import { findGivenBaseUrl } from './load-overlay.js';

const SANDBOX_CREDENTIAL = 'sandbox-credential';

export function connectUpstreams(
  overlays: readonly LoadedOverlay[],
  config: Config,
  fetch?: Fetch,
): Map<LoadedOverlay, Upstream> {
  const upstreams = new Map<LoadedOverlay, Upstream>();
  for (const overlay of overlays) {
    const { name, api } = overlay.definition;
    if (!api) continue;
    const variables = findCredentialVariables(overlay, overlays, config.env);
    try {
      upstreams.set(overlay, connectUpstream(api, overlay, variables, config, fetch));
    } catch (error) {
      throw error instanceof ConfigError ? new ConfigError(`${name}: ${error.message}`) : error;
    }
  }
  return upstreams;
}

function connectUpstream(
  api: Service,
  overlay: LoadedOverlay,
  variables: CredentialVariables,
  config: Config,
  fetch?: Fetch,
): Upstream {
  const { settings, env } = config;
  const isSandbox = settings.get(generalSettings.sandbox);
  const fromVariables = [...variables].map(([scheme, variable]) => [scheme, env[variable]]);
  const credentials = isSandbox
    ? Object.fromEntries(Object.keys(api.securitySchemes).map((scheme) => [scheme, SANDBOX_CREDENTIAL]))
    : { ...Object.fromEntries(fromVariables), ...overlay.parts.credentials };
  // Without a base URL of the operator's, an operation keeps the server that the spec gives it.
  const isSpecsOwn =
    overlay.baseUrl === (api.baseUrl ?? '') && findGivenBaseUrl(overlay.definition, config) === undefined;

  const connection = connect(api, {
    baseUrl: isSpecsOwn ? undefined : overlay.baseUrl,
    fetch,
    credentials,
    timeoutMs: settings.get(generalSettings.timeoutMs),
    maxResponseBytes: settings.get(generalSettings.maxResponseBytes),
    retries: settings.get(generalSettings.retries),
    allowPlainHttp: settings.get(generalSettings.allowPlainHttp),
  });
  const publicBy = findSwitchOrigin(settings, generalSettings.public);
  if (publicBy && !isSandbox && connection.secrets.length > 0) {
    const cure = 'Unset the credential, or serve with SPECGATE_TOKEN instead.';
    throw new ConfigError(`${publicBy} would let anyone read with the operator's credential. ${cure}`);
  }
  return { connection, adviseOnCredentials: (route) => adviseOnCredentials(overlay, variables, route) };
}
