/** Turns an access token, a JWT of the issuer's, into the caller. */
import { errors, type JWTPayload, jwtVerify } from 'jose';
import { LRUCache } from 'lru-cache';
import { type Caller, LOCAL_CALLER } from '../common/caller.js';
import { Issuer, IssuerUnavailable } from './issuer.js';
import type { AuthOptions } from './settings.js';

/** The caller, or why there is none. No reason quotes the token. */
export type Verdict = Caller | { readonly invalid: string } | { readonly unavailable: string };

/** A signature costs more than all the rest of a call, so a verdict is kept for this long, or until the token expires. */
const VERDICT_LASTS_MS = 60_000;
const MOST_CACHED_CHARACTERS = 16 * 1024 * 1024;
/** A token from an issuer whose clock is ahead is good at once. Its expiry gets no such slack. */
const CLOCK_SLACK_SECONDS = 30;
const EXPIRED = { invalid: 'The token has expired.' };

/** Apart from the caller, which rules and overlays can read. */
const accessTokens = new WeakMap<Caller, string>();

export class AccessTokens {
  readonly #verified = new LRUCache<string, { readonly caller: Caller; readonly until: number }>({
    maxSize: MOST_CACHED_CHARACTERS,
    sizeCalculation: (_, token) => token.length,
  });
  readonly #issuer: Issuer;
  readonly #audience: string;

  constructor({ issuer, audience }: AuthOptions) {
    this.#issuer = new Issuer(issuer);
    this.#audience = audience;
  }

  async verify(token: string): Promise<Verdict> {
    const known = this.#verified.get(token);
    if (known && Date.now() < known.until) return known.caller;
    return jwtVerify(token, this.#issuer.findKey, {
      issuer: this.#issuer.url,
      audience: this.#audience,
      requiredClaims: ['exp'],
      clockTolerance: CLOCK_SLACK_SECONDS,
    }).then(({ payload }) => this.#admit(token, payload), explainFailure);
  }

  #admit(token: string, claims: JWTPayload): Verdict {
    const { sub, exp = 0, cnf } = claims;
    if (exp * 1000 <= Date.now()) return EXPIRED;
    if (!isCallerId(sub)) return refuseClaim('sub');
    // It is worth nothing without a proof of its key (RFC 9449, section 7.2), which we do not check.
    if (cnf !== undefined) return { invalid: 'The token is bound to a key. Use a bearer token.' };

    const caller = { id: sub, scopes: readScopes(claims), claims };
    accessTokens.set(caller, token);
    this.#verified.set(token, { caller, until: Math.min(exp * 1000, Date.now() + VERDICT_LASTS_MS) });
    return caller;
  }
}

/** The bound is OpenID Connect's. An id goes into the store, logs and questions. */
export function isCallerId(sub: unknown): sub is string {
  return typeof sub === 'string' && /^\P{C}{1,255}$/u.test(sub) && sub !== LOCAL_CALLER.id;
}

/** For token exchange alone. */
export function findAccessToken(caller: Caller): string | undefined {
  return accessTokens.get(caller);
}

function explainFailure(error: unknown): Verdict {
  if (error instanceof IssuerUnavailable) return { unavailable: error.message };
  if (error instanceof errors.JWTExpired) return EXPIRED;
  if (error instanceof errors.JWTClaimValidationFailed) return refuseClaim(error.claim);
  return { invalid: 'The token is not a JWT that the issuer has signed.' };
}

function refuseClaim(name: string): Verdict {
  return { invalid: `The token's ${name} claim is missing, or is not accepted here.` };
}

/** RFC 9068 says `scope`. Entra and Okta say `scp`, the one as text and the other as a list. */
function readScopes({ scope, scp }: JWTPayload): string[] {
  return [scope ?? scp].flat().flatMap((item) => (typeof item === 'string' ? item.split(' ').filter(Boolean) : []));
}
