/** With `auth`: MCP's authorization, in which this server is an OAuth resource server (RFC 6750 and RFC 9728). */

import { type AuthOptions, getResourceUrl } from '../../auth/settings.js';
import type { Caller } from '../../common/caller.js';
import type { JsonObject } from '../../common/json.js';
import { lazy } from '../../common/lazy.js';
import { Refusal } from './replies.js';

export class ResourceServer {
  readonly metadataUrl: URL;
  readonly metadata: JsonObject;
  readonly #scopes: readonly string[];
  #isIssuerAway = false;

  constructor(private readonly options: AuthOptions) {
    const resource = getResourceUrl(options);
    const { origin, pathname } = new URL(resource);
    this.#scopes = options.scopes ?? [];
    this.metadataUrl = new URL(`/.well-known/oauth-protected-resource${pathname.replace(/\/$/, '')}`, origin);
    this.metadata = {
      resource,
      authorization_servers: [options.issuer],
      bearer_methods_supported: ['header'],
      scopes_supported: options.scopes,
    };
  }

  readonly #loadTokens = lazy(async () => {
    const { AccessTokens } = await import('../../auth/access-tokens.js');
    return new AccessTokens(this.options);
  });

  /** Rejects with a 401 or a 403 that tells a client how to sign in, or with a 503 when the issuer cannot be asked. */
  async identify(token: string | undefined): Promise<Caller> {
    if (token === undefined) throw this.#challenge(401, 'Sign in, and send the token: Authorization: Bearer TOKEN.');
    const verdict = await (await this.#loadTokens()).verify(token);
    if ('invalid' in verdict) throw this.#challenge(401, verdict.invalid, 'invalid_token');
    if ('unavailable' in verdict) throw this.#reportOutage(verdict.unavailable);
    this.#isIssuerAway = false;
    if (this.#scopes.every((scope) => verdict.scopes.includes(scope))) return verdict;
    throw this.#challenge(403, 'The token lacks a scope that this server asks for.', 'insufficient_scope');
  }

  #challenge(status: number, message: string, error?: string): Refusal {
    const parameters = Object.entries({
      error,
      error_description: error && message,
      scope: this.#scopes.join(' '),
      resource_metadata: this.metadataUrl.href,
    }).flatMap(([name, value]) => (value ? `${name}="${value}"` : []));
    return new Refusal(status, message, { 'www-authenticate': `Bearer ${parameters.join(', ')}` });
  }

  /** A 401 would make clients throw good tokens away. The cause is for the operator, since anyone may be asking. */
  #reportOutage(cause: string): Refusal {
    if (!this.#isIssuerAway) process.emitWarning(`${cause} Until it answers, no new token is accepted.`);
    this.#isIssuerAway = true;
    const message = 'The issuer cannot be reached, so the token was not checked. Nothing was done; try again shortly.';
    return new Refusal(503, message, { 'retry-after': '5' });
  }
}
