/** Every integer past 2^53 has at least this many digits. */
const LONG_DIGITS = /\d{16}/;
/** A long integer where a value may stand. Whether that is inside a string is settled apart. */
const LONG_INTEGER = /(?<![^\s:,[])-?[1-9]\d{15}\d*(?=\s*(?:[,\]}]|$))/g;

/** Parses JSON. An integer past 2^53 comes back as a string of its digits, never rounded. */
export function parseJson(text: string): unknown {
  return JSON.parse(LONG_DIGITS.test(text) ? quoteUnsafeIntegers(text) : text);
}

/** Writes compact JSON. A bigint is written as a bare integer. */
export function stringifyJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    // A replacer is several times slower, so only a value that needs one pays for it.
    const mark = crypto.randomUUID();
    const marked = JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? `${mark}${item}` : item));
    return marked.replace(new RegExp(`"${mark}(-?\\d+)"`, 'g'), '$1');
  }
}

/** Node 20 gives a reviver no source text, so the digits are put in quotes before they can be rounded. */
function quoteUnsafeIntegers(text: string): string {
  let quote = text.indexOf('"');
  let inString = false;
  return text.replace(LONG_INTEGER, (digits: string, at: number) => {
    for (; quote !== -1 && quote < at; quote = text.indexOf('"', quote + 1)) {
      if (!isEscaped(text, quote)) inString = !inString;
    }
    return inString || Number.isSafeInteger(Number(digits)) ? digits : `"${digits}"`;
  });
}

function isEscaped(text: string, at: number): boolean {
  let start = at;
  while (text[start - 1] === '\\') start--;
  return (at - start) % 2 === 1;
}
