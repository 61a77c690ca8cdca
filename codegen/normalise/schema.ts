/** The one schema dialect that the generator works in: a well-formed subset of JSON Schema 2020-12. */
import { mapValues } from '../../src/common/records.js';

export const TYPES = ['string', 'integer', 'number', 'boolean', 'array', 'object', 'null'] as const;
export type TypeName = (typeof TYPES)[number];

export const BOUNDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'] as const;
export const COUNTS = [
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'minContains',
  'maxContains',
  'minProperties',
  'maxProperties',
] as const;
export const FLAGS = ['uniqueItems', 'readOnly', 'writeOnly', 'deprecated'] as const;
export const SUBSCHEMAS = ['items', 'contains', 'propertyNames', 'not', 'if', 'then', 'else'] as const;
export const SUBSCHEMA_LISTS = ['allOf', 'anyOf', 'oneOf', 'prefixItems'] as const;
export const SUBSCHEMA_MAPS = ['properties', 'patternProperties'] as const;

type Keywords<Names extends readonly string[], Value> = { [Name in Names[number]]?: Value };

export interface Schema
  extends Keywords<typeof BOUNDS, number>,
    Keywords<typeof COUNTS, number>,
    Keywords<typeof FLAGS, true>,
    Keywords<typeof SUBSCHEMAS, Schema>,
    Keywords<typeof SUBSCHEMA_LISTS, Schema[]>,
    Keywords<typeof SUBSCHEMA_MAPS, Record<string, Schema>> {
  /** The name of a definition. Only annotations stand beside it. */
  ref?: string;
  type?: TypeName[];
  /** An empty list admits nothing. */
  enum?: unknown[];
  /** `binary` marks a file, however the spec said so. */
  format?: string;
  pattern?: string;
  required?: string[];
  additionalProperties?: Schema | boolean;
  description?: string;
  default?: unknown;
}

const ANNOTATIONS: ReadonlySet<string> = new Set(['description', 'default', 'readOnly', 'writeOnly', 'deprecated']);

/** What a schema says about a value, apart from what it demands of it. */
export function partition(schema: Schema): { annotations: Schema; constraints: Schema } {
  const entries = Object.entries(schema).filter(([, value]) => value !== undefined);
  return {
    annotations: Object.fromEntries(entries.filter(([keyword]) => ANNOTATIONS.has(keyword))),
    constraints: Object.fromEntries(entries.filter(([keyword]) => !ANNOTATIONS.has(keyword))),
  };
}

export function admitsAnything(schema: Schema): boolean {
  return Object.entries(schema).every(([keyword, value]) => value === undefined || ANNOTATIONS.has(keyword));
}

/** The subschemas that judge the same value as `schema`, and not a part of it. */
export function listBranches(schema: Schema): Schema[] {
  const { allOf = [], anyOf = [], oneOf = [] } = schema;
  return [...allOf, ...anyOf, ...oneOf, schema.not, schema.if, schema.then, schema.else].filter((branch) => !!branch);
}

/** A copy of `schema` with each direct subschema changed. */
export function mapSubschemas<T>(schema: Schema, change: (subschema: Schema) => T): Record<string, unknown> {
  const copy: Record<string, unknown> = { ...schema };
  for (const keyword of SUBSCHEMAS) if (schema[keyword]) copy[keyword] = change(schema[keyword]);
  for (const keyword of SUBSCHEMA_LISTS) if (schema[keyword]) copy[keyword] = schema[keyword].map((one) => change(one));
  for (const keyword of SUBSCHEMA_MAPS) if (schema[keyword]) copy[keyword] = mapValues(schema[keyword], change);
  if (typeof schema.additionalProperties === 'object') copy.additionalProperties = change(schema.additionalProperties);
  return copy;
}

/** The definitions that `schema` names, at any depth. */
export function referencesIn(schema: Schema, found = new Set<string>()): Set<string> {
  if (schema.ref) found.add(schema.ref);
  else mapSubschemas(schema, (subschema) => referencesIn(subschema, found));
  return found;
}

export function hasType(value: unknown, type: TypeName): boolean {
  if (type === 'integer') return Number.isInteger(value);
  return type === (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
}

/** JSON Schema's patterns are Unicode ones, but many in the wild compile only without the flag. */
export function flagsFor(pattern: string): string | undefined {
  return ['u', ''].find((flags) => {
    try {
      return new RegExp(pattern, flags);
    } catch {
      return false;
    }
  });
}
