import { createHash, timingSafeEqual } from 'node:crypto';
import { isObject } from './json.js';

/** The same text for equal JSON values, whatever the order of their keys. A bigint counts as `convert` gives it. */
export function canonicalJson(value: unknown, convert: (integer: bigint) => string | number = String): string {
  return JSON.stringify(value, (_key, part: unknown) => {
    if (typeof part === 'bigint') return convert(part);
    if (!isObject(part)) return part;
    return Object.fromEntries(Object.entries(part).sort(([one], [other]) => (one < other ? -1 : 1)));
  });
}

/** Ledgers store these, so the fingerprint of a value must never change. */
export function fingerprint(value: unknown): string {
  return hashBytes(canonicalJson(value));
}

/** SHA-256, in hex. */
export function hashBytes(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** Digests have one length, so the time taken tells nothing of the secret, not even its length. */
export function isSameSecret(given: string, secret: string): boolean {
  return timingSafeEqual(Buffer.from(hashBytes(given)), Buffer.from(hashBytes(secret)));
}
