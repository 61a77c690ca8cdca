/** Characters that show a person one text and a model another, or that drive a terminal. */
import { matchSpans, NO_SPANS, type Span } from './spans.js';

const CONTROL = String.raw`\0-\x08\x0B-\x1F\x7F-\x9F`;
/** Zero-width space, bidi overrides and isolates, invisible operators, the BOM and annotation marks. */
const FORMATTING = String.raw`\u200B\u202A-\u202E\u2060-\u206F\uFEFF\uFFF9-\uFFFB`;
/** ZWNJ, ZWJ, direction marks and variation selectors. Scripts and emoji need three in a row at most. */
const JOINER = String.raw`(?:[\u200C-\u200F]|[\uFE00-\uFE0F]|[\u{E0100}-\u{E01EF}])`;
/** The only emoji that are spelt with tag characters: the flags of England, Scotland and Wales. */
const FLAGS = ['gbeng', 'gbsct', 'gbwls'].map((region) =>
  String.fromCodePoint(0x1f3f4, ...[...region].map((letter) => 0xe0000 + letter.charCodeAt(0)), 0xe007f),
);

/** A command with a text in it, which a terminal does not print. */
const TERMINAL_STRING = String.raw`\x1B[\]PX^_][^\x07\x1B]{0,2048}(?:\x07|\x1B\\)`;

/** Most text holds none of these code units, and one scan for them is all that it costs. */
const SUSPECT = new RegExp(String.raw`[${CONTROL}${FORMATTING}\u200C-\u200F\uFE00-\uFE0F\uDB40]`);
const UNSEEN = new RegExp(
  [
    String.raw`(${FLAGS.join('|')}|\r\n)`,
    String.raw`(?:\x1B\[|\x9B)[0-?]{0,64}[ -/]{0,4}[@-~]`,
    TERMINAL_STRING,
    String.raw`[${CONTROL}${FORMATTING}\u{E0000}-\u{E007F}]`,
  ].join('|'),
  'gu',
);
const SURPLUS_JOINERS = new RegExp(`${JOINER}(?<=${JOINER}{4})`, 'gu');

/** What can spell or reorder a message unseen. Controls, colours and a few zero-width characters are ordinary data. */
const CARRIER = new RegExp(
  [
    ...FLAGS,
    TERMINAL_STRING,
    String.raw`[\u202D\u202E\u{E0000}-\u{E007F}]+`,
    String.raw`(?:${JOINER}|[\u200B\u2060-\u2065\u206A-\u206F\uFEFF]){4,1024}`,
  ].join('|'),
  'gu',
);

/** For data, which must stay exact: only the carriers of hidden instructions. */
export function findCarriers(text: string): readonly Span[] {
  if (!SUSPECT.test(text)) return NO_SPANS;
  return matchSpans(text, CARRIER, (found) => !FLAGS.includes(found)).map((span) => ({ ...span, isInvisible: true }));
}

/** For a terminal, and for strangers' text: all that cannot be seen. */
export function stripInvisible(text: string): string {
  return SUSPECT.test(text) ? text.replace(UNSEEN, '$1').replace(SURPLUS_JOINERS, '') : text;
}

/** Text that cannot pass for a further line of a prompt, a table or a log. */
export function oneLine(text: string): string {
  return stripInvisible(text).replace(/\s+/g, ' ').trim();
}
