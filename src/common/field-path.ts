import { isObject } from './json.js';

/** The keys that a type declares, without the index signature that keeps it open to unknown fields. */
export type DeclaredKey<T> = keyof { [Key in keyof T as string extends Key ? never : Key]: never } & keyof T & string;

type Below<T, Depth extends unknown[]> = Depth['length'] extends 7
  ? never
  : T extends readonly (infer Item)[]
    ? '[]' | `[]${Below<Item, [...Depth, 0]>}`
    : T extends object
      ? { [Key in DeclaredKey<T>]: `.${Key}` | `.${Key}${Below<T[Key], [...Depth, 0]>}` }[DeclaredKey<T>]
      : never;

type WithoutLeadingDot<Path> = Path extends `.${infer Rest}` ? Rest : Path;

/** Every place in `T`, written like `jobs[].title`. `[]` stands for each item of an array. */
export type FieldPath<T> = unknown extends T ? string : WithoutLeadingDot<Below<T, []>> & string;

export const EACH_ITEM = '[]';
/** Each value of a dictionary. */
export const ANY_KEY = '*';
/** Any number of steps, or none. */
export const ANY_DEPTH = '**';

/** `jobs[].title` gives `jobs`, `[]`, `title`. */
export function splitFieldPath(path: string): string[] {
  return path.match(/\[\]|[^.[\]]+/g) ?? [];
}

/** All that `steps` reach in `value`. */
export function valuesAt(value: unknown, [step, ...rest]: readonly string[]): unknown[] {
  if (step === undefined) return [value];
  if (step === EACH_ITEM) return Array.isArray(value) ? value.flatMap((item) => valuesAt(item, rest)) : [];
  return isObject(value) && Object.hasOwn(value, step) ? valuesAt(value[step], rest) : [];
}
