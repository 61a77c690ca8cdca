/** The two arguments with which a model chooses what it sees of a read's result. They are never sent upstream. */
import type { JsonObject } from '../common/json.js';

export interface View {
  readonly fields?: readonly string[];
  readonly part?: string;
  /** What the tool calls the two. Absent when it does not take them. */
  readonly names?: { readonly fields: string; readonly part: string };
}

export const ALL_FIELDS = '*';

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
