/** Models send numbers as strings and null for "unset". Such slips are mended where nothing is lost. */
import type { core, ZodType } from 'zod';
import { parseJson } from '../common/exact-json.js';
import { isObject, type JsonObject } from '../common/json.js';

export type Issue = core.$ZodIssue;
type Judgement = { readonly value: unknown; readonly issues?: readonly Issue[] };

/** The keys whose values were converted already, by their parent. */
type Converted = Map<object, Set<PropertyKey>>;

/** Each round mends one level, since a string may hold JSON that holds more strings. */
const MOST_ROUNDS = 6;
const EXACT_DIGITS = 15;

/** Stands for "not given" wherever the schema refuses it. */
export function isPlaceholder(value: unknown): boolean {
  return value === null || value === '';
}

/** The value as it should be sent, or what is wrong with it. The validator's issues say where to mend. */
export function validateAndRepair(given: unknown, validator: ZodType): Judgement {
  let issues = validator.safeParse(given).error?.issues;
  if (!issues) return { value: given };
  const root: JsonObject = { value: structuredClone(given) };
  const converted: Converted = new Map();
  for (let round = 0; issues && round < MOST_ROUNDS; round++) {
    if (!issues.map((issue) => mend(root, issue, converted)).includes(true)) break;
    issues = validator.safeParse(withNearestNumbers(root.value)).error?.issues;
  }
  return { value: root.value, issues };
}

function mend(root: JsonObject, issue: Issue, converted: Converted): boolean {
  let [parent, key]: [unknown, PropertyKey] = [root, 'value'];
  for (const step of issue.path) [parent, key] = [getChild(parent, key), step];
  if (typeof parent !== 'object' || parent === null) return false;
  const value = getChild(parent, key);
  if (isPlaceholder(value)) return parent !== root && isObject(parent) && Reflect.deleteProperty(parent, key);

  if (issue.code === 'invalid_union' && typeof value === 'object') return mendNearestBranch(root, issue, converted);
  const keys = converted.get(parent) ?? new Set();
  const replacement = keys.has(key) ? undefined : convert(value, issue);
  if (replacement === undefined) return false;
  converted.set(parent, keys.add(key));
  return Reflect.set(parent, key, replacement);
}

/** Where only one branch of a union has the value's type, such as a nullable object, its issues are the ones to mend. */
function mendNearestBranch(root: JsonObject, union: core.$ZodIssueInvalidUnion, converted: Converted): boolean {
  const [branch, another] = union.errors.filter((issues) => issues.every(({ path }) => path.length > 0));
  if (!branch || another) return false;
  return branch
    .map((issue) => mend(root, { ...issue, path: [...union.path, ...issue.path] }, converted))
    .includes(true);
}

function getChild(parent: unknown, key: PropertyKey): unknown {
  return typeof parent === 'object' && parent !== null && Object.hasOwn(parent, key)
    ? Reflect.get(parent, key)
    : undefined;
}

function convert(value: unknown, issue: Issue): unknown {
  if (issue.code === 'invalid_type' && issue.expected === 'string') {
    return Number.isSafeInteger(value) ? String(value) : undefined;
  }
  // With a comma, it might stand for one item or for several.
  if (issue.code === 'invalid_type' && issue.expected === 'array' && isOneItem(value)) return [value];
  const isWrongKind = issue.code === 'invalid_type' || issue.code === 'invalid_union' || issue.code === 'invalid_value';
  return isWrongKind && typeof value === 'string' ? parseText(value.trim()) : undefined;
}

function isOneItem(value: unknown): boolean {
  return typeof value === 'number' || (typeof value === 'string' && !/,|^\s*(\[|null\s*$)/.test(value));
}

function parseText(text: string): unknown {
  if (/^-?[1-9]\d{0,400}$/.test(text)) return Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text);
  try {
    const value = parseJson(text);
    if (typeof value === 'number') return isExact(value, text) ? value : undefined;
    return typeof value === 'string' ? undefined : value;
  } catch {
    return undefined;
  }
}

function isExact(value: number, text: string): boolean {
  return String(value) === text || (!/e/i.test(text) && text.replace(/\D/g, '').length <= EXACT_DIGITS);
}

/** Validators know no bigint, so they judge the nearest number, while the exact one is sent. */
function withNearestNumbers(value: unknown): unknown {
  if (typeof value === 'bigint') return Number(value);
  if (Array.isArray(value)) return value.map(withNearestNumbers);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withNearestNumbers(item)]));
}
