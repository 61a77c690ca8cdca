import { createHash } from 'node:crypto';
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
