/** Reads an answer's bytes by its content type, and by what its operation declares. */
import { isUtf8 } from 'node:buffer';
import { getBOMEncoding, normalizeEncoding } from '@exodus/bytes/encoding-lite.js';
import { windows1252toString } from '@exodus/bytes/single-byte.js';
import { parseJson } from '../common/exact-json.js';
import type { Route } from '../openapi/operation.js';

export interface HttpResponse {
  readonly status: number;
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly bytes: Buffer;
  /** The address that gave it, without credentials. */
  readonly url?: string;
}

export type DecodedBody =
  | { readonly kind: 'empty' }
  | { readonly kind: 'json'; readonly value: unknown }
  | { readonly kind: 'text'; readonly text: string; readonly mediaType: string }
  | { readonly kind: 'binary'; readonly bytes: Buffer; readonly mediaType: string }
  /** Broken JSON, or a page that nobody declared, which is a proxy's or a login's. */
  | { readonly kind: 'stray'; readonly text: string };

/** What the headers and the first bytes say of a body. */
export interface BodyType {
  readonly mediaType: string;
  /** Absent for a file that is not text. */
  readonly charset?: string;
  /** The operation, or the answer itself, says that this is a file or a text, to be given as it is. */
  readonly isDocument: boolean;
  readonly mayBeJson: boolean;
}

const JSON_TYPE = /[/+]json\s*(;|$)/i;
const TEXT_TYPE = /^text\/|[/+-](json|jsonl|ndjson|json-seq|xml|yaml|javascript|graphql|urlencoded|csv|sql|toml)$/;
/** What servers call JSON when nobody told them its type. */
const DEFAULT_TYPE = /^text\/(plain|html)$/;
/** XML and HTML may name their charset themselves, near the start. */
const OWN_CHARSET = /<\?xml[^>]+encoding\s*=\s*["']([\w.:-]+)|<meta[^>]+charset\s*=\s*["']?([\w.:-]+)/i;
const SNIFFED_BYTES = 1024;

/** A header that came on several lines is one list (RFC 9110, section 5.3). */
export function getHeader({ headers }: HttpResponse, name: string): string | undefined {
  const value = Object.hasOwn(headers, name) ? headers[name] : undefined;
  const text = Array.isArray(value) ? value.join(', ') : value;
  // Headers are read as Latin-1, and servers that go beyond ASCII mostly write UTF-8.
  const bytes =
    text && /^[\t -\xFF]*$/.test(text) && /[\x80-\xFF]/.test(text) ? Buffer.from(text, 'latin1') : undefined;
  return bytes && isUtf8(bytes) ? bytes.toString() : text;
}

export function decodeResponse(response: HttpResponse, route?: Route): DecodedBody {
  const { bytes } = response;
  const type = findBodyType(response, route);
  const { mediaType, charset, isDocument } = type;
  if (bytes.length === 0) {
    const isEmptyFile = isDocument && response.status === 200 && route?.method === 'GET';
    return isEmptyFile ? { kind: 'text', text: '', mediaType } : { kind: 'empty' };
  }
  if (!charset) return { kind: 'binary', bytes, mediaType };
  const text = decodeText(bytes, charset);
  if (!type.mayBeJson) return classifyText(text, type);
  try {
    return { kind: 'json', value: parseJson(text) };
  } catch {
    return classifyText(text, type);
  }
}

/** For a text that is not JSON. */
export function classifyText(text: string, { mediaType, isDocument }: BodyType): DecodedBody {
  if (isDocument || !(mediaType === 'text/html' || JSON_TYPE.test(mediaType))) return { kind: 'text', text, mediaType };
  return text.trim() === '' ? { kind: 'empty' } : { kind: 'stray', text };
}

export function findBodyType(response: HttpResponse, route?: Route): BodyType {
  const { bytes } = response;
  const contentType = getHeader(response, 'content-type')?.toLowerCase() ?? '';
  const mediaType =
    contentType.split(/[;,]/, 1)[0]?.trim() || (isUtf8(bytes) ? 'text/plain' : 'application/octet-stream');
  const label = /;\s*charset\s*=\s*"?([\w.:-]+)/.exec(contentType)?.[1];
  const isDocument = declaresDocument(response, mediaType, route);
  const isJson = JSON_TYPE.test(mediaType);
  const head = isJson ? '' : bytes.toString('latin1', 0, SNIFFED_BYTES);
  const own = /[xh]t?ml$/.test(mediaType) ? OWN_CHARSET.exec(head)?.findLast(Boolean) : undefined;
  // A charset that nobody knows is most often a misspelt UTF-8.
  const charset = getBOMEncoding(bytes) ?? normalizeEncoding(label ?? own ?? '') ?? 'utf-8';
  const isMislabelled = /\0|^%PDF-\d/.test(head) && !charset.startsWith('utf-16');
  const isText = !isMislabelled && (TEXT_TYPE.test(mediaType) || (label !== undefined && isUtf8(bytes)));
  if (!isText) return { mediaType, isDocument, mayBeJson: false };
  const looksLikeJson = DEFAULT_TYPE.test(mediaType) && /^(\xEF\xBB\xBF)?\s*[[{]/.test(head);
  return { mediaType, charset, isDocument, mayBeJson: !isDocument && (isJson || looksLikeJson) };
}

function declaresDocument(response: HttpResponse, mediaType: string, route?: Route): boolean {
  // Code that an earlier release generated has `accept` alone.
  const declared = route?.responseTypes ?? route?.accept?.split(',') ?? [];
  const others = declared.filter((type) => !JSON_TYPE.test(type));
  const isNamedFile = response.headers['content-disposition'] !== undefined;
  // Some frameworks give a file name to ordinary JSON too.
  if (JSON_TYPE.test(mediaType)) return isNamedFile && others.length === declared.length && others.some(isExactType);
  if (mediaType === 'text/html') return isNamedFile || others.some((type) => /html|\*/.test(type));
  return isNamedFile || others.some(isExactType);
}

/** Generators write the widest range where the code says nothing, which mostly means JSON. */
function isExactType(type: string): boolean {
  return !type.includes('*/*');
}

/** Without its byte order mark. */
export function decodeText(bytes: Buffer, charset = 'utf-8'): string {
  // Node 20 decodes this one as Latin-1, which has control codes in place of the euro sign and the dashes.
  if (charset === 'windows-1252') return windows1252toString(bytes);
  if (!/^(utf-8|replacement|x-user-defined|iso-8859-16)$/.test(charset)) return new TextDecoder(charset).decode(bytes);
  const text = bytes.toString();
  return text.startsWith('\uFEFF') ? text.slice(1) : text;
}

/** `Response` refuses a body with any of these statuses. */
export const BODILESS = new Set([204, 205, 304]);
