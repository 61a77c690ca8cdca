/** Sees through `$ref` and `allOf`, to what a schema says of the value at hand. Validators judge the original. */
import { isDeepStrictEqual } from 'node:util';
import type { Lookup } from './definitions.js';
import { hasType, type Schema, TYPES, type TypeName } from './schema.js';

const LOWER_BOUNDS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'] as const;
const UPPER_BOUNDS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'] as const;

const known = new WeakMap<Schema, Schema>();

export function merged(schema: Schema, definitions: Lookup): Schema {
  if (!schema.ref && !schema.allOf) return schema;
  let result = known.get(schema);
  if (!result) {
    const { ref, allOf = [], ...own } = schema;
    const parts = (ref ? [definitions.get(ref)] : allOf).map((part) => merged(part, definitions));
    result = [...parts, own].reduce(both);
    known.set(schema, result);
  }
  return result;
}

/** Where the two cannot be joined, the later one speaks. */
function both(first: Schema, second: Schema): Schema {
  const stated = Object.entries(second).filter(([, value]) => value !== undefined);
  const joined: Schema = { ...first, ...Object.fromEntries(stated) };
  for (const [keywords, tighter] of [
    [LOWER_BOUNDS, Math.max],
    [UPPER_BOUNDS, Math.min],
  ] as const) {
    for (const keyword of keywords) {
      const [one, other] = [first[keyword], second[keyword]];
      if (one !== undefined && other !== undefined) joined[keyword] = tighter(one, other);
    }
  }
  if (first.type && second.type) {
    const shared = TYPES.filter((type) => admits(first.type, type) && admits(second.type, type));
    if (shared.length > 0) joined.type = shared.filter((type) => type !== 'integer' || !shared.includes('number'));
  }
  if (first.enum && second.enum) {
    joined.enum = first.enum.filter((choice) => second.enum?.some((other) => isDeepStrictEqual(choice, other)));
  }
  if (first.required && second.required) joined.required = [...new Set([...first.required, ...second.required])];
  if (first.items && second.items) joined.items = { allOf: [first.items, second.items] };
  if (first.properties && second.properties) {
    const properties = new Map(Object.entries(first.properties));
    for (const [name, property] of Object.entries(second.properties)) {
      const earlier = properties.get(name);
      properties.set(name, earlier && earlier !== property ? { allOf: [earlier, property] } : property);
    }
    joined.properties = Object.fromEntries(properties);
  }
  return joined;
}

function admits(types: readonly TypeName[] | undefined, type: TypeName): boolean {
  return types?.some((other) => other === type || (other === 'number' && type === 'integer')) ?? false;
}

/** The stated types of a merged schema, or those that its keywords suggest. */
export function likelyTypes(schema: Schema): TypeName[] | undefined {
  const { type, enum: choices } = schema;
  if (type) return type;
  if (choices) {
    const types = new Set(choices.flatMap((choice) => TYPES.find((name) => hasType(choice, name)) ?? []));
    return [...types].filter((name) => name !== 'integer' || !types.has('number'));
  }
  if (schema.properties || schema.required || schema.additionalProperties || schema.patternProperties)
    return ['object'];
  if (schema.items || schema.prefixItems) return ['array'];
  return schema.format === 'binary' ? ['string'] : undefined;
}

/** The names of the properties that only the server sets. */
export function readOnlyNames(schema: Schema, definitions: Lookup): string[] {
  const properties = Object.entries(merged(schema, definitions).properties ?? {});
  return properties.filter(([, property]) => merged(property, definitions).readOnly).map(([name]) => name);
}

/** The schema as it applies to a request: `names` are neither listed nor required. */
export function withoutProperties(schema: Schema, names: readonly string[]): Schema {
  if (names.length === 0) return schema;
  const properties = Object.entries(schema.properties ?? {}).filter(([name]) => !names.includes(name));
  return {
    ...schema,
    properties: schema.properties && Object.fromEntries(properties),
    required: schema.required?.filter((name) => !names.includes(name)),
    allOf: schema.allOf?.map((branch) => withoutProperties(branch, names)),
  };
}

/** A merged schema without its read-only properties. */
export function writable(schema: Schema, definitions: Lookup): Schema {
  return withoutProperties(merged(schema, definitions), readOnlyNames(schema, definitions));
}
