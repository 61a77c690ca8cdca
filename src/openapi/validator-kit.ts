/** The `z` of generated validators: the few zod functions that they use, and JSON Schema's rules that zod lacks. */
import * as z from 'zod';
import { isObject, type JsonObject } from '../common/json.js';
import { lazy } from '../common/lazy.js';
import * as rules from './validator-rules.js';
import { referTo } from './validator-walk.js';

// Named one by one, so that the bundle holds no more of zod than this.
const builders = {
  boolean: z.boolean,
  enum: z.enum,
  literal: z.literal,
  never: z.never,
  null: z.null,
  number: z.number,
  object: z.looseObject,
  string: z.string,
  unknown: z.unknown,
  // zod's own lists and unions describe every fault of every item in every branch.
  array: (item: z.ZodType): z.ZodArray => z.array(z.unknown()).check(rules.tuple([], item)),
  union: (branches: readonly z.ZodType[]): z.ZodType => z.unknown().check(rules.anyOf(branches)),
  xor: (branches: readonly z.ZodType[]): z.ZodType => z.unknown().check(rules.oneOf(branches)),
  /** Any object, handed to its checks as it is: zod's own objects are copies that lack a `__proto__` key. */
  record: (): z.ZodType<JsonObject> => z.custom<JsonObject>().check(expectObject),
  ...rules,
};

export type ValidatorKit = typeof builders & { ref(name: string): z.ZodType };

export function createKit(definitions: Readonly<Record<string, (kit: ValidatorKit) => z.ZodType>>): ValidatorKit {
  const references = new Map<string, z.ZodType>();
  const kit: ValidatorKit = {
    ...builders,
    ref(name) {
      const build = definitions[name];
      if (!build) throw new Error(`The validators lack the definition ${name}. Regenerate them.`);
      const reference =
        references.get(name) ??
        referTo(
          z.unknown(),
          lazy(() => build(kit)),
        );
      references.set(name, reference);
      return reference;
    },
  };
  return kit;
}

function expectObject({ value, issues }: z.core.ParsePayload): void {
  if (!isObject(value)) issues.push({ code: 'invalid_type', expected: 'object', input: value });
}
