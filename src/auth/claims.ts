/** A header or a pinned argument that takes its value from the caller's token. */
import type { ZodType } from 'zod';
import type { Caller } from '../common/caller.js';
import { CallError } from '../common/errors.js';
import { fingerprint } from '../common/fingerprint.js';
import { isObject } from '../common/json.js';
import { memoized } from '../common/lazy.js';
import { closedObject, text } from '../settings/types.js';

export interface ClaimReference {
  readonly claim: string;
}

export function isClaimReference(value: unknown): value is ClaimReference {
  return isObject(value) && typeof value.claim === 'string' && Object.keys(value).length === 1;
}

export const claimReference = (): ZodType<ClaimReference> => closedObject({ claim: text() });

export function findClaim({ claims }: Pick<Caller, 'claims'>, name: string): unknown {
  return Object.hasOwn(claims, name) ? claims[name] : undefined;
}

/** A person's two tokens count as one only if they say the same, so a narrow one never gets a wide one's powers. */
export const identifyGrant = memoized(({ claims: { iat, exp, nbf, jti, ...lasting } }: Caller) => fingerprint(lasting));

/** An upstream reads an empty value as none, and would then act as the operator. So that counts as missing. */
export function hasClaim(caller: Caller, name: string): boolean {
  const value = findClaim(caller, name) ?? '';
  return String(typeof value === 'object' ? Object.keys(value) : value).trim() !== '';
}

export function requireClaim(caller: Caller, name: string): unknown {
  if (hasClaim(caller, name)) return findClaim(caller, name);
  throw refuseClaim(name, 'the caller has none');
}

export function refuseClaim(name: string, problem: string): CallError {
  return new CallError(
    'MISSING_CLAIM',
    `This call is made in the caller's name, from the claim "${name}" of their token, and ${problem}. Nothing was sent. Tell the user; whoever runs the sign-in can set that claim.`,
  );
}
