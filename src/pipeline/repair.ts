/** Models send numbers as strings and null for "unset". Such slips are mended where nothing is lost. */
import type { core, ZodType } from 'zod';
import { parseExactJson } from '../common/exact-json.js';
import { ExactNumber, isObject, type JsonObject } from '../common/json.js';
import { mapValues } from '../common/records.js';

export type Issue = core.$ZodIssue;
type Judgement = { readonly value: unknown; readonly issues?: readonly Issue[] };

interface Mending {
  /** Holds the value under `value`, so that it can be replaced like any part of it. */
  readonly root: JsonObject;
  /** The keys whose values were converted already, by their parent. */
  readonly converted: Map<object, Set<PropertyKey>>;
  isAbsent(value: unknown): boolean;
}

/** Each round mends one level, since a string may hold JSON that holds more strings. */
const MOST_ROUNDS = 6;

/** Stands for "not given" wherever the schema refuses it. */
export function isPlaceholder(value: unknown): boolean {
  return value === null || value === '';
}

/** In a body, null may be meant to clear a value, so it never stands for "not given". */
export function isBodyPlaceholder(value: unknown): boolean {
  return value === '';
}

/** The value as it should be sent, or what is wrong with it. The validator's issues say where to mend. */
export function validateAndRepair(given: unknown, validator: ZodType, isAbsent = isPlaceholder): Judgement {
  const isPlain = !holdsExactNumber(given);
  let issues = validator.safeParse(isPlain ? given : withNearestNumbers(given)).error?.issues;
  if (!issues && isPlain) return { value: given };
  const root: JsonObject = { value: mapExactNumbers(given, toBigintIfWhole) };
  const mending: Mending = { root, converted: new Map(), isAbsent };
  for (let round = 0; issues && round < MOST_ROUNDS; round++) {
    if (!issues.map((issue) => mend(issue, mending)).includes(true)) break;
    issues = validator.safeParse(withNearestNumbers(root.value)).error?.issues;
  }
  return { value: root.value, issues };
}

function mend(issue: Issue, mending: Mending): boolean {
  const { root, converted, isAbsent } = mending;
  const path = ['value', ...issue.path];
  const [parent, key = ''] = [getAt(root, path.slice(0, -1)), path.at(-1)];
  if (typeof parent !== 'object' || parent === null) return false;
  const value = getChild(parent, key);
  if (isAbsent(value)) return parent !== root && isObject(parent) && Reflect.deleteProperty(parent, key);

  if (issue.code === 'invalid_union' && typeof value === 'object') return mendNearestBranch(issue, mending);
  const keys = converted.get(parent) ?? new Set();
  const replacement = keys.has(key) ? undefined : convert(value, issue);
  if (replacement === undefined) return false;
  converted.set(parent, keys.add(key));
  return Reflect.set(parent, key, replacement);
}

/** Where only one branch of a union has the value's type, such as a nullable object, its issues are the ones to mend. */
function mendNearestBranch(union: core.$ZodIssueInvalidUnion, mending: Mending): boolean {
  const [branch, another] = union.errors.filter((issues) => issues.every(({ path }) => path.length > 0));
  if (!branch || another) return false;
  return branch.map((issue) => mend({ ...issue, path: [...union.path, ...issue.path] }, mending)).includes(true);
}

export function getAt(value: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce(getChild, value);
}

function getChild(parent: unknown, key: PropertyKey): unknown {
  return typeof parent === 'object' && parent !== null && Object.hasOwn(parent, key)
    ? Reflect.get(parent, key)
    : undefined;
}

function convert(value: unknown, issue: Issue): unknown {
  if (issue.code === 'invalid_type' && issue.expected === 'string') {
    return Number.isSafeInteger(value) || isExactNumber(value) ? String(value) : undefined;
  }
  // With a comma, it might stand for one item or for several.
  if (issue.code === 'invalid_type' && issue.expected === 'array' && isOneItem(value)) return [value];
  // Base64 may be one of the forms, and is never JSON.
  if (issue.code === 'invalid_format' && issue.format === 'base64' && /^\s*[[{]/.test(String(value)))
    return parseText(String(value));
  const isWrongKind = issue.code === 'invalid_type' || issue.code === 'invalid_union' || issue.code === 'invalid_value';
  return isWrongKind && typeof value === 'string' ? parseText(value.trim()) : undefined;
}

function isOneItem(value: unknown): boolean {
  return (
    typeof value === 'number' ||
    isExactNumber(value) ||
    (typeof value === 'string' && !/,|^\s*(\[|null\s*$)/.test(value))
  );
}

function parseText(text: string): unknown {
  try {
    const value = parseExactJson(text);
    return typeof value === 'string' ? undefined : mapExactNumbers(value, toBigintIfWhole);
  } catch {
    return undefined;
  }
}

function isExactNumber(value: unknown): value is bigint | ExactNumber {
  return typeof value === 'bigint' || value instanceof ExactNumber;
}

function holdsExactNumber(value: unknown): boolean {
  return (
    isExactNumber(value) || (typeof value === 'object' && value !== null && Object.values(value).some(holdsExactNumber))
  );
}

/** A copy of the whole value. */
function mapExactNumbers(value: unknown, change: (number: bigint | ExactNumber) => unknown): unknown {
  if (isExactNumber(value)) return change(value);
  if (Array.isArray(value)) return value.map((item) => mapExactNumbers(item, change));
  return isObject(value) ? mapValues(value, (item) => mapExactNumbers(item, change)) : value;
}

/** `BigInt` takes more than linear time, and no double is near a longer integer. */
function toBigintIfWhole(number: bigint | ExactNumber): unknown {
  return /^-?\d{1,400}$/.test(String(number)) ? BigInt(String(number)) : number;
}

/** Validators judge the nearest double, while the exact number is sent. */
function withNearestNumbers(value: unknown): unknown {
  return mapExactNumbers(value, (number) => Number(String(number)));
}
