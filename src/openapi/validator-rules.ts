/** JSON Schema's rules that zod lacks or reads otherwise. Each is a check, to be passed to a schema's `check`. */
import { fullFormats } from 'ajv-formats/dist/formats.js';
import type { core, ZodType } from 'zod';
import { canonicalJson } from '../common/fingerprint.js';
import { isObject, type JsonObject } from '../common/json.js';
import { createMatcher } from './safe-pattern.js';
import { delegate, hasSeenEnough, listIssues, passes, report, walking, wantsIssues } from './validator-walk.js';

type Check<Value = unknown> = core.CheckFn<Value>;

export type Format = 'date' | 'date-time' | 'email' | 'uri' | 'uuid' | 'ipv4' | 'ipv6';

/** Unlike zod's own, this admits integers past 2^53. */
export function integer(): Check<number> {
  return rule(Number.isInteger, 'expected a whole number');
}

export function pattern(source: string, flags: string): Check<string> {
  return rule(createMatcher(new RegExp(source, flags)), `expected text that matches ${source}`);
}

/** A date-time may lack its zone, as it does in the examples of many specs. */
export function format(name: Format): Check<string> {
  const known = fullFormats[name === 'date-time' ? 'iso-date-time' : name];
  const test = typeof known === 'object' && 'validate' in known ? known.validate : known;
  const fits = (text: string): boolean =>
    test instanceof RegExp ? test.test(text) : typeof test === 'function' && Reflect.apply(test, undefined, [text]);
  return rule(fits, `expected the format ${name}`);
}

/** `choices` are JSON texts. */
export function among(choices: readonly string[]): Check {
  const allowed = new Set(choices.map((choice) => canonicalJson(JSON.parse(choice))));
  return rule((value) => allowed.has(canonicalJson(value)), `expected one of ${choices.join(', ')}`);
}

export function unique(): Check<unknown[]> {
  return rule(
    (items) => new Set(items.map((item) => canonicalJson(item))).size === items.length,
    'expected no item twice',
  );
}

export function tuple(first: readonly ZodType[], others: ZodType): Check<unknown[]> {
  return walking((payload) => {
    for (const [index, item] of payload.value.entries()) {
      if (hasSeenEnough(payload)) return;
      delegate(payload, first[index] ?? others, item, index);
    }
  });
}

export function contains(wanted: ZodType, least: number, most = Number.POSITIVE_INFINITY): Check<unknown[]> {
  const count = (items: unknown[]): number => items.filter((item) => passes(wanted, item)).length;
  const message = `expected ${range(least, most)} items of the wanted kind`;
  return walking(rule((items) => isWithin(count(items), least, most), message));
}

export interface Members {
  readonly named?: readonly (readonly [name: string, validator: ZodType])[];
  readonly patterned?: readonly (readonly [names: ZodType, validator: ZodType])[];
  readonly others?: ZodType;
  readonly names?: ZodType;
  readonly required?: readonly string[];
}

/** Reads own properties only, where zod would find `constructor` in every object and skip `__proto__`. */
export function members({ named = [], patterned = [], others, names, required = [] }: Members): Check<JsonObject> {
  const byName = new Map(named);
  return walking((payload) => {
    for (const name of required.filter((key) => !Object.hasOwn(payload.value, key))) {
      payload.issues.push({ code: 'custom', message: 'is required', input: undefined, path: [name] });
    }
    for (const key of Object.keys(payload.value)) {
      if (hasSeenEnough(payload)) return;
      const matching = patterned.filter(([keys]) => passes(keys, key)).map(([, validator]) => validator);
      const own = byName.get(key) ?? (matching.length === 0 ? others : undefined);
      for (const validator of own ? [own, ...matching] : matching)
        delegate(payload, validator, payload.value[key], key);
      if (names && !passes(names, key)) fail(payload, `${JSON.stringify(key)} is not an allowed name`);
    }
  });
}

export function size(least: number, most = Number.POSITIVE_INFINITY): Check<JsonObject> {
  return rule((value) => isWithin(Object.keys(value).length, least, most), `expected ${range(least, most)} properties`);
}

export function all(validators: readonly ZodType[]): Check {
  return walking((payload) => {
    for (const validator of validators) if (!hasSeenEnough(payload)) delegate(payload, validator, payload.value);
  });
}

export function anyOf(branches: readonly ZodType[]): Check {
  return walking((payload) => {
    if (!branches.some((branch) => passes(branch, payload.value))) reportNoBranch(payload, branches);
  });
}

export function oneOf(branches: readonly ZodType[]): Check {
  return walking((payload) => {
    const { length } = branches.filter((branch) => passes(branch, payload.value));
    if (length === 0) reportNoBranch(payload, branches);
    else if (length > 1) fail(payload, `fits ${length} of its alternatives, and must fit exactly one`);
  });
}

export function not(forbidden: ZodType): Check {
  return walking(rule((value) => !passes(forbidden, value), 'this value is excluded'));
}

export function when(condition: ZodType, met: ZodType, unmet: ZodType): Check {
  return walking((payload) => delegate(payload, passes(condition, payload.value) ? met : unmet, payload.value));
}

/** In a merge patch, null removes a field of any type (RFC 7396), so the rest is judged without it. */
export function mergePatch(validator: ZodType): Check {
  return walking((payload) => delegate(payload, validator, withoutNulls(payload.value)));
}

function withoutNulls(value: unknown): unknown {
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => (item === null ? [] : [[key, withoutNulls(item)]])),
  );
}

/** Where one branch alone is of the value's kind, its faults are the value's. */
function reportNoBranch(payload: core.ParsePayload, branches: readonly ZodType[]): void {
  if (!wantsIssues()) {
    report(payload);
    return;
  }
  const errors = branches.map((branch) => [...listIssues(branch, payload.value)]);
  const [nearest, another] = errors.filter((issues) => !issues.some(isOtherKind));
  report(
    payload,
    nearest && !another ? nearest : [{ code: 'invalid_union', errors, message: 'is not valid', path: [] }],
  );
}

function isOtherKind({ code, path }: core.$ZodIssue): boolean {
  return path.length === 0 && (code === 'invalid_type' || code === 'invalid_value' || code === 'invalid_union');
}

function rule<Value>(holds: (value: Value) => boolean, message: string): Check<Value> {
  return (payload) => {
    if (!holds(payload.value)) fail(payload, message);
  };
}

function fail(payload: core.ParsePayload, message: string): void {
  payload.issues.push({ code: 'custom', message, input: payload.value, continue: true });
}

function isWithin(count: number, least: number, most: number): boolean {
  return count >= least && count <= most;
}

function range(least: number, most: number): string {
  return Number.isFinite(most) ? `${least} to ${most}` : `at least ${least}`;
}
