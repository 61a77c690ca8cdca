/** Finds values that are known to be secret, however an upstream respells them. */
import { positionsIn, unescaped } from './escapes.js';
import { stripInvisible } from './invisible.js';
import { MASK } from './mask.js';

type Span = readonly [start: number, end: number];

/** A shorter value turns up by chance inside other words, so it counts only as a word of its own. */
const DISTINCTIVE_LENGTH = 8;
/** JSON inside a URL inside a URL. */
const DEEPEST_ESCAPING = 3;
const MAY_BE_ESCAPED = /[%\\&]/;
const FOLDS_BADLY = /[+İıςΣ]/;

export class KnownValues {
  readonly #spellings: readonly string[];
  readonly #shortest: number;
  /** Whether a JSON number could be one of the values. */
  readonly hasNumbers: boolean;

  constructor(values: readonly string[]) {
    this.#spellings = [...new Set(values.flatMap(listSpellings))].filter((spelling) => spelling.trim() !== '');
    this.#shortest = this.#spellings.reduce((least, { length }) => Math.min(least, length), Number.POSITIVE_INFINITY);
    this.hasNumbers = this.#spellings.some((spelling) => Number.isFinite(Number(spelling)));
  }

  mask(text: string): string {
    if (text.length < this.#shortest) return text;
    const spans = this.#spansIn(text, DEEPEST_ESCAPING);
    if (spans.length === 0) return text;
    const between = spans.map(([start], index) => text.slice(spans[index - 1]?.[1] ?? 0, start));
    return [...between, text.slice(spans.at(-1)?.[1])].join(MASK);
  }

  /** In order and apart. */
  #spansIn(text: string, layers: number): Span[] {
    const spans: Span[] = [];
    const haystack = folded(text);
    for (const spelling of this.#spellings) {
      for (let start = haystack.indexOf(spelling); start >= 0; ) {
        const end = start + spelling.length;
        const counts = spelling.length >= DISTINCTIVE_LENGTH || standsAlone(haystack, start, end);
        if (counts) spans.push([start, end]);
        start = haystack.indexOf(spelling, counts ? end : start + 1);
      }
    }
    const plainer = layers > 0 && MAY_BE_ESCAPED.test(text) ? unescaped(text) : text;
    if (plainer.length < text.length) {
      const original = positionsIn(text);
      for (const [start, end] of this.#spansIn(plainer, layers - 1)) spans.push([original(start), original(end)]);
    }
    return spans.length > 1 ? merged(spans) : spans;
  }
}

function listSpellings(value: string): string[] {
  const visible = stripInvisible(value);
  // What looks like an escape inside the value is undone along with the real ones around it.
  const spellings = [value, visible, visible.toUpperCase(), unescaped(visible), unescaped(unescaped(visible))];
  if (/^0x[\da-f]{32,}$/i.test(value)) spellings.push(value.slice(2));
  if (value.length >= DISTINCTIVE_LENGTH) spellings.push(Buffer.from(value).toString('base64').replaceAll('=', ''));
  return spellings.map(folded);
}

/** Lower case of the same length, so that positions hold. A form writes a space as `+`. */
function folded(text: string): string {
  const even = FOLDS_BADLY.test(text) ? text.replaceAll('+', ' ').replace(/[İı]/g, 'i').replace(/[ςΣ]/g, 'σ') : text;
  return even.toLowerCase();
}

function standsAlone(text: string, start: number, end: number): boolean {
  return !/[a-z\d]/.test(text.charAt(start - 1) + text.charAt(end));
}

function merged(spans: Span[]): Span[] {
  const apart: [number, number][] = [];
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    const last = apart.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else apart.push([start, end]);
  }
  return apart;
}
