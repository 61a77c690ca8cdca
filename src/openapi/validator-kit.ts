/** The `z` of generated validators: the few zod functions that they use, and JSON Schema's rules that zod lacks. */
import * as z from 'zod';
import { isObject, type JsonObject } from '../common/json.js';
import { lazy } from '../common/lazy.js';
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

interface Walk {
  depth: number;
  /** By value, then by definition. */
  readonly verdicts: Map<unknown, Map<unknown, readonly z.core.$ZodIssue[]>>;
}

/** Issues could double at each level too. This many lets repair mend a long list in one round. */
const MOST_ISSUES = 10_000;

export function createKit(definitions: Readonly<Record<string, (kit: ValidatorKit) => z.ZodType>>): ValidatorKit {
  const references = new Map<string, z.ZodType>();
  const walk: Walk = { depth: 0, verdicts: new Map() };
  const kit: ValidatorKit = {
    ...builders,
    ref(name) {
      const build = definitions[name];
      if (!build) throw new Error(`The validators lack the definition ${name}. Regenerate them.`);
      const reference =
        references.get(name) ??
        remembering(
          lazy(() => build(kit)),
          walk,
        );
      references.set(name, reference);
      return reference;
    },
  };
  return kit;
}

/**
 * Each branch of a recursive union checks the same children, which would double the work at every level.
 * So a definition judges an object once, for as long as one check of the whole lasts.
 */
function remembering(definition: () => z.ZodType, walk: Walk): z.ZodType {
  return z.unknown().check(({ value, issues }) => {
    const verdicts = walk.verdicts.get(value) ?? new Map<unknown, readonly z.core.$ZodIssue[]>();
    walk.verdicts.set(value, verdicts);
    walk.depth++;
    try {
      const found = verdicts.get(definition) ?? definition().safeParse(value).error?.issues.slice(0, MOST_ISSUES) ?? [];
      verdicts.set(definition, found);
      for (const issue of found) issues.push({ ...issue, input: undefined, path: [...issue.path] });
    } finally {
      if (--walk.depth === 0) walk.verdicts.clear();
    }
  });
}

function expectObject({ value, issues }: z.core.ParsePayload): void {
  if (!isObject(value)) issues.push({ code: 'invalid_type', expected: 'object', input: value });
}
