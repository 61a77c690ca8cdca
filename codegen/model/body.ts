/** Request Body Objects. A plain object's fields become arguments, and any other body is one argument. */
import { isDeepStrictEqual } from 'node:util';
import { unlessEmpty } from '../../src/common/records.js';
import { isMergePatch, MEDIA_TYPE } from '../../src/http/body.js';
import type { Body, BodyFormat } from '../../src/openapi/operation.js';
import type { SpecNode } from '../load/spec-node.js';
import type { Definitions } from '../normalise/definitions.js';
import { likelyTypes, merged, writable } from '../normalise/merge.js';
import { orNull } from '../normalise/normalise.js';
import { admitsAnything, listBranches, type Schema } from '../normalise/schema.js';
import { readProse } from '../normalise/values.js';
import { readVariants, type Variant } from './body-variants.js';
import type { Input } from './input.js';
import type { ParameterInput } from './parameters.js';

export interface RequestBody {
  readonly body: Body;
  readonly variants: readonly Variant[];
  readonly inputs: readonly Input[];
  /** The header that names a media type, where there is a choice. */
  readonly choice?: ParameterInput;
}

const SHAPE_WORDS = { object: 'an object', array: 'a list', string: 'text' } as const;

export function readRequestBody(node: SpecNode, definitions: Definitions): RequestBody | undefined {
  const variants = readVariants(node.at('content'), definitions);
  const [usual, ...others] = variants;
  if (!usual) return undefined;
  const required = node.at('required').flag;
  const body: Body = {
    ...toFormat(usual, others.length > 0),
    required: required === true,
    alternatives: unlessEmpty(others.map((other) => toFormat(other, true))),
  };
  const shapes = variants
    .map(({ schema }) => writable(schema, definitions))
    .filter((shape, index) => index === 0 || !admitsAnything(shape));
  const isFlat = shapes.every(isPlainObject);
  // Many specs forget `required: true`, so required fields stay required unless the body is said to be optional.
  const plain = isFlat
    ? fieldInputs(shapes, required !== false, definitions)
    : [payloadInput(node, variants, definitions)];
  const inputs = variants.some(isMergePatch) ? plain.map(asMergePatch) : plain;
  return { body, variants, inputs, choice: buildChoice(variants, isFlat) };
}

function toFormat({ mediaType, encoding, fields, takes }: Variant, isChosen: boolean): BodyFormat {
  return { mediaType, encoding, fields, takes: isChosen ? takes : undefined };
}

function isPlainObject(shape: Schema): boolean {
  const types = likelyTypes(shape)?.filter((type) => type !== 'null');
  const isListed = shape.properties !== undefined || shape.additionalProperties === false;
  const isDictionary = typeof shape.additionalProperties === 'object' || shape.patternProperties !== undefined;
  return types?.join() === 'object' && isListed && !isDictionary && !shape.enum && listBranches(shape).length === 0;
}

/** A field is required when every media type requires it. */
function fieldInputs(shapes: readonly Schema[], isExpected: boolean, definitions: Definitions): Input[] {
  const names = new Set(
    shapes.flatMap(({ properties = {}, required = [] }) => [...Object.keys(properties), ...required]),
  );
  const inputs = [...names].map((wireName): Input => {
    const schemas = shapes.flatMap(({ properties = {} }) =>
      Object.hasOwn(properties, wireName) ? (properties[wireName] ?? []) : [],
    );
    const required = isExpected && shapes.every((shape) => shape.required?.includes(wireName));
    return { in: 'body', wireName, required, schema: unite(schemas, definitions) };
  });
  if (!shapes.some(({ additionalProperties }) => additionalProperties === true)) return inputs;
  const schema: Schema = { type: ['object'], description: 'More fields for the body, beside those named here.' };
  return [...inputs, { in: 'otherFields', wireName: 'otherFields', required: false, schema }];
}

function payloadInput(node: SpecNode, variants: readonly Variant[], definitions: Definitions): Input {
  const schemas = variants.flatMap(({ encoding, schema, takes }): Schema[] => {
    if (encoding === 'form' || encoding === 'multipart') return [{ type: ['object'], allOf: [schema] }];
    return encoding === 'text' && takes?.includes('object') ? [schema, { type: ['string'] }] : [schema];
  });
  const schema = unite(schemas, definitions);
  const description = readProse(node.at('description')) ?? schema.description;
  const required = node.at('required').flag === true;
  return { in: 'payload', wireName: 'body', required, schema: { ...schema, description } };
}

function unite(schemas: readonly Schema[], definitions: Definitions): Schema {
  const distinct = schemas.filter(
    (one, index) => schemas.findIndex((other) => isDeepStrictEqual(one, other)) === index,
  );
  if (distinct.length <= 1) return distinct[0] ?? {};
  const descriptions = new Set(distinct.flatMap((schema) => merged(schema, definitions).description ?? []));
  return { anyOf: distinct, description: [...descriptions].join(' ') || undefined };
}

/** Null removes a field there, whatever its type (RFC 7396). */
function asMergePatch(input: Input): Input {
  const isRemovable = input.in === 'body' && !input.required;
  return { ...input, isMergePatch: true, schema: isRemovable ? orNull(input.schema) : input.schema };
}

function buildChoice(variants: readonly Variant[], isFlat: boolean): ParameterInput | undefined {
  const types = variants.map(({ mediaType }) => mediaType);
  const isOpen = types.some((type) => type.includes('*'));
  if (types.length === 1 && !isOpen) return undefined;
  const schema: Schema = {
    type: ['string'],
    ...(isOpen ? { pattern: MEDIA_TYPE.source } : { enum: types }),
    description:
      `The body's media type${isOpen ? `: ${types.join(', ')}` : ''}. ${describeDefaults(variants, isFlat)}`.trim(),
  };
  const parameter = { name: 'Content-Type', in: 'header', style: 'simple', explode: false } as const;
  return { in: 'header', wireName: parameter.name, name: 'contentType', required: false, schema, parameter };
}

function describeDefaults(variants: readonly Variant[], isFlat: boolean): string {
  const shapes = isFlat ? (['object'] as const) : (['object', 'array', 'string'] as const);
  const defaults = shapes.flatMap((shape) => {
    const usual = variants.find(({ takes }) => takes?.includes(shape) ?? true);
    if (!usual || usual.mediaType.includes('*')) return [];
    return `${usual.mediaType} for ${usual.encoding === 'binary' ? 'base64' : SHAPE_WORDS[shape]}`;
  });
  return defaults.length > 0 ? `Default: ${defaults.join(', ')}.` : '';
}
