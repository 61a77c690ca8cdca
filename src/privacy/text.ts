/** Finds the secrets in one text, by running those rules that the characters in it allow. */
import { ASSIGNMENT_HINT, findAssignments } from './assignments.js';
import { findInBase64, findInJson, type Masked } from './embedded.js';
import { findUnescaped, UNSEEN } from './escapes.js';
import { findInManifests, findInTable, findInXml } from './formats.js';
import type { KnownValues } from './known-values.js';
import type { FieldLists } from './named-values.js';
import type { Span } from './spans.js';
import { findAccountNumbers, findPhrasedSecrets, findTokens, NUMBER_HINT } from './token-shapes.js';

export interface TextRules extends FieldLists {
  readonly known: KnownValues;
  /** Masks a JSON document that lies `depth` texts deep. */
  maskJson(document: unknown, depth: number): Masked[];
}

const [SPACE, SIGN, AT, ANGLE, LINE, QUOTE, ESCAPE, SLASH, CAPITAL, DIGIT, WORD] = [
  1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024,
];
/** Sixteen characters of a word in a row, and nine digits in all. */
const [LONG_WORD, MANY_DIGITS] = [2048, 4096];

const CLASSES: readonly (readonly [RegExp, number])[] = [
  [/ /, SPACE],
  [/[:=]/, SIGN],
  [/@/, AT],
  [/</, ANGLE],
  [/\n/, LINE],
  [/"/, QUOTE],
  [/[%&\\]|[^\P{Cc}\s]/u, ESCAPE],
  [/\//, SLASH],
  [/[A-Z]/, CAPITAL],
  [/\d/, DIGIT],
  [/[\w+-]/, WORD],
];
let traitsByCode: Uint16Array | undefined;

/** One loop over a text costs less than the quickest rule, and rules out all of them for most values. */
function readTraits(text: string): number {
  traitsByCode ??= Uint16Array.from({ length: 128 }, (_, code) =>
    CLASSES.reduce(
      (traits, [pattern, trait]) => (pattern.test(String.fromCharCode(code)) ? traits | trait : traits),
      0,
    ),
  );
  const table = traitsByCode;
  let traits = 0;
  let run = 0;
  let digits = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const own = code < 128 ? (table[code] ?? 0) : ESCAPE;
    if (own & WORD) {
      if (++run === 16) traits |= LONG_WORD;
      if (own & DIGIT) digits++;
    } else {
      run = 0;
      if (own === SIGN && isInTimeOrUrl(text, at)) continue;
    }
    traits |= own;
  }
  return digits >= 9 ? traits | MANY_DIGITS : traits;
}

function isInTimeOrUrl(text: string, at: number): boolean {
  const isDigit = (offset: number): boolean => (text.charCodeAt(at + offset) ^ 48) < 10 && at + offset >= 0;
  return text[at] === ':' && (text.startsWith('//', at + 1) || (isDigit(-2) && isDigit(-1) && isDigit(1)));
}

/** Documents and escapes inside one another. */
const DEEPEST = 3;
const ESCAPED_SIGN = new RegExp(String.raw`%3[AD]|&(?:quot|lt);|\\["n]|[${UNSEEN}]`, 'i');

/** The spans may overlap. `mayBeCard` says that digits which are all of the text need no word for a card beside them. */
export function findInText(text: string, rules: TextRules, depth: number, mayBeCard = false): readonly Span[] {
  let spans = rules.known.find(text);
  if (text.length < 4) return spans;
  const traits = readTraits(text);
  const add = (found: readonly Span[]): void => {
    if (found.length > 0) spans = spans.concat(found);
  };
  if (traits & LONG_WORD) add(findTokens(text));
  if (traits & (SPACE | AT) || (traits & SLASH && traits & (CAPITAL | LONG_WORD))) add(findPhrasedSecrets(text));
  if (traits & MANY_DIGITS && NUMBER_HINT.test(text)) add(findAccountNumbers(text, mayBeCard));
  if (traits & SIGN && (rules.redact || ASSIGNMENT_HINT.test(text))) add(findAssignments(text, rules));
  if (traits & ANGLE) add(findInXml(text, rules));
  if (traits & LINE) add(findInTable(text, rules));
  if (traits & LINE && text.includes('Secret')) add(findInManifests(text));
  if (depth >= DEEPEST) return spans;

  if (traits & ESCAPE && ESCAPED_SIGN.test(text))
    add(findUnescaped(text, (inner) => findInText(inner, rules, depth + 1)));
  if (traits & LONG_WORD && traits & CAPITAL) add(findInBase64(text, (inner) => findInText(inner, rules, depth + 1)));
  if (traits & QUOTE) add(findInJson(text, (document) => rules.maskJson(document, depth + 1)));
  return spans;
}
