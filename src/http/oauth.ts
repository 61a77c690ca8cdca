/** OAuth2's client credentials grant (RFC 6749, section 4.4). */
import { CallError } from '../common/errors.js';
import type { Fetch } from './connection.js';
import { AUTHORIZATION, type Credential } from './credentials.js';
import type { Secrets } from './secrets.js';
import { encodeBasic, type Token, TokenCache } from './token-cache.js';

export interface OAuthClient {
  readonly scheme: string;
  /** The variables that hold its id and its secret. */
  readonly origin: string;
  readonly id: string;
  readonly secret: string;
  readonly tokenUrl: string;
  /** Asked for in place of the scopes that each operation names. */
  readonly scope?: string;
  readonly fetch: Fetch;
}

export function createOAuthCredential(client: OAuthClient, secrets: Secrets): Credential {
  secrets.add([client.secret, encodeBasic(client.id, client.secret)]);
  const byScope = new Map<string, TokenCache>();

  return {
    origin: client.origin,
    place: AUTHORIZATION,
    scheme: client.scheme,
    addTo(request, route) {
      const scope = client.scope ?? route.scopes?.[client.scheme]?.join(' ') ?? '';
      const cache = byScope.get(scope) ?? new TokenCache(secrets);
      byScope.set(scope, cache);
      return cache.addTo(request, () => grant(client, scope));
    },
  };
}

async function grant(client: OAuthClient, scope: string): Promise<Token> {
  const { clientCredentialsGrant } = await import('openid-client');
  const { configureClient, describeOAuthFailure, describeServer, requestToken } = await import('./oauth-client.js');
  const config = configureClient(describeServer(client.tokenUrl), client);
  return requestToken(() => clientCredentialsGrant(config, scope ? { scope } : {})).catch((error: unknown) => {
    const asked = scope ? ` for the scope "${scope}"` : '';
    throw new CallError(
      'UPSTREAM_ERROR',
      `No OAuth2 token was granted${asked}: ${describeOAuthFailure(error)}. The operator should check ${client.origin}, and tokenUrl. The call was not carried out.`,
    );
  });
}
