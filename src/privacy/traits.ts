/** Which kinds of characters a text holds, as bits. One loop costs less than the quickest rule, and rules out most. */

export const SPACE = 1;
/** `=`, or a colon that is no part of a time or a URL's scheme. */
export const SIGN = 2;
export const AT = 4;
export const ANGLE = 8;
export const LINE = 16;
export const QUOTE = 32;
/** What may begin an escape, a control character, or anything past ASCII. */
export const ESCAPE = 64;
export const SLASH = 128;
export const CAPITAL = 256;
/** Sixteen characters of a token in a row. */
export const LONG_WORD = 512;
/** Nine digits with only capitals, spaces and hyphens between them. */
export const MANY_DIGITS = 1024;
export const DOLLAR = 2048;
const DIGIT = 4096;
const WORD = 8192;
/** What may stand between the digits of an account's number. */
const IN_NUMBER = 16_384;

const CLASSES: readonly (readonly [RegExp, number])[] = [
  [/ /, SPACE],
  [/[:=]/, SIGN],
  [/@/, AT],
  [/\$/, DOLLAR],
  [/</, ANGLE],
  [/\n/, LINE],
  [/"/, QUOTE],
  [/[%&\\]|[^ -~\t\n]/, ESCAPE],
  [/\//, SLASH],
  [/[A-Z]/, CAPITAL],
  [/\d/, DIGIT],
  [/[\w+-]/, WORD],
  [/[\dA-Z -]/, IN_NUMBER],
];
const ASCII = 128;
/** Filled on first use. */
const TRAITS_BY_CODE = new Uint16Array(ASCII);

export function readTraits(text: string): number {
  if (TRAITS_BY_CODE[0] === 0) fillTable();
  let traits = 0;
  let run = 0;
  let digits = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const own = code < ASCII ? (TRAITS_BY_CODE[code] ?? 0) : ESCAPE;
    run = own & WORD ? run + 1 : 0;
    digits = own & IN_NUMBER ? digits + (own & DIGIT ? 1 : 0) : 0;
    if (own === SIGN && isInTimeOrUrl(text, at)) continue;
    traits |= own | (run === 16 ? LONG_WORD : 0) | (digits === 9 ? MANY_DIGITS : 0);
  }
  return traits;
}

function fillTable(): void {
  for (let code = 0; code < ASCII; code++) {
    const character = String.fromCharCode(code);
    TRAITS_BY_CODE[code] = CLASSES.reduce(
      (traits, [pattern, trait]) => traits | (pattern.test(character) ? trait : 0),
      0,
    );
  }
}

function isInTimeOrUrl(text: string, at: number): boolean {
  if (text[at] !== ':') return false;
  return (
    (text[at + 1] === '/' && text[at + 2] === '/') ||
    (isDigit(text, at - 2) && isDigit(text, at - 1) && isDigit(text, at + 1))
  );
}

function isDigit(text: string, at: number): boolean {
  return at >= 0 && at < text.length && (text.charCodeAt(at) ^ 0x30) < 10;
}
