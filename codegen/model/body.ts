/** Request Body Objects. A plain object's fields become arguments, and any other body is one argument. */
import { isObject } from '../../src/common/json.js';
import { unlessEmpty } from '../../src/common/records.js';
import type { Body, BodyField } from '../../src/openapi/operation.js';
import type { SpecNode } from '../load/spec-node.js';
import type { Definitions } from '../normalise/definitions.js';
import { likelyTypes, merged, writable } from '../normalise/merge.js';
import { listBranches, type Schema } from '../normalise/schema.js';
import { readProse } from '../normalise/values.js';
import { readCollectionFormat } from './collection-format.js';
import type { Input } from './input.js';
import { chooseEncoding, sortMedia } from './media.js';
import { readSerialization } from './parameters.js';

export interface RequestBody {
  readonly body: Body;
  readonly schema: Schema;
  readonly inputs: readonly Input[];
}

const CONCRETE_TYPES: Readonly<Partial<Record<Body['encoding'], string>>> = {
  json: 'application/json',
  text: 'text/plain',
};

export function readRequestBody(node: SpecNode, definitions: Definitions): RequestBody | undefined {
  const [media] = sortMedia(node.at('content'));
  if (!media) return undefined;
  if (/^multipart\/(?!form-data)/i.test(media.key)) throw media.unsupported(`A ${media.key} body cannot be built.`);
  const declared = definitions.read(media.at('schema'));
  const shape = writable(declared, definitions);
  const isWildcard = media.key.includes('*');
  const encoding = isWildcard && shape.format === 'binary' ? 'binary' : chooseEncoding(media.key);
  const mediaType = isWildcard ? (CONCRETE_TYPES[encoding] ?? 'application/octet-stream') : media.key;
  const hasFields = encoding === 'form' || encoding === 'multipart';
  if (hasFields && likelyTypes(shape)?.includes('object') === false) {
    throw media.unsupported(`A ${mediaType} body must be an object.`);
  }

  const required = node.at('required').flag;
  const fields = hasFields ? unlessEmpty(readBodyFields(media, declared, definitions)) : undefined;
  const body: Body = { mediaType, encoding, required: required === true, fields };
  // Many specs forget `required: true`, so required fields stay required unless the body is said to be optional.
  if ((hasFields || encoding === 'json') && isPlainObject(shape)) {
    return { body, schema: declared, inputs: fieldInputs(shape, required !== false) };
  }
  const schema = payloadSchema(declared, shape, body);
  const description = readProse(node.at('description')) ?? schema.description;
  const payload: Input = {
    in: 'payload',
    wireName: 'body',
    required: body.required,
    schema: { ...schema, description },
  };
  return { body, schema, inputs: [payload] };
}

function isPlainObject(shape: Schema): boolean {
  const types = likelyTypes(shape)?.filter((type) => type !== 'null');
  const isListed = shape.properties !== undefined || shape.additionalProperties === false;
  const isDictionary = typeof shape.additionalProperties === 'object' || shape.patternProperties !== undefined;
  return types?.join() === 'object' && isListed && !isDictionary && !shape.enum && listBranches(shape).length === 0;
}

function fieldInputs({ properties = {}, required = [] }: Schema, isExpected: boolean): Input[] {
  const unlisted = required.filter((name) => !Object.hasOwn(properties, name)).map((name) => [name, {}] as const);
  return [...Object.entries(properties), ...unlisted].map(([wireName, schema]) => ({
    in: 'body',
    wireName,
    required: isExpected && required.includes(wireName),
    schema,
  }));
}

function payloadSchema(declared: Schema, shape: Schema, { encoding, mediaType }: Body): Schema {
  if (encoding === 'json') return declared;
  if (encoding === 'binary') return { type: ['string'], format: 'binary', description: shape.description };
  if (encoding !== 'text') return { type: ['object'], allOf: [declared] };
  const isText = shape.type?.join() === 'string' && shape.format !== 'binary';
  return isText ? declared : { type: ['string'], description: `The body, as ${mediaType} text.` };
}

function readBodyFields(media: SpecNode, schema: Schema, definitions: Definitions): Record<string, BodyField> {
  const fields = new Map<string, BodyField>();
  for (const variant of listVariants(schema, definitions)) {
    for (const [name, property] of Object.entries(variant.properties ?? {})) {
      if (holdsFiles(property, definitions)) fields.set(name, { binary: true });
    }
  }
  const properties = media.at('schema').at('properties');
  for (const node of isObject(properties.value) ? properties.members() : []) {
    const joined = readCollectionFormat(node, 'query');
    // Files are never joined: each is a part of its own.
    if (joined && !fields.has(node.key)) fields.set(node.key, joined);
  }
  for (const node of media.at('encoding').members()) {
    const isStyled = ['style', 'explode', 'allowReserved'].some((keyword) => node.at(keyword).exists);
    const contentType = node.at('contentType').text?.split(',')[0]?.trim();
    fields.set(node.key, {
      ...fields.get(node.key),
      ...(isStyled && readSerialization(node, 'query')),
      ...(contentType && /^[ -)+-~]+$/.test(contentType) && { contentType }),
    });
  }
  return Object.fromEntries(fields);
}

function holdsFiles(schema: Schema, definitions: Definitions): boolean {
  const variants = listVariants(schema, definitions);
  const items = variants.flatMap((variant) => (variant.items ? listVariants(variant.items, definitions) : []));
  return [...variants, ...items].some(({ format }) => format === 'binary');
}

function listVariants(schema: Schema, definitions: Definitions): Schema[] {
  const shape = merged(schema, definitions);
  return [shape, ...(shape.anyOf ?? shape.oneOf ?? []).map((branch) => merged(branch, definitions))];
}
