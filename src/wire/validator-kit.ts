/** The `z` of generated validators: the few zod functions that they use, and JSON Schema's rules that zod lacks. */
import * as z from 'zod';
import { isObject, type JsonObject } from '../common/json.js';
import * as rules from './validator-rules.js';

// Named one by one, so that the bundle holds no more of zod than this.
const builders = {
  array: z.array,
  boolean: z.boolean,
  enum: z.enum,
  literal: z.literal,
  never: z.never,
  null: z.null,
  number: z.number,
  object: z.looseObject,
  string: z.string,
  union: z.union,
  unknown: z.unknown,
  xor: z.xor,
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
      const reference = references.get(name) ?? z.lazy(() => build(kit));
      references.set(name, reference);
      return reference;
    },
  };
  return kit;
}

function expectObject({ value, issues }: z.core.ParsePayload): void {
  if (!isObject(value)) issues.push({ code: 'invalid_type', expected: 'object', input: value });
}
