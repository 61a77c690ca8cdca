/** Trades the caller's token, at its own issuer, for one that the upstream takes (RFC 8693). */
import { LRUCache } from 'lru-cache';
import { genericGrantRequest } from 'openid-client';
import type { Caller } from '../common/caller.js';
import { CallError } from '../common/errors.js';
import type { Review } from '../http/credentials.js';
import { configureClient, describeOAuthFailure, requestToken } from '../http/oauth-client.js';
import type { HttpRequest } from '../http/request.js';
import type { Secrets } from '../http/secrets.js';
import { type Token, TokenCache } from '../http/token-cache.js';
import type { TokenExchangeSettings } from '../settings/api.js';
import { findAccessToken } from './access-tokens.js';
import { identifyGrant } from './claims.js';
import { Issuer } from './issuer.js';

interface ExchangeOptions {
  readonly issuer: string;
  readonly clientId: string;
  readonly clientSecret: string;
  readonly target: TokenExchangeSettings;
  /** The line that asks for it. */
  readonly origin: string;
}

const GRANT_TYPE = 'urn:ietf:params:oauth:grant-type:token-exchange';
const ACCESS_TOKEN = 'urn:ietf:params:oauth:token-type:access_token';
/** Every result is searched for each token that is held. */
const MOST_CALLERS = 256;

export class TokenExchange {
  readonly #issuer: Issuer;
  readonly #caches = new LRUCache<string, TokenCache>({
    max: MOST_CALLERS,
    dispose: (cache) => this.secrets.set(cache, []),
  });

  constructor(
    private readonly options: ExchangeOptions,
    private readonly secrets: Secrets,
  ) {
    this.#issuer = new Issuer(options.issuer);
  }

  addTo(request: HttpRequest, caller: Caller): Promise<Review> {
    const key = identifyGrant(caller);
    const cache = this.#caches.get(key) ?? new TokenCache(this.secrets);
    this.#caches.set(key, cache);
    return cache.addTo(request, () => this.#exchange(caller));
  }

  async #exchange(caller: Caller): Promise<Token> {
    const { clientId: id, clientSecret: secret, target, origin } = this.options;
    const inbound = findAccessToken(caller) ?? '';
    const parameters = {
      ...target,
      subject_token: inbound,
      subject_token_type: ACCESS_TOKEN,
      requested_token_type: ACCESS_TOKEN,
    };
    try {
      const config = configureClient(await this.#issuer.loadMetadata(), { id, secret, fetch: this.#issuer.fetch });
      const { value, renewAt } = await requestToken(() => genericGrantRequest(config, GRANT_TYPE, parameters));
      if (value === inbound) throw new Error("the issuer gave the caller's own token back");
      return { value, renewAt: Math.min(renewAt, Number(caller.claims.exp) * 1000) };
    } catch (error) {
      throw new CallError(
        'UPSTREAM_ERROR',
        `The caller's token was not exchanged: ${describeOAuthFailure(error, inbound)}. The call was not carried out. The operator should check ${origin}, and what the issuer allows.`,
      );
    }
  }
}
