/** What every OAuth2 grant shares. It loads the library, so it is imported on first use. */
import * as oauth from 'openid-client';
import { clip } from '../common/text.js';
import { oneLine } from '../privacy/invisible.js';
import { MASK } from '../privacy/mask.js';
import type { Fetch } from './connection.js';
import { HEADER_VALUE } from './request.js';
import { encodeBasic, type Token } from './token-cache.js';

export interface ClientIdentity {
  readonly id: string;
  /** A public client has none. */
  readonly secret?: string;
  /** It refuses plain http to another machine, unless the operator allows that. */
  readonly fetch: Fetch;
}

/** A token is renewed this long before it expires, or halfway through a short life. */
const RENEW_EARLY_MS = 60_000;
const LONGEST_REASON = 300;

export function configureClient(
  server: oauth.ServerMetadata,
  { id, secret, fetch }: ClientIdentity,
): oauth.Configuration {
  const authenticate: oauth.ClientAuth =
    secret === undefined
      ? oauth.None()
      : (_server, _client, _body, headers) => headers.set('authorization', `Basic ${encodeBasic(id, secret)}`);
  const config = new oauth.Configuration(server, id, undefined, authenticate);
  config[oauth.customFetch] = (url, { method, headers, body }) =>
    fetch(url, { method, headers, body: body ? String(body) : undefined });
  oauth.allowInsecureRequests(config);
  return config;
}

/** For a server of which nothing is known but where it gives tokens. */
export function describeServer(tokenUrl: string): oauth.ServerMetadata {
  return { issuer: new URL(tokenUrl).origin, token_endpoint: tokenUrl };
}

/** MCP lets an issuer publish either kind of metadata: OpenID Connect's, or that of RFC 8414. */
export async function discoverServer(issuer: string, fetch: Fetch): Promise<oauth.ServerMetadata> {
  const discover = (algorithm: 'oidc' | 'oauth2'): Promise<oauth.Configuration> =>
    oauth.discovery(new URL(issuer), 'specgate', undefined, undefined, {
      algorithm,
      execute: [oauth.allowInsecureRequests],
      [oauth.customFetch]: (url, { headers }) => fetch(url, { headers }),
    });
  const found = await discover('oidc').catch((error: unknown) => discover('oauth2').catch(() => Promise.reject(error)));
  return found.serverMetadata();
}

/** Makes a grant, and rejects as it does. */
export async function requestToken(grant: () => Promise<oauth.TokenEndpointResponse>): Promise<Token> {
  const askedAt = Date.now();
  const { access_token: value, expires_in: seconds, refresh_token: refreshToken } = await grant();
  if (!HEADER_VALUE.test(value)) throw new Error('the token cannot go in a header');
  const lifeMs = seconds === undefined ? Number.MAX_SAFE_INTEGER : seconds * 1000;
  return { value, renewAt: askedAt + lifeMs - Math.min(RENEW_EARLY_MS, lifeMs / 2), refreshToken };
}

/** One line, with no full stop. A server may quote what it was sent, and `secret` is taken out of that. */
export function describeOAuthFailure(error: unknown, secret?: string): string {
  const reason = readReason(error);
  return clip(oneLine(secret ? reason.replaceAll(secret, MASK) : reason), LONGEST_REASON).replace(/\.$/, '');
}

function readReason(error: unknown): string {
  if (error instanceof oauth.ResponseBodyError || error instanceof oauth.AuthorizationResponseError)
    return [error.error, error.error_description].filter(Boolean).join(': ');
  if (!(error instanceof Error)) return String(error);
  const { cause } = error;
  if (cause instanceof Response) return `HTTP ${cause.status}`;
  if (error instanceof oauth.WWWAuthenticateChallengeError) return `HTTP ${error.status}, the client was refused`;
  return cause instanceof Error ? cause.message : error.message;
}
