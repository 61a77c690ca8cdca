/** A model cannot edit base64, so base64 of a text is shown as that text behind a prefix, and is encoded again when sent. */
import { isUtf8 } from 'node:buffer';
import { isObject, type JsonObject } from '../common/json.js';
import { mapValues } from '../common/records.js';
import { splitWords } from './secret-names.js';

export type Encoding = 'base64' | 'base64url';

export interface EncodedText {
  readonly text: string;
  /** Absent for a text that travels as it is. */
  readonly encoding?: Encoding;
}

const PREFIXES: Readonly<Record<Encoding, string>> = { base64: 'base64-text:', base64url: 'base64url-text:' };
const CONTENT = new Set(['content', 'contents', 'data', 'body', 'value', 'text', 'payload', 'source', 'blob']);
/** The last words of names whose values go back to the API as they came, or are bytes whatever they look like. */
const OPAQUE =
  /^(?:(?:uu|gu|u)?id|cursor|token|continue|continuation|marker|bookmark|next|after|before|etag|version|hash|sha|md|crc|digest|checksum|fingerprint|signature|nonce)s?$/;

/** Whether a sibling says that the member `key`, whose bare name is `name`, is base64. */
export function isDeclaredBase64(holder: JsonObject, key: string, name: string): boolean {
  if (!CONTENT.has(name)) return false;
  const encoding = holder[`${key}_encoding`] ?? holder[`${key}Encoding`] ?? holder.encoding;
  return typeof encoding === 'string' && /^base64(?:url)?$/i.test(encoding);
}

export function isOpaqueName(key: string): boolean {
  return OPAQUE.test(splitWords(key).at(-1) ?? '');
}

/** Nothing unless the bytes are a text, and encoding that text gives the same digits again. */
export function decodeBase64Text(encoded: string): EncodedText | undefined {
  const digits = encoded.replace(/\r?\n/g, '');
  const bytes = Buffer.from(digits, 'base64');
  if (bytes.length === 0 || bytes.includes(0) || !isUtf8(bytes)) return undefined;
  const text = bytes.toString();
  if (bytes.toString('base64') === digits) return { text, encoding: 'base64' };
  return bytes.toString('base64url') === digits.replace(/==?$/, '') ? { text, encoding: 'base64url' } : undefined;
}

export function encodeText({ text, encoding }: EncodedText): string {
  return encoding ? Buffer.from(text).toString(encoding) : text;
}

export function addPrefix({ text, encoding }: EncodedText): string {
  return encoding ? PREFIXES[encoding] + text : text;
}

export function removePrefix(shown: string): EncodedText {
  const encoding = findEncoding(shown);
  return encoding ? { text: shown.slice(PREFIXES[encoding].length), encoding } : { text: shown };
}

export function hasPrefix(shown: string): boolean {
  return findEncoding(shown) !== undefined;
}

export function mentionsPrefix(text: string): boolean {
  return text.includes(PREFIXES.base64) || text.includes(PREFIXES.base64url);
}

function findEncoding(shown: string): Encoding | undefined {
  if (!shown.startsWith('base64')) return undefined;
  if (shown.startsWith(PREFIXES.base64)) return 'base64';
  return shown.startsWith(PREFIXES.base64url) ? 'base64url' : undefined;
}

/** With real base64 in place of each text that has a prefix. */
export function encodePrefixed(value: unknown): unknown {
  if (typeof value === 'string') return encodeText(removePrefix(value));
  if (Array.isArray(value)) return value.map(encodePrefixed);
  return isObject(value) ? mapValues(value, encodePrefixed) : value;
}
