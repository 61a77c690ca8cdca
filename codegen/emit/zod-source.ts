/**
 * From a schema to the source of its validator, in which `z` is the kit of src/openapi/validator-kit.ts.
 * This is the only user of json-schema-to-zod, which is handed one level at a time, and only the keywords that it
 * translates faithfully. The others become the kit's checks.
 */
import { type JsonSchemaObject, jsonSchemaToZod } from 'json-schema-to-zod';
import { mapValues, unlessEmpty } from '../../src/common/records.js';
import type { Format } from '../../src/openapi/validator-rules.js';
import type { Input } from '../model/input.js';
import type { Definitions } from '../normalise/definitions.js';
import { readOnlyNames, withoutProperties } from '../normalise/merge.js';
import { admitsAnything, flagsFor, hasType, type Schema, TYPES, type TypeName } from '../normalise/schema.js';
import { emitObject, escapeUnseen, literal, quote } from './literal.js';

type EmitSubschema = (schema: Schema) => string;
type Checks = readonly (string | false | undefined)[];

const FORMATS: readonly Format[] = ['date', 'date-time', 'email', 'uri', 'uuid', 'ipv4', 'ipv6'];
const INT32 = 2 ** 31;
const ANYTHING = 'z.unknown()';
const PLAIN: Readonly<Record<TypeName, string>> = {
  string: 'z.string()',
  integer: 'z.number().check(z.integer())',
  number: 'z.number()',
  boolean: 'z.boolean()',
  array: `z.array(${ANYTHING})`,
  object: 'z.record()',
  null: 'z.null()',
};

export function inputSource({ schema, isMergePatch }: Input, definitions: Definitions): string {
  const source = zodSource(schema, definitions);
  return isMergePatch ? checked(ANYTHING, [`z.mergePatch(${source})`]) : source;
}

export function zodSource(given: Schema, definitions: Definitions): string {
  if (admitsAnything(given)) return ANYTHING;
  if (given.ref) return `z.ref(${quote(given.ref)})`;
  const emitSubschema: EmitSubschema = (subschema) => zodSource(subschema, definitions);
  const schema = withoutProperties(given, readOnlyNames(given, definitions));
  const { allOf = [], anyOf, oneOf, not, if: condition, then = {}, else: otherwise = {} } = schema;
  const parts = [
    ...typeParts(schema, emitSubschema),
    ...allOf.map(emitSubschema),
    anyOf && union(anyOf.map(emitSubschema)),
    oneOf && (oneOf.length > 1 ? `z.xor([${oneOf.map(emitSubschema).join(', ')}])` : union(oneOf.map(emitSubschema))),
    not && checked(ANYTHING, [`z.not(${emitSubschema(not)})`]),
    condition && when(emitSubschema(condition), emitSubschema(then), emitSubschema(otherwise)),
  ].filter((part) => part !== undefined && part !== ANYTHING);
  return parts.length > 1 ? checked(ANYTHING, [`z.all([${parts.join(', ')}])`]) : (parts[0] ?? ANYTHING);
}

function typeParts(schema: Schema, emit: EmitSubschema): string[] {
  const { type, enum: choices } = schema;
  // Without a type, a keyword binds only the values that it is about.
  const bound = (type ?? TYPES.filter((name) => name !== 'integer')).map((name) => ({
    plain: PLAIN[name],
    source: typeSource(schema, name, emit),
  }));
  const conditions = bound
    .filter(({ plain, source }) => source !== plain)
    .map(({ plain, source }) => when(plain, source, ANYTHING));
  if (!choices) return type ? [union(bound.map(({ source }) => source))] : conditions;
  return [choiceSource(choices.filter((choice) => type?.some((name) => hasType(choice, name)) ?? true)), ...conditions];
}

function choiceSource(choices: readonly unknown[]): string {
  const scalars = choices.filter(isScalar);
  if (scalars.length === choices.length) return translate({ enum: scalars });
  return checked(ANYTHING, [`z.among(${literal(choices.map((choice) => JSON.stringify(choice)))})`]);
}

function typeSource(schema: Schema, type: TypeName, emit: EmitSubschema): string {
  if (type === 'string') return stringSource(schema);
  if (type === 'integer' || type === 'number') return numberSource(schema, type);
  if (type === 'array') return arraySource(schema, emit);
  return type === 'object' ? objectSource(schema, emit) : PLAIN[type];
}

function stringSource({ minLength, maxLength, pattern, format }: Schema): string {
  const contentEncoding = format === 'binary' || format === 'byte' ? 'base64' : undefined;
  const known = FORMATS.find((name) => name === format);
  return checked(translate({ type: 'string', minLength, maxLength, contentEncoding }), [
    pattern && `z.pattern(${quote(pattern)}, ${quote(flagsFor(pattern) ?? '')})`,
    known && `z.format(${quote(known)})`,
  ]);
}

function numberSource(schema: Schema, type: TypeName): string {
  const { exclusiveMinimum: above, exclusiveMaximum: below, multipleOf } = schema;
  const isInt32 = schema.format === 'int32';
  const { minimum = isInt32 ? -INT32 : undefined, maximum = isInt32 ? INT32 - 1 : undefined } = schema;
  const inclusive = translate({
    type: 'number',
    minimum,
    maximum,
    multipleOf: multipleOf === 1 ? undefined : multipleOf,
  });
  const exclusive = (above === undefined ? '' : `.gt(${above})`) + (below === undefined ? '' : `.lt(${below})`);
  return checked(inclusive + exclusive, [(type === 'integer' || multipleOf === 1) && 'z.integer()']);
}

function arraySource(schema: Schema, emit: EmitSubschema): string {
  const { items = {}, prefixItems, minItems, maxItems, contains, minContains = 1, maxContains } = schema;
  const item = emit(items);
  return checked(translate({ type: 'array', items: { source: prefixItems ? ANYTHING : item }, minItems, maxItems }), [
    prefixItems && `z.tuple([${prefixItems.map(emit).join(', ')}], ${item})`,
    schema.uniqueItems && 'z.unique()',
    contains && `z.contains(${emit(contains)}, ${range(minContains, maxContains)})`,
  ]);
}

function objectSource(schema: Schema, emit: EmitSubschema): string {
  const { properties = {}, required = [], additionalProperties: others = true, minProperties, maxProperties } = schema;
  const { patternProperties = {}, propertyNames } = schema;
  const isSized = minProperties !== undefined || maxProperties !== undefined;
  const names = Object.keys(properties);
  const isOrdinary =
    names.length > 0 &&
    typeof others === 'boolean' &&
    !isSized &&
    !propertyNames &&
    !unlessEmpty(patternProperties) &&
    required.every((name) => Object.hasOwn(properties, name)) &&
    !names.some((name) => name in Object.prototype);
  if (isOrdinary) {
    const shape = mapValues(properties, (property) => ({ source: emit(property) }));
    return translate({ type: 'object', properties: shape, required, additionalProperties: others ? undefined : false });
  }
  const pairs = (record: Record<string, Schema>, emitKey: (key: string) => string): string | undefined =>
    unlessEmpty(record) &&
    `[${Object.entries(record)
      .map(([key, one]) => `[${emitKey(key)}, ${emit(one)}]`)
      .join(', ')}]`;
  const members = Object.entries({
    named: pairs(properties, quote),
    patterned: pairs(patternProperties, (pattern) => stringSource({ pattern })),
    others: others === true ? undefined : emit(others || { enum: [] }),
    names: propertyNames && emit(propertyNames),
    required: unlessEmpty(required) && literal(required),
  }).flatMap(([name, source]) => (source ? [[name, source] as const] : []));
  return checked(PLAIN.object, [
    members.length > 0 && `z.members(${emitObject(members)})`,
    isSized && `z.size(${range(minProperties ?? 0, maxProperties)})`,
  ]);
}

/** A subschema given as `{ source }` is translated already. */
function translate(schema: JsonSchemaObject): string {
  return escapeUnseen(jsonSchemaToZod(schema, { parserOverride: ({ source }) => source }));
}

function union(sources: readonly string[]): string {
  return translate({ anyOf: sources.map((source) => ({ source })) });
}

function when(condition: string, met: string, unmet: string): string {
  return checked(ANYTHING, [`z.when(${condition}, ${met}, ${unmet})`]);
}

function checked(source: string, checks: Checks): string {
  const stated = checks.filter(Boolean);
  return stated.length > 0 ? `${source}.check(${stated.join(', ')})` : source;
}

function range(least: number, most: number | undefined): string {
  return most === undefined ? `${least}` : `${least}, ${most}`;
}

function isScalar(value: unknown): value is string | number | boolean | null {
  return value === null || typeof value !== 'object';
}
