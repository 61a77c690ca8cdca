/** The two arguments with which a model chooses what it sees of a read's result. They are never sent upstream. */
import type { ZodType } from 'zod';
import type { JsonObject, JsonSchema } from '../common/json.js';
import type { ResultLayout } from './layout.js';

interface ViewArgument {
  readonly required: false;
  readonly schema: JsonSchema;
  loadValidator(): Promise<ZodType>;
}

export interface View {
  readonly fields?: readonly string[];
  readonly part?: string;
  /** What the tool calls the two. Absent when it does not take them. */
  readonly names?: { readonly fields: string; readonly part: string };
}

export const ALL_FIELDS = '*';

const fieldsArgument = (description: string): ViewArgument => ({
  required: false,
  schema: { type: 'array', items: { type: 'string' }, description },
  loadValidator: async () => (await import('./view-validators.js')).fields(),
});
const ROW_FIELDS = fieldsArgument(`Fields of each row, in place of the summary; ["${ALL_FIELDS}"] for all`);
const FIELDS = fieldsArgument('Show only these fields, as in a.b');
const PART: ViewArgument = {
  required: false,
  schema: { type: 'string', description: 'To read on, when a result names a part that it omitted' },
  loadValidator: async () => (await import('./view-validators.js')).part(),
};

export function viewArguments(
  layout: ResultLayout | undefined,
  takenNames: readonly string[],
): Record<string, ViewArgument> {
  const free = (name: string): string => (takenNames.includes(name) ? free(`result_${name}`) : name);
  return { [free('fields')]: layout?.list?.summary ? ROW_FIELDS : FIELDS, [free('part')]: PART };
}

/** Reads the validated values of what `viewArguments` gave. */
export function readView(given: JsonObject, offered: Readonly<JsonObject>): View {
  const [fieldsName, partName] = Object.keys(offered);
  if (fieldsName === undefined || partName === undefined) return {};
  const fields = given[fieldsName];
  const part = given[partName];
  // Models also write a list as one text with commas.
  const paths = Array.isArray(fields) ? fields.flatMap((path) => String(path).match(/[^,\s][^,]*/g) ?? []) : [];
  return {
    fields: paths.length > 0 ? paths.map((path) => path.trim()) : undefined,
    part: typeof part === 'string' && part !== '' ? part : undefined,
    names: { fields: fieldsName, part: partName },
  };
}
