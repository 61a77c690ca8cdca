import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** UTF-8, or what a byte-order mark says. The mark is dropped. A lone CR ends a line, or a comment would swallow the file. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes).replace(/\r(?!\n)/g, '\n');
}

export function readText(file: string): string {
  return decodeText(readFileSync(file));
}
