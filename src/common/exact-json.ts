import { ExactNumber } from './json.js';

/** A double holds every number of up to 15 digits whose exponent has up to two. */
const MAY_BE_INEXACT = /\d[\d.]{15}|\d[eE][+-]?\d{3}/;
/** Such a number where a value may stand. Whether that is inside a string is settled apart. */
const LONG_NUMBER =
  /(?<![^\s:,[])-?(?=[\d.]{16}|[\d.]+[eE][+-]?\d{3})(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?(?=\s*(?:[,\]}]|$))/g;
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;

/** Parses JSON. An integer past 2^53, or any number that a double would change, comes back as a string, as written. */
export function parseJson(text: string): unknown {
  return JSON.parse(mayHoldInexactNumber(text) ? quoteInexactNumbers(text) : text);
}

/** Parses what is to be sent on. Such a number comes back as an `ExactNumber`, so that it stays a number. */
export function parseExactJson(text: string): unknown {
  if (!mayHoldInexactNumber(text)) return JSON.parse(text);
  const mark = crypto.randomUUID();
  const marked = quoteInexactNumbers(text, mark);
  if (marked.length === text.length) return JSON.parse(text);
  return JSON.parse(marked, (_, item: unknown) =>
    typeof item === 'string' && item.startsWith(mark) ? new ExactNumber(item.slice(mark.length)) : item,
  );
}

export function mayHoldInexactNumber(text: string): boolean {
  return MAY_BE_INEXACT.test(text);
}

/** Whether `parseJson` gives this string for a number. */
export function isInexactNumber(text: string): boolean {
  return NUMBER.test(text) && !fitsDouble(text);
}

/** Writes JSON, compact unless it has an `indent`. A bigint and an `ExactNumber` are written as bare numbers. */
export function stringifyJson(value: unknown, indent?: number): string {
  const { written } = ExactNumber;
  try {
    const text = JSON.stringify(value, undefined, indent);
    if (ExactNumber.written === written) return text;
  } catch {
    // A bigint, or something that will throw again.
  }
  // A replacer is several times slower, so only a value that needs one pays for it.
  const mark = crypto.randomUUID();
  function markExact(this: Readonly<Record<string, unknown>>, key: string, item: unknown): unknown {
    return typeof item === 'bigint' || this[key] instanceof ExactNumber ? `${mark}${item}` : item;
  }
  const marked = JSON.stringify(value, markExact, indent);
  return marked.replace(new RegExp(`"${mark}([\\d.eE+-]+)"`, 'g'), '$1');
}

/** Node 20 gives a reviver no source text, so the digits are put in quotes before they can be rounded. */
function quoteInexactNumbers(text: string, mark = ''): string {
  let quote = text.indexOf('"');
  let inString = false;
  return text.replace(LONG_NUMBER, (digits: string, at: number) => {
    for (; quote !== -1 && quote < at; quote = text.indexOf('"', quote + 1)) {
      if (!isEscaped(text, quote)) inString = !inString;
    }
    return inString || fitsDouble(digits) ? digits : `"${mark}${digits}"`;
  });
}

function fitsDouble(written: string): boolean {
  const value = Number(written);
  if (!/[.eE]/.test(written)) return Number.isSafeInteger(value);
  const read = String(value);
  return read === written || (Number.isFinite(value) && significantDigits(read) === significantDigits(written));
}

function significantDigits(number: string): string {
  return /^[-0.]*([1-9](?:[\d.]*[1-9])?)/.exec(number)?.[1]?.replace('.', '') ?? '';
}

function isEscaped(text: string, at: number): boolean {
  let start = at;
  while (text[start - 1] === '\\') start--;
  return (at - start) % 2 === 1;
}
