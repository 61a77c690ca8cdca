/** The credentials that make a request a person's own: an exchanged token for each caller, or one person's sign-in. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { identifyGrant } from '../auth/claims.js';
import { authSettings, requireAuth } from '../auth/settings.js';
import type { Login } from '../auth/stored-login.js';
import { type Caller, LOCAL_CALLER } from '../common/caller.js';
import { CallError, ConfigError } from '../common/errors.js';
import { fingerprint } from '../common/fingerprint.js';
import { lazy } from '../common/lazy.js';
import type { ConnectionOptions } from '../http/connection.js';
import { AUTHORIZATION, type Credential } from '../http/credentials.js';
import { createPlainFetch } from '../http/plain-fetch.js';
import type { Secrets } from '../http/secrets.js';
import { encodeBasic, TokenCache } from '../http/token-cache.js';
import { connectionSettings, type LoginSettings, type TokenExchangeSettings } from '../settings/api.js';
import { getStateDir } from '../settings/general.js';
import type { Settings } from '../settings/setting.js';
import type { LoadedOverlay } from '../tools/overlay.js';
import { type Config, getApiSettings } from './config.js';
import { readVariable } from './credentials.js';

export function readUserCredentials(
  overlay: LoadedOverlay,
  config: Config,
  options: ConnectionOptions,
  secrets: Secrets,
): Credential[] {
  const own = getApiSettings(overlay.definition, config);
  const target = own.get(connectionSettings.tokenExchange);
  const login = readLogin(overlay, config, options);
  return [
    target &&
      createExchangeCredential(target, own.describeOrigin(connectionSettings.tokenExchange), config.settings, secrets),
    login && createLoginCredential(login, secrets),
  ].filter((credential) => credential !== undefined);
}

function createExchangeCredential(
  target: TokenExchangeSettings,
  origin: string,
  settings: Settings,
  secrets: Secrets,
): Credential {
  const { issuer, clientId } = requireAuth(settings, `${origin}: tokenExchange`);
  const clientSecret = settings.get(authSettings.clientSecret);
  if (clientId === undefined || clientSecret === undefined) {
    throw new ConfigError(`${origin}: tokenExchange needs "clientId" under auth, and SPECGATE_CLIENT_SECRET.`);
  }
  secrets.add([clientSecret, encodeBasic(clientId, clientSecret)]);
  const load = lazy(async () => {
    const { TokenExchange } = await import('../auth/token-exchange.js');
    return new TokenExchange({ issuer, clientId, clientSecret, target, origin }, secrets);
  });
  function identify(caller: Caller): string {
    if (caller !== LOCAL_CALLER) return `the caller's exchanged token (${identifyGrant(caller).slice(0, 16)})`;
    const cause = "This API is called with each caller's own token, and this call has no caller who signed in.";
    throw new CallError('NO_CALLER', `${cause} Nothing was sent. Call it over HTTP.`);
  }
  return {
    origin,
    place: AUTHORIZATION,
    identify,
    async addTo(request, _route, caller = LOCAL_CALLER) {
      identify(caller);
      return (await load()).addTo(request, caller);
    },
  };
}

export interface LoginPlan extends Login {
  readonly settings: LoginSettings;
  readonly origin: string;
}

export function readLogin(
  { definition, baseUrl }: LoadedOverlay,
  config: Config,
  options: ConnectionOptions,
): LoginPlan | undefined {
  const own = getApiSettings(definition, config);
  const settings = own.get(connectionSettings.login);
  if (!settings) return undefined;
  const origin = own.describeOrigin(connectionSettings.login);
  if (config.settings.get(authSettings.auth)) {
    const cure = 'Use tokenExchange, or a header from a claim.';
    throw new ConfigError(`${origin}: login would let every caller of "auth" act as one person. ${cure}`);
  }
  const { clientId: id, clientSecret, issuer } = settings;
  const secret = clientSecret && readVariable(config.env, clientSecret.env);
  if (clientSecret && !secret) throw new ConfigError(`${origin}: login needs ${clientSecret.env}, which is not set.`);
  // A token goes only to the server for which it was got, whatever that is called.
  const file = join(getStateDir(config.settings), 'logins', `${fingerprint([baseUrl, issuer, id]).slice(0, 32)}.json`);
  return { name: definition.name, file, client: { id, secret, fetch: createPlainFetch(options) }, settings, origin };
}

function createLoginCredential(login: LoginPlan, secrets: Secrets): Credential {
  const { id, secret } = login.client;
  if (secret) secrets.add([secret, encodeBasic(id, secret)]);
  let held: { readonly signIn: string; readonly cache: TokenCache } | undefined;
  return {
    origin: `the sign-in of ${login.origin}`,
    place: AUTHORIZATION,
    identify: () => identifySignIn(login),
    addTo(request) {
      const signIn = identifySignIn(login);
      if (held?.signIn !== signIn) held = { signIn, cache: new TokenCache(secrets) };
      return held.cache.addTo(request, async (refused) =>
        (await import('../auth/stored-login.js')).loadToken(login, refused),
      );
    },
  };
}

/** Read for each call, since the user may sign out, or in to another account, while the server runs. */
function identifySignIn({ file }: Login): string {
  try {
    return `the sign-in of ${JSON.parse(readFileSync(file, 'utf8')).signedInAt}`;
  } catch {
    return 'no sign-in';
  }
}
