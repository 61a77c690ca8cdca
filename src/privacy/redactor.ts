/** Takes secrets, private fields and invisible characters out of whatever the model will read. */
import { derived, memoized } from '../common/lazy.js';
import type { Masked } from './embedded.js';
import { findSubject, type Source } from './evidence.js';
import { buildMarkTree, compileFieldList, FieldList } from './field-rules.js';
import { withoutInternals } from './internals.js';
import { stripInvisible } from './invisible.js';
import { KnownValues } from './known-values.js';
import type { FieldMarks } from './marks.js';
import { CUT, holdsMask, INVISIBLE, MASK } from './mask.js';
import { untrustedNotices } from './untrusted.js';
import { type Rules, Walk } from './walk.js';

export { holdsMask, type Masked, type Source, untrustedNotices };

export interface Redactor {
  /** A redactor that also knows these private values, and masks the text in fields of these names. */
  with(values: readonly string[], privateFields?: readonly string[]): Redactor;
  /** A redactor that also knows what `value` holds in the fields that `redact` lists, for text that repeats it. */
  withListed(value: unknown): Redactor;
  /** A redactor for the results of one operation. */
  from(source: Source): Redactor;
  /**
   * JSON data as the model may see it, and what to tell the model of it. The same value always gives the same result,
   * and is not changed. `onMask` hears of each value that was masked.
   */
  data(value: unknown, marks?: FieldMarks, onMask?: (masked: Masked) => void): Redacted;
  /** Like `data`, for megabytes: other calls are served meanwhile. */
  dataInSlices(value: unknown, marks?: FieldMarks): Promise<Redacted>;
  /** An error's text, without secrets, stack traces and internal addresses. */
  message(text: string): string;
}

interface Redacted {
  readonly value: unknown;
  readonly notices: readonly string[];
}

interface RedactorOptions {
  /** The operator's credentials, which are masked wherever they appear, whatever `reveal` says. A function gives those that change: the same array until they do. */
  readonly secrets?: readonly string[] | (() => readonly string[]);
  /** More fields to mask. */
  readonly redact?: readonly string[];
  /** Fields to show although they are marked private or look secret. */
  readonly reveal?: readonly string[];
}

/** In data, a shorter value cannot be told from the ids and counts that the agent needs. */
const SHORTEST_IN_DATA = 4;
/** Each value costs a search of every text. */
const MOST_ECHOES = 32;
const KEEP_IN_PLACE = 'When you write this back, leave its field or line unchanged, and the original is kept.';
const DECODED = 'Base64 is shown as text after a prefix. Send such text with its prefix, and it is encoded again.';
const UNSEARCHED = 'Some text was too costly to search for secrets, and is masked whole. Ask for less to see it.';
const NO_MARKS: FieldMarks = {};

export function createRedactor({ secrets = [], redact, reveal }: RedactorOptions = {}): Redactor {
  const getSecrets = typeof secrets === 'function' ? secrets : () => secrets;
  // An upstream echoes the key of `Token KEY` without its scheme.
  const credentials = derived(getSecrets, (all) =>
    all.flatMap((secret) => [secret, ...(/^[\w-]+ +(\S{4,})$/.exec(secret)?.slice(1) ?? [])]),
  );
  return buildRedactor(credentials, [], {
    redact: compileFieldList('redact', redact),
    reveal: compileFieldList('reveal', reveal),
  });
}

function buildRedactor(
  credentials: () => readonly string[],
  values: readonly string[],
  rules: Omit<Rules, 'known'>,
): Redactor {
  const isLong = ({ length }: string): boolean => length >= SHORTEST_IN_DATA;
  const inData = derived(credentials, (current) => ({
    ...rules,
    known: new KnownValues(current.filter(isLong), values.filter(isLong)),
  }));
  const inMessages = derived(credentials, (current) => ({ ...rules, known: new KnownValues(current, values) }));
  const getMarkTree = memoized((marks: FieldMarks) => ({ tree: buildMarkTree(marks, rules.source) }));

  /** A secret that one field gives away by its name may stand in another too, such as in a link or a reference. */
  function walkForEchoes({ echoes }: Walk, onMask?: (masked: Masked) => void): Walk | undefined {
    if (echoes.size === 0 || echoes.size > MOST_ECHOES) return undefined;
    return new Walk({ ...inData(), echoes: new KnownValues([], [...echoes]) }, onMask);
  }

  return {
    with: (more, fields) =>
      buildRedactor(
        credentials,
        [...values, ...more],
        fields ? { ...rules, privateText: new FieldList(fields) } : rules,
      ),
    from: (source) => buildRedactor(credentials, values, { ...rules, source, subject: findSubject(source) }),
    withListed(value) {
      if (!rules.redact) return this;
      const listed = [...new Set(rules.redact.collect(value))].filter((text) => !holdsMask(text)).slice(0, MOST_ECHOES);
      return listed.length > 0 ? this.with(listed) : this;
    },
    data(value, marks, onMask) {
      const tree = getMarkTree(marks ?? NO_MARKS).tree;
      const masks: Masked[] = [];
      const first = new Walk(inData(), onMask && ((masked) => masks.push(masked)));
      const shown = first.run(value, tree);
      const second = walkForEchoes(first, onMask);
      if (second) return summarize(second, second.run(value, tree), marks);
      for (const masked of masks) onMask?.(masked);
      return summarize(first, shown, marks);
    },
    async dataInSlices(value, marks) {
      const tree = getMarkTree(marks ?? NO_MARKS).tree;
      const first = new Walk(inData());
      const shown = await first.runInSlices(value, tree);
      const second = walkForEchoes(first);
      return summarize(second ?? first, second ? await second.runInSlices(value, tree) : shown, marks);
    },
    message: (text) => withoutInternals(stripInvisible(String(new Walk(inMessages()).run(text)))),
  };
}

function summarize(walk: Walk, shown: unknown, marks: FieldMarks | undefined): Redacted {
  const notices = untrustedNotices(shown, marks);
  if (walk.masked) notices.push(`${MASK} stands for a private value. ${KEEP_IN_PLACE}`);
  if (walk.allowances.hasRunOut) notices.push(UNSEARCHED);
  if (walk.hid) notices.push(`${INVISIBLE} stands for invisible characters. ${KEEP_IN_PLACE}`);
  if (walk.decoded) notices.push(DECODED);
  if (walk.stripped) notices.push('Invisible characters were removed.');
  if (walk.tooDeep) notices.push(`${CUT} stands for data that is nested too deeply to show.`);
  return { value: shown, notices };
}
