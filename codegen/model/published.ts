/** The schemas that clients see: self-contained, of bounded size, and in the keywords that every client takes. */
import type { JsonObject, JsonSchema } from '../../src/common/json.js';
import { mapValues } from '../../src/common/records.js';
import { clip } from '../../src/common/text.js';
import { isPortableNumber, isPortablePattern } from '../../src/openapi/client-limits.js';
import type { Definitions } from '../normalise/definitions.js';
import { likelyTypes, writable } from '../normalise/merge.js';
import { admitsAnything, BOUNDS, hasType, type Schema, type TypeName } from '../normalise/schema.js';

const DEEPEST = 6;
/** How many schemas may lie below one operation's arguments, before the deepest level is left out. */
const MOST_SCHEMAS = 250;
const MOST_AT_ONE_LEVEL = 2500;
const MOST_CHOICES = 300;
/** As JSON. One long value that many operations refer to would be copied into each. */
const LONGEST_CHOICES = 20_000;
const LONGEST_VALUE = 2000;
const LONGEST_DESCRIPTION = { argument: 1000, nested: 200 };
const ANY_TYPE: readonly TypeName[] = ['string', 'number', 'boolean', 'object', 'array', 'null'];
const PORTABLE_FORMAT = /^(date|date-time|time|duration|email|hostname|uri|uuid|ipv4|ipv6)$/;
const NUMERIC_KEYWORDS = {
  string: ['minLength', 'maxLength'],
  integer: BOUNDS,
  number: BOUNDS,
  array: ['minItems', 'maxItems'],
  object: ['minProperties', 'maxProperties'],
  boolean: [],
  null: [],
} as const;

export function publish(
  schemas: Readonly<Record<string, Schema>>,
  definitions: Definitions,
): Record<string, JsonSchema> {
  for (let depth = DEEPEST; ; depth--) {
    const publisher = new Publisher(definitions, depth, depth === 1 ? MOST_AT_ONE_LEVEL : MOST_SCHEMAS);
    const published = mapValues(schemas, (schema) => publisher.publish(schema, []));
    if (publisher.count <= MOST_SCHEMAS || depth === 1) return published;
  }
}

class Publisher {
  count = 0;

  constructor(
    private readonly definitions: Definitions,
    private readonly depth: number,
    private readonly most: number,
  ) {}

  /** `above` holds the enclosing schemas. Meeting one of them again is recursion, which is cut. */
  publish(schema: Schema, above: readonly Schema[]): JsonObject {
    const { description, default: fallback, format, deprecated } = writable(schema, this.definitions);
    const distinct = new Map(this.variants(schema, above).map((variant) => [JSON.stringify(variant), variant]));
    const [only, ...others] = distinct.values();
    const longest = above.length === 0 ? LONGEST_DESCRIPTION.argument : LONGEST_DESCRIPTION.nested;
    const prose = [
      deprecated && !/deprecated/i.test(description ?? '') && 'Deprecated.',
      description && clip(description, longest),
      format === 'binary' && "The file's bytes, in base64.",
    ];
    return {
      ...(others.length > 0 ? { anyOf: [only, ...others] } : (only ?? { type: 'null' })),
      ...(prose.some(Boolean) && { description: prose.filter(Boolean).join(' ') }),
      ...(fallback !== undefined && fallback !== null && isPublishable(fallback) && { default: fallback }),
    };
  }

  /** One schema for each type and each branch that a value may take. */
  private variants(schema: Schema, above: readonly Schema[]): JsonObject[] {
    const shape = writable(schema, this.definitions);
    const { anyOf, oneOf, description, ...shared } = shape;
    const branches = anyOf ?? oneOf;
    if (branches && this.count <= this.most) {
      this.count += branches.length;
      const rest = { ...shared, oneOf: anyOf && oneOf };
      return branches.flatMap((branch) =>
        this.variants(admitsAnything(rest) ? branch : { allOf: [rest, branch] }, above),
      );
    }
    const types = likelyTypes(shape) ?? ANY_TYPE;
    const possible = types.filter((type) => shape.enum?.some((choice) => hasType(choice, type)) ?? true);
    return possible.map((type) => ({ type, ...scalarKeywords(shape, type), ...this.contents(shape, type, above) }));
  }

  private contents(shape: Schema, type: TypeName, above: readonly Schema[]): JsonObject {
    const isRepeat = shape.properties !== undefined && above.some(({ properties }) => isSame(properties, shape));
    const isCut = isRepeat || above.length >= this.depth || (this.count > this.most && above.length > 0);
    const below = (schema: Schema): JsonObject => {
      this.count++;
      return this.publish(schema, [...above, shape]);
    };
    if (type === 'array') {
      const { prefixItems, items } = shape;
      const item = prefixItems ? { anyOf: [...prefixItems, ...(items ? [items] : [])] } : items;
      // An array needs its items even where the rest is cut, but arrays of arrays must end too.
      const isShown = item && !admitsAnything(item) && above.length <= this.depth;
      return { items: isShown ? below(item) : { anyOf: ANY_TYPE.slice(0, 4).map((name) => ({ type: name })) } };
    }
    if (type !== 'object' || isCut) return {};
    const { properties = {}, additionalProperties: others, patternProperties } = shape;
    const required = shape.required?.filter((name) => Object.hasOwn(properties, name)) ?? [];
    return {
      ...(shape.properties && { properties: mapValues(properties, below) }),
      ...(required.length > 0 && { required }),
      ...(others === false && !patternProperties && { additionalProperties: false }),
      ...(typeof others === 'object' && !patternProperties && { additionalProperties: below(others) }),
    };
  }
}

/** Merging copies the mapping, but keeps the schemas in it. */
function isSame(properties: Schema['properties'], shape: Schema): boolean {
  const [ours, theirs] = [Object.values(properties ?? {}), Object.values(shape.properties ?? {})];
  return ours.length === theirs.length && ours.every((property, index) => property === theirs[index]);
}

function scalarKeywords(shape: Schema, type: TypeName): JsonObject {
  const keywords: JsonObject = {};
  const choices = shape.enum?.filter((choice) => hasType(choice, type));
  if (
    choices &&
    type !== 'null' &&
    choices.length <= MOST_CHOICES &&
    choices.every(isPublishable) &&
    JSON.stringify(choices).length <= LONGEST_CHOICES
  )
    keywords.enum = choices;
  for (const keyword of NUMERIC_KEYWORDS[type])
    if (isPortableNumber(shape[keyword])) keywords[keyword] = shape[keyword];
  if (type === 'array' && shape.uniqueItems) keywords.uniqueItems = true;
  if (type === 'string' && shape.format && PORTABLE_FORMAT.test(shape.format)) keywords.format = shape.format;
  if (type === 'string' && shape.pattern && isPublishable(shape.pattern) && isPortablePattern(shape.pattern))
    keywords.pattern = shape.pattern;
  return keywords;
}

/** A number past 2^53 was rounded when the spec was parsed. */
function isPublishable(value: unknown): boolean {
  if (typeof value === 'number') return isPortableNumber(value);
  return (typeof value === 'string' ? value : JSON.stringify(value)).length <= LONGEST_VALUE;
}
