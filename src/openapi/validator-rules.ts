/** JSON Schema's rules that zod lacks or reads otherwise. Each is a check, to be passed to a schema's `check`. */
import { fullFormats } from 'ajv-formats/dist/formats.js';
import type { core, ZodType } from 'zod';
import { isObject, type JsonObject } from '../common/json.js';
import { createMatcher } from './safe-pattern.js';

type Check<Value = unknown> = (payload: core.ParsePayload<Value>) => void;

export type Format = 'date' | 'date-time' | 'email' | 'uri' | 'uuid' | 'ipv4' | 'ipv6';

/** Unlike zod's own, this admits integers past 2^53. */
export function integer(): Check<number> {
  return rule(Number.isInteger, 'expected a whole number');
}

export function pattern(source: string, flags: string): Check<string> {
  return rule(createMatcher(new RegExp(source, flags)), `expected text that matches ${source}`);
}

export function format(name: Format): Check<string> {
  const known = fullFormats[name];
  const test = typeof known === 'object' && 'validate' in known ? known.validate : known;
  const passes = (text: string): boolean =>
    test instanceof RegExp ? test.test(text) : typeof test === 'function' && Reflect.apply(test, undefined, [text]);
  return rule(passes, `expected the format ${name}`);
}

/** `choices` are JSON texts. */
export function among(choices: readonly string[]): Check {
  const allowed = new Set(choices.map((choice) => canonical(JSON.parse(choice))));
  return rule((value) => allowed.has(canonical(value)), `expected one of ${choices.join(', ')}`);
}

export function unique(): Check<unknown[]> {
  return rule((items) => new Set(items.map(canonical)).size === items.length, 'expected no item twice');
}

export function tuple(first: readonly ZodType[], others: ZodType): Check<unknown[]> {
  return (payload) => {
    for (const [index, item] of payload.value.entries()) delegate(payload, first[index] ?? others, item, index);
  };
}

export function contains(wanted: ZodType, least: number, most = Number.POSITIVE_INFINITY): Check<unknown[]> {
  const count = (items: unknown[]): number => items.filter((item) => wanted.safeParse(item).success).length;
  return rule(
    (items) => isWithin(count(items), least, most),
    `expected ${range(least, most)} items of the wanted kind`,
  );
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
  return (payload) => {
    for (const name of required.filter((key) => !Object.hasOwn(payload.value, key))) {
      payload.issues.push({ code: 'custom', message: 'is required', input: undefined, path: [name] });
    }
    for (const [key, value] of Object.entries(payload.value)) {
      const matching = [
        ...named.filter(([name]) => name === key),
        ...patterned.filter(([keys]) => keys.safeParse(key).success),
      ];
      for (const [, validator] of matching) delegate(payload, validator, value, key);
      if (others && matching.length === 0) delegate(payload, others, value, key);
      if (names && !names.safeParse(key).success) fail(payload, `${JSON.stringify(key)} is not an allowed name`);
    }
  };
}

export function size(least: number, most = Number.POSITIVE_INFINITY): Check<JsonObject> {
  return rule((value) => isWithin(Object.keys(value).length, least, most), `expected ${range(least, most)} properties`);
}

export function all(validators: readonly ZodType[]): Check {
  return (payload) => {
    for (const validator of validators) delegate(payload, validator, payload.value);
  };
}

export function not(forbidden: ZodType): Check {
  return rule((value) => !forbidden.safeParse(value).success, 'this value is excluded');
}

export function when(condition: ZodType, met: ZodType, unmet: ZodType): Check {
  return (payload) => delegate(payload, condition.safeParse(payload.value).success ? met : unmet, payload.value);
}

function rule<Value>(passes: (value: Value) => boolean, message: string): Check<Value> {
  return (payload) => {
    if (!passes(payload.value)) fail(payload, message);
  };
}

function fail(payload: core.ParsePayload, message: string): void {
  payload.issues.push({ code: 'custom', message, input: payload.value, continue: true });
}

/** Passes on another validator's issues as they are, since repair reads their codes and paths. */
function delegate(payload: core.ParsePayload, validator: ZodType, value: unknown, ...path: PropertyKey[]): void {
  for (const issue of validator.safeParse(value).error?.issues ?? []) {
    payload.issues.push({ ...issue, input: undefined, path: [...path, ...issue.path] });
  }
}

/** The same text for equal JSON values, whatever the order of their keys. */
function canonical(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) => {
    if (typeof part === 'bigint') return Number(part);
    return isObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part;
  });
}

function isWithin(count: number, least: number, most: number): boolean {
  return count >= least && count <= most;
}

function range(least: number, most: number): string {
  return Number.isFinite(most) ? `${least} to ${most}` : `at least ${least}`;
}
