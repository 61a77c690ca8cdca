/** Finds values that are known to be secret, however an upstream respells them. */
import { findUnescaped, UNSEEN, unescaped } from './escapes.js';
import { NO_SPANS, type Span } from './spans.js';

/** A shorter value turns up by chance inside other words, so it counts only as a word of its own. */
const DISTINCTIVE_LENGTH = 8;
/** JSON inside a URL inside a URL. */
const DEEPEST_ESCAPING = 3;
const MAY_BE_ESCAPED = new RegExp(String.raw`[%\\&${UNSEEN}]`);
const FOLDS_BADLY = /[+\u0130\u0131\u03c2\u03a3]/;

export class KnownValues {
  /** Each spelling, and whether it is a credential's. */
  readonly #spellings: readonly (readonly [string, boolean])[];
  readonly #shortest: number;
  /** Whether a JSON number could be one of the values. */
  readonly hasNumbers: boolean;

  constructor(credentials: readonly string[], privateValues: readonly string[]) {
    const own = new Set(credentials.flatMap(listSpellings));
    const all = [...new Set([...own, ...privateValues.flatMap(listSpellings)])].filter((text) => text.trim() !== '');
    this.#spellings = all.map((spelling) => [spelling, own.has(spelling)]);
    this.#shortest = all.reduce((least, { length }) => Math.min(least, length), Number.POSITIVE_INFINITY);
    this.hasNumbers = all.some((spelling) => Number.isFinite(Number(spelling)));
  }

  find(text: string, layers = DEEPEST_ESCAPING): readonly Span[] {
    if (text.length < this.#shortest) return NO_SPANS;
    const spans: Span[] = [];
    const haystack = folded(text);
    for (const [spelling, isCredential] of this.#spellings) {
      for (let start = haystack.indexOf(spelling); start >= 0; ) {
        const end = start + spelling.length;
        const counts = spelling.length >= DISTINCTIVE_LENGTH || standsAlone(haystack, start, end);
        if (counts) spans.push(isCredential ? { start, end, isCredential } : { start, end });
        start = haystack.indexOf(spelling, counts ? end : start + 1);
      }
    }
    if (layers === 0 || !MAY_BE_ESCAPED.test(text)) return spans;
    return spans.concat(findUnescaped(text, (plainer) => this.find(plainer, layers - 1)));
  }
}

function listSpellings(value: string): string[] {
  // What looks like an escape inside the value is undone along with the real ones around it.
  const spellings = [value, value.toUpperCase(), unescaped(value), unescaped(unescaped(value))];
  if (/^0x[\da-f]{32,}$/i.test(value)) spellings.push(value.slice(2));
  if (value.length >= DISTINCTIVE_LENGTH) spellings.push(Buffer.from(value).toString('base64').replaceAll('=', ''));
  return spellings.map(folded);
}

/** Lower case of the same length, so that positions hold. A form writes a space as `+`. */
function folded(text: string): string {
  const even = FOLDS_BADLY.test(text)
    ? text
        .replaceAll('+', ' ')
        .replace(/[\u0130\u0131]/g, 'i')
        .replace(/[\u03c2\u03a3]/g, 'σ')
    : text;
  return even.toLowerCase();
}

function standsAlone(text: string, start: number, end: number): boolean {
  return !/[a-z\d]/.test(text.charAt(start - 1) + text.charAt(end));
}
