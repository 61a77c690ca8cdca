/** Gives the API behind each overlay its own connection, with its own credentials. */

import { requireAuth } from '../auth/settings.js';
import { type Caller, LOCAL_CALLER } from '../common/caller.js';
import { ConfigError } from '../common/errors.js';
import { parseBaseUrl } from '../http/base-url.js';
import { type ConnectionOptions, connect, type Fetch } from '../http/connection.js';
import { createSessions } from '../http/cookies.js';
import { Authenticator, type Credential, createCredential, identifyCaller } from '../http/credentials.js';
import { createOAuthCredential } from '../http/oauth.js';
import { createPlainFetch } from '../http/plain-fetch.js';
import { Secrets } from '../http/secrets.js';
import type { Api, Service } from '../openapi/operation.js';
import type { Upstream } from '../pipeline/services.js';
import { connectionSettings } from '../settings/api.js';
import { generalSettings } from '../settings/general.js';
import { findSwitchOrigin } from '../settings/resolve.js';
import type { Settings } from '../settings/setting.js';
import type { LoadedOverlay } from '../tools/overlay.js';
import { type Config, getApiSettings, knownOverlays } from './config.js';
import {
  adviseOnCredentials,
  type CredentialVariables,
  findCredentialVariables,
  OAUTH_SUFFIXES,
  readVariable,
  refuseStrayVariables,
} from './credentials.js';
import { createHeaderCredential, isSecretHeader, listHeaders } from './headers.js';
import { findGivenBaseUrl, findSpecBaseUrl } from './load-overlay.js';
import { readTls } from './tls.js';
import { readUserCredentials } from './user-credentials.js';

const SANDBOX_CREDENTIAL = 'sandbox-credential';

/** What the connection of one API is made from. */
interface Plan {
  readonly api: Api;
  readonly overlay: LoadedOverlay;
  readonly variables: CredentialVariables;
  readonly config: Config;
  readonly secrets: Secrets;
  readonly fetch?: Fetch;
}

/** The connections share their `secrets`, which hold each credential from the moment that it exists. */
export function connectUpstreams(
  overlays: readonly LoadedOverlay[],
  config: Config,
  fetch?: Fetch,
  secrets = new Secrets(),
): Map<LoadedOverlay, Upstream> {
  if (config.overlays.some(({ api }) => api)) {
    const headers = config.overlays.flatMap((overlay) => listHeaders(getApiSettings(overlay, config), config.env));
    refuseStrayVariables(
      knownOverlays(config.overlays),
      headers.flatMap(({ variable }) => variable ?? []),
      config.env,
    );
  }
  const upstreams = new Map<LoadedOverlay, Upstream>();
  for (const overlay of overlays) {
    const { name, api } = overlay.definition;
    if (!api) continue;
    const variables = findCredentialVariables(overlay, overlays, config.env);
    try {
      upstreams.set(overlay, connectUpstream({ api, overlay, variables, config, secrets, fetch }));
    } catch (error) {
      throw error instanceof ConfigError ? new ConfigError(`${name}: ${error.message}`) : error;
    }
  }
  return upstreams;
}

function connectUpstream(plan: Plan): Upstream {
  const { api, overlay, variables, config, secrets } = plan;
  const { definition } = overlay;
  const { settings } = config;
  const own = getApiSettings(definition, config);
  const service: Service = {
    name: api.name,
    baseUrl: findSpecBaseUrl(definition),
    relativeUrl: api.relativeUrl,
    securitySchemes: api.securitySchemes,
  };
  const options = readConnectionOptions(overlay, config, plan.fetch);

  const isSandbox = settings.get(generalSettings.sandbox);
  const ofSchemes = [
    ...readSchemeCredentials(plan, own, options),
    ...(isSandbox ? [] : readUserCredentials(overlay, config, options, secrets)),
  ];
  const headers = listHeaders(own, config.env);
  for (const { claim, origin } of headers) if (claim !== undefined) requireAuth(settings, `${origin}: a claim`);
  const credentials = [...ofSchemes, ...headers.map((header) => createHeaderCredential(header, service, secrets))];
  const sessions = config.overlays.includes(definition)
    ? [createSessions(identifyCallers(config, credentials), secrets)]
    : [];
  const authenticator = new Authenticator(service, [...credentials, ...sessions], secrets);
  const connection = connect(service, options, authenticator);

  refuseUnsent(credentials, authenticator, api);
  const isPrivileged =
    ofSchemes.length > 0 || options.tls?.cert || headers.some((header) => isSecretHeader(header, service));
  if (isPrivileged && !isSandbox) {
    refusePublic(settings);
    const { specUrl } = definition;
    if (options.baseUrl === undefined && specUrl) refuseOtherOrigin(connection.baseUrl, specUrl);
  }
  return {
    connection,
    adviseOnCredentials: (route) => adviseOnCredentials(overlay, variables, route, authenticator.choose(route)),
  };
}

export function readConnectionOptions(
  { definition, baseUrl }: LoadedOverlay,
  config: Config,
  fetch?: Fetch,
): ConnectionOptions {
  const { settings } = config;
  // Without a base URL of the operator's, an operation keeps the server that the spec gives it.
  const isSpecsOwn =
    baseUrl === (findSpecBaseUrl(definition) ?? '') && findGivenBaseUrl(definition, config) === undefined;
  return {
    baseUrl: isSpecsOwn ? undefined : baseUrl,
    fetch,
    tls: readTls(getApiSettings(definition, config)),
    timeoutMs: settings.get(generalSettings.timeoutMs),
    maxResponseBytes: settings.get(generalSettings.maxResponseBytes),
    retries: settings.get(generalSettings.retries),
    allowPlainHttp: settings.get(generalSettings.allowPlainHttp),
  };
}

function readSchemeCredentials(plan: Plan, own: Settings, options: ConnectionOptions): Credential[] {
  const { api, overlay, variables, config, secrets } = plan;
  const create = (scheme: string, secret: string | undefined, origin = `The credential "${scheme}"`): Credential[] =>
    secret?.trim() ? [createCredential(api, { scheme, secret, origin }, secrets)] : [];
  if (config.settings.get(generalSettings.sandbox)) {
    return Object.keys(api.securitySchemes).flatMap((scheme) => create(scheme, SANDBOX_CREDENTIAL));
  }
  const clients = [...variables].flatMap(([scheme, stem]) => readOAuthClient(scheme, stem, plan, own, options) ?? []);
  if (
    clients.length === 0 &&
    !own.get(connectionSettings.login) &&
    own.get(connectionSettings.tokenUrl) !== undefined
  ) {
    const cure = `Set SPECGATE_AUTH_<SCHEME>${OAUTH_SUFFIXES.id} and ${OAUTH_SUFFIXES.secret} for a bearer or OAuth2 scheme.`;
    throw new ConfigError(`${own.describeOrigin(connectionSettings.tokenUrl)}: tokenUrl has no client. ${cure}`);
  }
  return [
    ...Object.entries(overlay.parts.credentials ?? {}).flatMap(([scheme, secret]) => create(scheme, secret)),
    ...[...variables].flatMap(([scheme, variable]) => create(scheme, readVariable(config.env, variable), variable)),
    ...clients,
  ];
}

function readOAuthClient(
  name: string,
  stem: string,
  { api, overlay, config, secrets }: Plan,
  own: Settings,
  options: ConnectionOptions,
): Credential | undefined {
  const scheme = api.securitySchemes[name];
  if (scheme?.type !== 'bearer') return undefined;
  const [id, secret, scope] = Object.values(OAUTH_SUFFIXES).map((suffix) => readVariable(config.env, stem + suffix));
  if (!(id ?? secret ?? scope)) return undefined;
  const origin = `${stem}${OAUTH_SUFFIXES.id} and ${stem}${OAUTH_SUFFIXES.secret}`;
  if (!id || !secret) throw new ConfigError(`An OAuth2 client needs both ${origin}. Set the one that is missing.`);
  const tokenUrl = findTokenUrl(scheme.tokenUrl, overlay.baseUrl, own, options);
  const fetch = createPlainFetch(options);
  return createOAuthCredential({ scheme: name, origin, id, secret, scope, tokenUrl, fetch }, secrets);
}

/** The client's secret goes there, so the spec's word is enough only on the API's own origin. */
export function findTokenUrl(
  stated: string | undefined,
  baseUrl: string,
  own: Settings,
  options: ConnectionOptions,
): string {
  const given = own.get(connectionSettings.tokenUrl);
  if (given !== undefined) {
    parseBaseUrl(
      given.replace(/\?.*/s, ''),
      options.allowPlainHttp,
      `${own.describeOrigin(connectionSettings.tokenUrl)}: tokenUrl`,
    );
    return given;
  }
  const { origin, path } = parseBaseUrl(baseUrl, options.allowPlainHttp);
  const url = stated && URL.parse(stated, `${origin}${path}/`);
  if (!url) throw new ConfigError('The spec names no token URL for this kind of sign-in. Give one as tokenUrl.');
  if (url.origin === origin) return url.href;
  throw new ConfigError(
    `The spec's token URL is on another origin than the API. If it may have the client's secret, confirm it with "tokenUrl: ${url.href}".`,
  );
}

/** Over HTTP, callers who share a token or have none cannot be told apart, and so must not share a session. */
function identifyCallers(
  { settings, isShared }: Config,
  credentials: readonly Credential[],
): (caller?: Caller) => string | undefined {
  const hasOneUser = !isShared && !settings.get(generalSettings.http);
  return (caller = LOCAL_CALLER) => {
    if (caller === LOCAL_CALLER && !hasOneUser) return undefined;
    return JSON.stringify([caller === LOCAL_CALLER ? null : caller.id, ...identifyCaller(credentials, caller)]);
  };
}

function refuseUnsent(credentials: readonly Credential[], authenticator: Authenticator, api: Api): void {
  for (const credential of credentials) {
    const { origin, place, scheme } = credential;
    const rivals = credentials.filter((other) => other !== credential && other.place === place);
    // Two schemes may share a header, where each has operations of its own.
    const isAlwaysRival = rivals.some((rival) => !scheme || !rival.scheme || rival.scheme === scheme);
    const isSent = (key: string): boolean => {
      const operation = api.operations[key];
      return operation !== undefined && authenticator.choose(operation).includes(credential);
    };
    if (!isAlwaysRival && (!scheme || Object.keys(api.operations).some(isSent))) continue;
    throw new ConfigError(
      rivals[0]
        ? `${origin} and ${rivals[0].origin} both fill the ${place}, so one would never be sent. Keep one of them.`
        : `${origin} would never be sent, since every operation names other schemes. Unset it, or give it under "headers".`,
    );
  }
}

function refusePublic(settings: Settings): void {
  const publicBy = findSwitchOrigin(settings, generalSettings.public);
  if (!publicBy) return;
  const cure = 'Unset the credential, or serve with SPECGATE_TOKEN instead.';
  throw new ConfigError(`${publicBy} would let anyone read with the operator's credential. ${cure}`);
}

function refuseOtherOrigin(baseUrl: string, specUrl: string): void {
  const { origin } = new URL(specUrl);
  if (new URL(baseUrl).origin === origin) return;
  throw new ConfigError(
    `The spec from ${origin} names a server on another origin. If that one may have the credentials, confirm it with --base-url ${baseUrl} (baseUrl).`,
  );
}
