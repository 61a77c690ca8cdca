/** The authorization server that `auth` names: its metadata and its keys, both fetched on first use. */
import { createRemoteJWKSet, customFetch, errors, type JWTVerifyGetKey } from 'jose';
import type { ServerMetadata } from 'openid-client';
import type { Fetch } from '../http/connection.js';
import { describeOAuthFailure, discoverServer } from '../http/oauth-client.js';
import { createPlainFetch } from '../http/plain-fetch.js';

/** The issuer cannot be asked, which says nothing about a token. */
export class IssuerUnavailable extends Error {}

/** A key that the issuer has withdrawn is trusted for this long at most. */
const KEYS_LAST_MS = 5 * 60_000;
/** Anyone can name an unknown key, so the keys are fetched again no more often than this. */
const KEYS_COOL_DOWN_MS = 5000;
const TIMEOUT_MS = 5000;
const MOST_BYTES = 1024 * 1024;

export class Issuer {
  #metadata?: Promise<ServerMetadata>;
  #keys?: ReturnType<typeof createRemoteJWKSet>;

  constructor(
    readonly url: string,
    readonly fetch: Fetch = createPlainFetch({ timeoutMs: TIMEOUT_MS, maxResponseBytes: MOST_BYTES }),
  ) {}

  /** Rejects with `IssuerUnavailable`, and then tries again the next time. */
  loadMetadata(): Promise<ServerMetadata> {
    this.#metadata ??= this.#discover().catch((error: unknown) => {
      this.#metadata = undefined;
      throw this.#blame(error);
    });
    return this.#metadata;
  }

  /** Rejects with `IssuerUnavailable`, or with jose's own error when the token names no key of the issuer's. */
  readonly findKey: JWTVerifyGetKey = async (header, token) => {
    const keys = await this.#loadKeys();
    try {
      return await keys(header, token);
    } catch (error) {
      const ofToken = [errors.JWKSNoMatchingKey, errors.JWKSMultipleMatchingKeys, errors.JOSENotSupported];
      throw ofToken.some((kind) => error instanceof kind) ? error : this.#blame(error);
    }
  };

  /** For `doctor`: fetches the keys, and says what it found. */
  async check(): Promise<string> {
    const keys = await this.#loadKeys();
    await keys.reload().catch((error: unknown) => Promise.reject(this.#blame(error)));
    return `${this.url} publishes ${keys.jwks()?.keys.length} key(s)`;
  }

  async #loadKeys(): Promise<ReturnType<typeof createRemoteJWKSet>> {
    const address = URL.parse((await this.loadMetadata()).jwks_uri ?? '');
    if (!address) throw this.#blame('its metadata has no jwks_uri');
    this.#keys ??= createRemoteJWKSet(address, {
      cacheMaxAge: KEYS_LAST_MS,
      cooldownDuration: KEYS_COOL_DOWN_MS,
      [customFetch]: this.fetch,
    });
    return this.#keys;
  }

  async #discover(): Promise<ServerMetadata> {
    const metadata = await discoverServer(this.url, this.fetch);
    if (metadata.issuer !== this.url) throw new Error(`it calls itself ${metadata.issuer}`);
    return metadata;
  }

  #blame(error: unknown): IssuerUnavailable {
    return new IssuerUnavailable(`The issuer ${this.url} cannot be used: ${describeOAuthFailure(error)}.`);
  }
}
