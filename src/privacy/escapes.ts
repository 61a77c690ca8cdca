/** Reads through the escapes of URLs, JSON and HTML, and through invisible characters, to what a text says. */
import { mergeSpans, NO_SPANS, type Span } from './spans.js';

const PERCENT =
  '%[0-7][\\da-f]|%[cd][\\da-f]%[89ab][\\da-f]|%e[\\da-f](?:%[89ab][\\da-f]){2}|%f[0-4](?:%[89ab][\\da-f]){3}';
const BACKSLASH = String.raw`\\u[\da-f]{4}|\\["'\\/nrt]`;
const ENTITY = String.raw`&(?:#\d{1,6}|#x[\da-f]{1,5}|amp|lt|gt|quot|apos|nbsp);`;
/** What can split a word unseen: controls, zero-width and direction marks, variation selectors and tag characters. */
export const UNSEEN = String.raw`\0-\x08\x0E-\x1F\x7F-\x9F\xAD\u200B-\u200F\u202A-\u202E\u2060-\u206F\uFE00-\uFE0F\uFEFF\uFFF9-\uFFFB\uDB40`;
const INVISIBLE = String.raw`\x1B\[[0-?]{0,64}[@-~]|\uDB40[\uDC00-\uDDEF]|[${UNSEEN}]`;
const ESCAPE = new RegExp(`${PERCENT}|${BACKSLASH}|${ENTITY}|${INVISIBLE}`, 'gi');
const ENTITIES = new RegExp(ENTITY, 'gi');

const NAMED: Readonly<Record<string, string>> = {
  '\\n': '\n',
  '\\r': '\r',
  '\\t': '\t',
  '&amp;': '&',
  '&lt;': '<',
  '&gt;': '>',
  '&quot;': '"',
  '&apos;': "'",
  '&nbsp;': ' ',
};

/** Undoes one layer of escaping. */
export function unescaped(text: string): string {
  return text.replace(ESCAPE, decodeEscape);
}

export function withoutEntities(html: string): string {
  return html.replace(ENTITIES, decodeEscape);
}

/** Where in `text` the things stand that `find` finds once a layer of escaping is undone. */
export function findUnescaped(text: string, find: (plainer: string) => readonly Span[]): readonly Span[] {
  const plainer = unescaped(text);
  const spans = plainer.length < text.length ? mergeSpans(find(plainer)) : NO_SPANS;
  if (spans.length === 0) return spans;
  const escapes = text.matchAll(ESCAPE);
  let next = escapes.next().value;
  let shift = 0;
  /** Positions are asked for in rising order. What is invisible at the edge of a span is no part of it. */
  function locate(position: number, isStart: boolean): number {
    for (; next; next = escapes.next().value) {
      const { length } = decodeEscape(next[0]);
      if (next.index - shift >= position + Number(isStart && length === 0)) break;
      shift += next[0].length - length;
    }
    return position + shift;
  }
  return spans.map((span) => ({ ...span, start: locate(span.start, true), end: locate(span.end, false) }));
}

function decodeEscape(written: string): string {
  const code = written.toLowerCase();
  if (code.startsWith('%')) {
    return code.length === 3 ? fromHex(code.slice(1)) : Buffer.from(code.replaceAll('%', ''), 'hex').toString();
  }
  if (code.startsWith('\\u')) return fromHex(code.slice(2));
  if (code.startsWith('&#x')) return fromHex(code.slice(3, -1));
  if (code.startsWith('&#')) return String.fromCodePoint(Number(code.slice(2, -1)));
  return NAMED[code] ?? (code.startsWith('\\') ? code.slice(1) : '');
}

function fromHex(digits: string): string {
  return String.fromCodePoint(Number.parseInt(digits, 16));
}
