/** Documents inside a text: JSON, lines of JSON, and base64. */
import { isUtf8 } from 'node:buffer';
import { isObject } from '../common/json.js';
import { getJsonLimits, JsonLimitError, LARGE_BYTES, parseLargeJsonAtOnce } from '../common/large-json.js';
import { type Allowance, COSTS } from './allowance.js';
import type { Path } from './field-rules.js';
import { cover, matchSpans, NO_SPANS, type Span, shiftSpan } from './spans.js';

/** A value that was masked, and the stretches of its text that each stand-in stands for. */
export interface Masked {
  readonly path: Path;
  /** In order and apart. A number or a boolean counts as its text, and base64 that is shown as text as that text. */
  readonly spans: readonly Span[];
  /** The spans are in the last key of the path, and not in its value. */
  readonly isKey?: boolean;
}

const JSON_LITERAL = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?|-?\d[\d.eE+-]*|true|false/g;
/** A failed parse is slow, and text that fails this often is no log of JSON. */
const MOST_FAILURES = 50;

/** Where the values stand that `mask` masks in the JSON that is the text, or ends one of its lines. */
export function findInJson(text: string, allowance: Allowance, mask: (document: unknown) => Masked[]): Span[] {
  function findInDocument(start: number, end: number): Span[] | undefined {
    if (!allowance.trySpend(COSTS.document)) return [{ start, end: text.length }];
    const json = text.slice(start, end);
    const document = parseWithinLimits(json);
    // What is too costly to search is not shown unsearched.
    if (document instanceof JsonLimitError) {
      allowance.hasRunOut = true;
      return [{ start, end }];
    }
    if (document !== undefined) return locate(json, mask(document)).map((span) => shiftSpan(span, start));
    allowance.charge(COSTS.failedParse);
    return undefined;
  }
  const end = text.trimEnd().length;
  const start = text.slice(0, 80).search(/[[{]\s*["[{]/);
  const whole = start >= 0 && /[\]}]/.test(text.charAt(end - 1)) && findInDocument(start, end);
  if (whole) return whole;

  const found: Span[] = [];
  let failures = 0;
  let lineStart = 0;
  for (const line of text.split('\n')) {
    const [first, last] = [line.indexOf('{"'), line.lastIndexOf('}')];
    const spans = first >= 0 && last > first ? findInDocument(lineStart + first, lineStart + last + 1) : NO_SPANS;
    for (const span of spans ?? NO_SPANS) found.push(span);
    if (spans ? spans.at(-1)?.end === text.length : ++failures > MOST_FAILURES) break;
    lineStart += line.length + 1;
  }
  return found;
}

function parseWithinLimits(json: string): unknown {
  if (json.length <= LARGE_BYTES) return parse(json);
  try {
    return parseLargeJsonAtOnce(Buffer.from(json), getJsonLimits(json.length));
  } catch (error) {
    return error instanceof JsonLimitError ? error : undefined;
  }
}

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** Parses a twin of the document in which each value is its own position, so that the text need not be written anew. */
function locate(json: string, masks: readonly Masked[]): Span[] {
  if (masks.length === 0) return [];
  const twin = parse(
    json.replace(JSON_LITERAL, (literal, colon, at) => (colon ? literal : `"${at},${literal.length}"`)),
  );
  return masks.flatMap(({ path, spans, isKey }) => {
    const place = path.reduce((at, step) => (isObject(at) || Array.isArray(at) ? Reflect.get(at, step) : at), twin);
    if (isKey || typeof place !== 'string') return [];
    const [start = 0, length = 0] = place.split(',').map(Number);
    if (json.charAt(start) !== '"') return [cover(start, start + length, spans)];
    const position = mapEscapes(json.slice(start + 1, start + length - 1));
    return spans.map((span) => shiftSpan({ ...span, start: position(span.start), end: position(span.end) }, start + 1));
  });
}

/** Turns positions in a JSON string's value into positions in its source. They must be asked for in rising order. */
function mapEscapes(source: string): (position: number) => number {
  let [read, at] = [0, 0];
  return (position) => {
    for (; read < position; read++) at += source[at] !== '\\' ? 1 : source[at + 1] === 'u' ? 6 : 2;
    return at;
  };
}

/** One run, or lines as MIME and GitHub wrap them. */
const BASE64 = /(?<![\w+/-])(?:(?:[A-Za-z\d+/]{60,76}\r?\n)+[A-Za-z\d+/]*|[\w+/-]{20}[\w+/-]*)={0,2}/g;
/** Enough to tell text from a hash or a path before all of it is decoded. */
const SAMPLE = 20;
const UTF16_MARK = /^(?:\/\/[4-7]|\/v8A)/;

/** Base64 cannot be masked in part, so a run whose text holds a secret is masked whole. */
export function findInBase64(text: string, find: (decoded: string) => readonly Span[]): Span[] {
  return matchSpans(text, BASE64, startsAsText).flatMap(({ start, end }) => {
    const bytes = Buffer.from(text.slice(start, end), 'base64');
    const inner = find(decodeBytes(bytes));
    return inner.length > 0 ? [cover(start, end, inner)] : [];
  });
}

function decodeBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  const charset = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  return charset ? new TextDecoder(charset).decode(bytes) : bytes.toString('latin1');
}

function startsAsText(run: string): boolean {
  if (UTF16_MARK.test(run)) return true;
  // Two characters of ASCII, or a byte order mark. Most ids and paths fail this, and need not be decoded.
  if (!/^(?:[CDI-Za-f][0-3A-HQ-Xg-nw-z]|77u\/)/.test(run)) return false;
  // A text in another charset has a few bytes that are no UTF-8, and random bytes have many.
  return !/[^\P{Cc}\s]|(?:\uFFFD[^\uFFFD]*){4}/u.test(Buffer.from(run.slice(0, SAMPLE), 'base64').toString());
}
