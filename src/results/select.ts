/** Narrows a result to the fields that were asked for, or its rows to their summary. */
import { EACH_ITEM, splitFieldPath } from '../common/field-path.js';
import { isObject, type JsonObject } from '../common/json.js';
import { memoized } from '../common/lazy.js';
import { clip, cutAt } from '../common/text.js';
import { CUT } from '../privacy/mask.js';
import type { ResultLayout } from './layout.js';
import { ALL_FIELDS, type View } from './view.js';

interface Selection {
  readonly value: JsonObject;
  readonly notices: readonly string[];
}

/** The chosen fields as a tree. An array is passed through, so `a.b` and `a[].b` mean the same. */
interface Choice {
  isWhole?: boolean;
  readonly below: Map<string, Choice>;
}

const LONGEST_SUMMARY_TEXT = 300;
const LONGEST_NAME_LIST = 600;
const buildSummaryChoice = memoized((summary: readonly string[]): Choice => buildChoice(summary.map(splitKeys)));

export function select(data: JsonObject, list: ResultLayout['list'], { fields, names }: View): Selection {
  if (fields?.includes(ALL_FIELDS)) return { value: data, notices: [] };
  const rows = list && data[list.at];
  if (!list || !Array.isArray(rows)) {
    if (!fields) return { value: data, notices: [] };
    return { value: pickMembers(data, buildChoice(fields.map(splitKeys))), notices: misses(fields, [data], splitKeys) };
  }
  if (fields) {
    // A model may well write `jobs[].title` for a row's `title`.
    const inRow = (path: string): string[] => {
      const keys = splitKeys(path);
      return keys.length > 1 && keys[0] === list.at && !has(rows, keys) ? keys.slice(1) : keys;
    };
    const value = { ...data, [list.at]: pick(rows, buildChoice(fields.map(inRow))) };
    return { value, notices: misses(fields, rows, inRow) };
  }
  if (!list.summary || !names || rows.length === 0) return { value: data, notices: [] };
  return {
    value: { ...data, [list.at]: pick(rows, buildSummaryChoice(list.summary), shortened) },
    notices: [`Rows are summaries. For more, name the fields in "${names.fields}", or give ["${ALL_FIELDS}"].`],
  };
}

function splitKeys(path: string): string[] {
  return splitFieldPath(path).filter((step) => step !== EACH_ITEM);
}

function buildChoice(paths: readonly (readonly string[])[]): Choice {
  const root: Choice = { below: new Map() };
  for (const keys of paths) {
    let choice = root;
    for (const key of keys) {
      const next = choice.below.get(key) ?? { below: new Map() };
      choice.below.set(key, next);
      choice = next;
    }
    choice.isWhole = true;
  }
  return root;
}

type Finish = (value: unknown) => unknown;

function pick(value: unknown, choice: Choice, finish?: Finish): unknown {
  if (choice.isWhole) return finish ? finish(value) : value;
  if (Array.isArray(value)) return value.map((item) => pick(item, choice, finish));
  return isObject(value) ? pickMembers(value, choice, finish) : value;
}

function pickMembers(object: JsonObject, { below }: Choice, finish?: Finish): JsonObject {
  const members: [string, unknown][] = [];
  for (const [key, choice] of below) {
    if (Object.hasOwn(object, key)) members.push([key, pick(object[key], choice, finish)]);
  }
  return Object.fromEntries(members);
}

/** A link that is cut is of no use at all. */
function shortened(value: unknown): unknown {
  const isLong = typeof value === 'string' && value.length > LONGEST_SUMMARY_TEXT && !/^https?:\/\/\S*$/.test(value);
  return isLong ? cutAt(value, LONGEST_SUMMARY_TEXT) + CUT : value;
}

/** Without this, a misspelt field would read as a field that is unset. */
function misses(fields: readonly string[], rows: readonly unknown[], keysIn: (path: string) => string[]): string[] {
  const [first] = rows;
  const missing = fields.filter((path) => !has(rows, keysIn(path)));
  if (missing.length === 0 || !isObject(first)) return [];
  const listed = (names: readonly string[]): string => clip(JSON.stringify(names), LONGEST_NAME_LIST);
  return [`Nothing has the fields ${listed(missing)}. The upstream's are ${listed(Object.keys(first))}.`];
}

function has(value: unknown, keys: readonly string[], depth = 0): boolean {
  const key = keys[depth];
  if (key === undefined) return true;
  if (Array.isArray(value)) return value.some((item) => has(item, keys, depth));
  return isObject(value) && Object.hasOwn(value, key) && has(value[key], keys, depth + 1);
}
