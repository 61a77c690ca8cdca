/** OAuth2's client credentials grant (RFC 6749, section 4.4). */
import { CallError } from '../common/errors.js';
import { clip } from '../common/text.js';
import { oneLine } from '../privacy/invisible.js';
import type { Fetch } from './connection.js';
import { AUTHORIZATION, type Credential } from './credentials.js';
import { HEADER_VALUE, setHeader } from './request.js';
import type { Secrets } from './secrets.js';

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

interface Token {
  readonly value: string;
  readonly renewAt: number;
}

/** A token is renewed this long before it expires, or halfway through a short life. */
const RENEW_EARLY_MS = 60_000;
const LONGEST_REASON = 300;

export function createOAuthCredential(client: OAuthClient, secrets: Secrets): Credential {
  // The library's own encoding escapes - _ and . too, which many servers never undo.
  const basic = btoa([client.id, client.secret].map(encodeURIComponent).join(':'));
  secrets.add([client.secret, basic]);
  const byScope = new Map<string, TokenCache>();

  return {
    origin: client.origin,
    place: AUTHORIZATION,
    scheme: client.scheme,
    async addTo(request, route) {
      const scope = client.scope ?? route.scopes?.[client.scheme]?.join(' ') ?? '';
      const cache = byScope.get(scope) ?? new TokenCache(() => requestToken(client, basic, scope), secrets);
      byScope.set(scope, cache);
      const token = await cache.get();
      setHeader(request, 'authorization', `Bearer ${token.value}`);
      return ({ status }, mayRepeat) => {
        const isRefused = mayRepeat && status === 401;
        if (isRefused) cache.drop(token);
        return isRefused;
      };
    },
  };
}

/** However many calls wait for a token, one request gets it. */
class TokenCache {
  #token?: Token;
  #renewal?: Promise<Token>;

  constructor(
    private readonly request: () => Promise<Token>,
    private readonly secrets: Secrets,
  ) {}

  async get(): Promise<Token> {
    if (this.#token && Date.now() < this.#token.renewAt) return this.#token;
    this.#renewal ??= this.#renew();
    return this.#renewal;
  }

  /** A late refusal of an earlier token leaves the present one alone. */
  drop(token: Token): void {
    if (this.#token === token) this.#token = undefined;
  }

  async #renew(): Promise<Token> {
    try {
      this.#token = await this.request();
      this.secrets.set(this, [this.#token.value]);
      return this.#token;
    } finally {
      this.#renewal = undefined;
    }
  }
}

async function requestToken(
  { id, tokenUrl, origin, fetch }: OAuthClient,
  basic: string,
  scope: string,
): Promise<Token> {
  const oauth = await import('openid-client');
  const server = { issuer: new URL(tokenUrl).origin, token_endpoint: tokenUrl };
  const config = new oauth.Configuration(server, id, undefined, (_server, _client, _body, headers) =>
    headers.set('authorization', `Basic ${basic}`),
  );
  config[oauth.customFetch] = (url, { method, headers, body }) => fetch(url, { method, headers, body: String(body) });
  // Start-up has judged the URL by the rule for base URLs.
  oauth.allowInsecureRequests(config);

  const askedAt = Date.now();
  try {
    const granted = await oauth.clientCredentialsGrant(config, scope ? { scope } : {});
    if (!HEADER_VALUE.test(granted.access_token)) throw new Error('the token cannot go in a header');
    const lifeMs = (granted.expires_in ?? Number.POSITIVE_INFINITY) * 1000;
    return { value: granted.access_token, renewAt: askedAt + lifeMs - Math.min(RENEW_EARLY_MS, lifeMs / 2) };
  } catch (error) {
    const reason = clip(oneLine(describeFailure(error)), LONGEST_REASON).replace(/\.$/, '');
    const asked = scope ? ` for the scope "${scope}"` : '';
    throw new CallError(
      'UPSTREAM_ERROR',
      `No OAuth2 token was granted${asked}: ${reason}. The operator should check ${origin}, and tokenUrl. The call was not carried out.`,
    );
  }

  function describeFailure(error: unknown): string {
    if (error instanceof oauth.ResponseBodyError)
      return [error.error, error.error_description].filter(Boolean).join(': ');
    if (!(error instanceof Error)) return String(error);
    const { cause } = error;
    if (cause instanceof Response) return `HTTP ${cause.status}`;
    if (error instanceof oauth.WWWAuthenticateChallengeError) return `HTTP ${error.status}, the client was refused`;
    return cause instanceof Error ? cause.message : error.message;
  }
}
