/** Reads through the escapes of URLs, JSON and HTML, remembering where each character came from. */

const PERCENT =
  '%[0-7][\\da-f]|%[cd][\\da-f]%[89ab][\\da-f]|%e[\\da-f](?:%[89ab][\\da-f]){2}|%f[0-4](?:%[89ab][\\da-f]){3}';
const BACKSLASH = String.raw`\\u[\da-f]{4}|\\["'\\/nrt]`;
const ENTITY = String.raw`&(?:#\d{1,6}|#x[\da-f]{1,5}|amp|lt|gt|quot|apos|nbsp);`;
const ESCAPE = new RegExp(`${PERCENT}|${BACKSLASH}|${ENTITY}`, 'gi');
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

/** Turns positions in `unescaped(text)` into positions in `text`. They must be asked for in rising order. */
export function positionsIn(text: string): (position: number) => number {
  const escapes = text.matchAll(ESCAPE);
  let next = escapes.next().value;
  let shift = 0;
  return (position) => {
    for (; next && next.index - shift < position; next = escapes.next().value) {
      shift += next[0].length - decodeEscape(next[0]).length;
    }
    return position + shift;
  };
}

function decodeEscape(written: string): string {
  const code = written.toLowerCase();
  if (code.startsWith('%')) {
    return code.length === 3 ? fromHex(code.slice(1)) : Buffer.from(code.replaceAll('%', ''), 'hex').toString();
  }
  if (code.startsWith('\\u')) return fromHex(code.slice(2));
  if (code.startsWith('&#x')) return fromHex(code.slice(3, -1));
  if (code.startsWith('&#')) return String.fromCodePoint(Number(code.slice(2, -1)));
  return NAMED[code] ?? code.slice(1);
}

function fromHex(digits: string): string {
  return String.fromCodePoint(Number.parseInt(digits, 16));
}
