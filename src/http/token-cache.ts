/** Bearer tokens that are granted at run time, whatever the grant. It loads no library. */
import type { Review } from './credentials.js';
import { type HttpRequest, setHeader } from './request.js';
import type { Secrets } from './secrets.js';

export interface Token {
  readonly value: string;
  readonly renewAt: number;
  readonly refreshToken?: string;
}

/** However many calls wait for a token, one request gets it. */
export class TokenCache {
  #token?: Token;
  #refused?: Token;
  #renewal?: Promise<Token>;

  constructor(private readonly secrets: Secrets) {}

  /** `renew` hears of a token that the upstream has just refused, and must give another. */
  async addTo(request: HttpRequest, renew: (refused?: Token) => Promise<Token>): Promise<Review> {
    const token = this.#token && Date.now() < this.#token.renewAt ? this.#token : await this.#renewOnce(renew);
    setHeader(request, 'authorization', `Bearer ${token.value}`);
    return ({ status }, mayRepeat) => {
      const isRefused = mayRepeat && status === 401;
      // A late refusal of an earlier token leaves the present one alone.
      if (isRefused && this.#token === token) [this.#token, this.#refused] = [undefined, token];
      return isRefused;
    };
  }

  #renewOnce(renew: (refused?: Token) => Promise<Token>): Promise<Token> {
    this.#renewal ??= renew(this.#refused)
      .then((token) => {
        [this.#token, this.#refused] = [token, undefined];
        this.secrets.set(this, [token.value, token.refreshToken ?? '']);
        return token;
      })
      .finally(() => {
        this.#renewal = undefined;
      });
    return this.#renewal;
  }
}

/** A client's id and secret, for basic authentication. The library escapes - _ and . too, which many servers never undo. */
export function encodeBasic(id: string, secret: string): string {
  return btoa([id, secret].map(encodeURIComponent).join(':'));
}
