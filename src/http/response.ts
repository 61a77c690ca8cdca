/** Reads an answer's bytes by its content type. */
import { isUtf8 } from 'node:buffer';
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

type DecodedBody =
  | { readonly kind: 'empty' }
  | { readonly kind: 'json'; readonly value: unknown; readonly text: string }
  | { readonly kind: 'text'; readonly text: string; readonly mediaType: string }
  | { readonly kind: 'binary'; readonly bytes: Buffer; readonly mediaType: string };

const JSON_TYPE = /[/+]json$/;
const TEXT_TYPE = /^text\/|[/+-](json|jsonl|ndjson|json-seq|xml|yaml|javascript|graphql|urlencoded|csv|sql|toml)$/;
/** What servers call JSON when nobody told them its type. */
const DEFAULT_TYPE = /^text\/(plain|html)$/;

/** A header that came on several lines is one list (RFC 9110, section 5.3). */
export function getHeader({ headers }: HttpResponse, name: string): string | undefined {
  const value = Object.hasOwn(headers, name) ? headers[name] : undefined;
  return Array.isArray(value) ? value.join(', ') : value;
}

export function decodeResponse({ headers, bytes }: HttpResponse): DecodedBody {
  if (bytes.length === 0) return { kind: 'empty' };
  const header = headers['content-type'];
  const contentType = (Array.isArray(header) ? header[0] : header)?.toLowerCase() ?? '';
  const mediaType = contentType.split(';', 1)[0]?.trim() || (isUtf8(bytes) ? 'text/plain' : 'application/octet-stream');
  const charset = /charset="?([\w-]+)/.exec(contentType)?.[1];
  if (!TEXT_TYPE.test(mediaType) && !(charset && isUtf8(bytes))) return { kind: 'binary', bytes, mediaType };

  const text = decodeText(bytes, charset);
  const isJson = JSON_TYPE.test(mediaType);
  if (isJson || (DEFAULT_TYPE.test(mediaType) && /^\s*[[{]/.test(text))) {
    try {
      return { kind: 'json', value: parseJson(text), text };
    } catch {
      if (text.trim() === '') return { kind: 'empty' };
    }
  }
  return { kind: 'text', text, mediaType };
}

/** A page that nobody declared is a proxy's or a login's, and broken JSON is no answer either. */
export function isStrayText(mediaType: string, route: Route): boolean {
  return mediaType === 'text/html' ? !/html|\*/.test(route.accept ?? '') : JSON_TYPE.test(mediaType);
}

function decodeText(bytes: Buffer, charset = 'utf-8'): string {
  if (charset !== 'utf-8') {
    try {
      return new TextDecoder(charset).decode(bytes);
    } catch {
      // A charset that nobody knows is most often a misspelt UTF-8.
    }
  }
  const text = bytes.toString();
  return text.startsWith('\uFEFF') ? text.slice(1) : text;
}
