/** Takes secrets, private fields and invisible characters out of whatever the model will read. */
import { lazy } from '../common/lazy.js';
import { buildMarkTree, compileFieldList } from './field-rules.js';
import { withoutInternals } from './internals.js';
import { stripInvisible } from './invisible.js';
import { KnownValues } from './known-values.js';
import type { FieldMarks } from './marks.js';
import { CUT, MASK } from './mask.js';
import { maskTokens } from './token-shapes.js';
import { untrustedNotices } from './untrusted.js';
import { type Rules, Walk } from './walk.js';

export { holdsMask } from './mask.js';
export { untrustedNotices };

export interface Redactor {
  /** A redactor that also knows these values, and masks the text in fields of these names. */
  with(values: readonly string[], privateFields?: readonly string[]): Redactor;
  /** JSON data as the model may see it, and what to tell the model of it. The given value is not changed. */
  data(value: unknown, marks?: FieldMarks): { readonly value: unknown; readonly notices: readonly string[] };
  /** An error's text, without secrets, stack traces and internal addresses. */
  message(text: string): string;
}

interface RedactorOptions {
  /** Masked wherever they appear, whatever `reveal` says. */
  readonly secrets?: readonly string[];
  /** More fields to mask. */
  readonly redact?: readonly string[];
  /** Fields to show although they are marked private or look secret. */
  readonly reveal?: readonly string[];
}

/** In data, a shorter value cannot be told from the ids and counts that the agent needs. */
const SHORTEST_IN_DATA = 4;

export function createRedactor({ secrets = [], redact, reveal }: RedactorOptions = {}): Redactor {
  return buildRedactor(secrets, { redact: compileFieldList(redact), reveal: compileFieldList(reveal) });
}

function buildRedactor(secrets: readonly string[], lists: Omit<Rules, 'known'>): Redactor {
  const dataRules = lazy(() => ({
    ...lists,
    known: new KnownValues(secrets.filter(({ length }) => length >= SHORTEST_IN_DATA)),
  }));
  const inMessages = lazy(() => new KnownValues(secrets));
  return {
    with: (values, fields) =>
      buildRedactor([...secrets, ...values], fields ? { ...lists, privateText: compileFieldList(fields) } : lists),
    data(value, marks) {
      const walk = new Walk(dataRules());
      const shown = walk.visit(value, marks && buildMarkTree(marks));
      const notices = untrustedNotices(shown, marks);
      if (walk.masked) notices.push(`${MASK} stands for a private value. Never send it back.`);
      if (walk.stripped) notices.push('Invisible characters were removed.');
      if (walk.tooDeep) notices.push(`${CUT} stands for data that is nested too deeply to show.`);
      return { value: shown, notices };
    },
    message: (text) => withoutInternals(maskTokens(inMessages().mask(stripInvisible(text)))),
  };
}
