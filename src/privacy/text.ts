/** Finds the secrets in one text, by running those rules that the characters in it allow. */
import type { Allowances } from './allowance.js';
import { findAssignments } from './assignments.js';
import { findInBase64, findInJson, type Masked } from './embedded.js';
import { findUnescaped, UNSEEN } from './escapes.js';
import { findInManifests, findInTable, findInXml } from './formats.js';
import type { KnownValues } from './known-values.js';
import type { FieldLists } from './named-values.js';
import { NO_SPANS, type Span } from './spans.js';
import { findAccountNumbers, findPhrasedSecrets, findStoredSecrets, findTokens } from './token-shapes.js';
import {
  ANGLE,
  AT,
  CAPITAL,
  DOLLAR,
  ESCAPE,
  LINE,
  LONG_WORD,
  MANY_DIGITS,
  QUOTE,
  readTraits,
  SIGN,
  SLASH,
  SPACE,
} from './traits.js';

export interface TextRules extends FieldLists {
  readonly known: KnownValues;
  readonly allowances: Allowances;
  /** Masks a JSON document that lies `depth` texts deep. */
  maskJson(document: unknown, depth: number): Masked[];
}

/** Documents and escapes inside one another. */
const DEEPEST = 3;
/** Most of the long words and digits in an answer are these, in which no rule finds anything. */
const ID_OR_TIME = /^(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z-]{0,20})$/;
const ESCAPED_SIGN = new RegExp(String.raw`%3[AD]|&(?:quot|lt);|\\["n]|[${UNSEEN}]`, 'i');

/**
 * The spans may overlap. `mayBeCard` says that digits which are all of the text need no word for a card beside them.
 * A caller that has read the text's traits can pass them.
 */
export function findInText(
  text: string,
  rules: TextRules,
  depth: number,
  mayBeCard = false,
  traits = readTraits(text),
): readonly Span[] {
  let spans = rules.known.find(text);
  if (traits & (LONG_WORD | MANY_DIGITS) && ID_OR_TIME.test(text)) return spans;
  if (traits & LONG_WORD) spans = join(spans, findTokens(text));
  if (traits & (SPACE | AT | QUOTE) || (traits & SLASH && traits & (CAPITAL | LONG_WORD)))
    spans = join(spans, findPhrasedSecrets(text));
  if (traits & DOLLAR || (traits & SIGN && traits & LINE)) spans = join(spans, findStoredSecrets(text));
  if (traits & MANY_DIGITS) spans = join(spans, findAccountNumbers(text, mayBeCard));
  if (traits & SIGN)
    spans = join(spans, findAssignments(text, rules, rules.allowances[depth === 0 ? 'names' : 'innerNames']));
  if (traits & ANGLE) spans = join(spans, findInXml(text, rules));
  if (traits & LINE) spans = spans.concat(findInTable(text, rules), findInManifests(text));
  const mayEmbed = traits & (ESCAPE | QUOTE) || (traits & LONG_WORD && traits & CAPITAL);
  return mayEmbed && depth < DEEPEST ? join(spans, findEmbedded(text, rules, depth + 1, traits)) : spans;
}

function findEmbedded(text: string, rules: TextRules, depth: number, traits: number): readonly Span[] {
  const findInside = (inner: string): readonly Span[] => findInText(inner, rules, depth);
  let spans = traits & ESCAPE && ESCAPED_SIGN.test(text) ? findUnescaped(text, findInside) : NO_SPANS;
  if (traits & LONG_WORD) spans = join(spans, findInBase64(text, findInside));
  return traits & QUOTE
    ? join(
        spans,
        findInJson(text, rules.allowances.json, (document) => rules.maskJson(document, depth)),
      )
    : spans;
}

function join(spans: readonly Span[], more: readonly Span[]): readonly Span[] {
  return more.length === 0 ? spans : spans.concat(more);
}
