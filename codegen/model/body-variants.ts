/** The ways to send one body: each Media Type Object of a request that a tool can fill. */
import { isObject } from '../../src/common/json.js';
import { unlessEmpty } from '../../src/common/records.js';
import { isMergePatch } from '../../src/http/body.js';
import type { BodyField, BodyFormat, BodyShape } from '../../src/openapi/operation.js';
import { orElse, type SpecNode } from '../load/spec-node.js';
import type { Definitions } from '../normalise/definitions.js';
import { likelyTypes, writable } from '../normalise/merge.js';
import { admitsAnything, type Schema } from '../normalise/schema.js';
import { readCollectionFormat } from './collection-format.js';
import { chooseEncoding, JSON_PATCH, sortMedia } from './media.js';
import { readSerialization } from './parameters.js';
import { findFileFields, withFileArguments } from './uploads.js';

export interface Variant extends BodyFormat {
  /** As the spec says it, for the typed client. */
  readonly declared: Schema;
  /** As a tool takes it. */
  readonly schema: Schema;
}

const CONCRETE_TYPES: Readonly<Partial<Record<BodyFormat['encoding'], string>>> = {
  json: 'application/json',
  text: 'text/plain',
};
/** Frameworks list these beside `application/json`, and mean nothing else by them. */
const JSON_SYNONYM = /^(text\/json|application\/json\s*;\s*charset=.*)$/i;
const YAML = /[/+-]yaml\s*(;|$)/i;

/** RFC 6902. */
const PATCH_OPERATIONS: Schema = {
  type: ['array'],
  items: {
    type: ['object'],
    properties: {
      op: { type: ['string'], enum: ['add', 'remove', 'replace', 'move', 'copy', 'test'] },
      path: { type: ['string'], description: 'A JSON Pointer, such as /a/0/b.' },
      from: { type: ['string'] },
      value: {},
    },
    required: ['op', 'path'],
  },
};

/** The usual one first. A defect in another costs only that one. */
export function readVariants(content: SpecNode, definitions: Definitions): Variant[] {
  const [first, ...others] = sortMedia(content);
  if (!first) return [];
  const alternatives = others.flatMap((media) =>
    orElse(() => (isWorthOffering(media, definitions) ? [readVariant(media, definitions, true)] : []), []),
  );
  return [readVariant(first, definitions, false), ...alternatives];
}

/** Specs list XML or plain text for an object too, which no tool would write better than the JSON. */
function isWorthOffering(media: SpecNode, definitions: Definitions): boolean {
  const shape = writable(definitions.read(media.at('schema')), definitions);
  const encoding = chooseEncoding(media.key);
  if (encoding === 'text' || encoding === 'binary' || shape.format === 'binary') {
    return YAML.test(media.key) || admitsAnything(shape) || likelyTypes(shape)?.includes('string') === true;
  }
  const isMislabelled = JSON_PATCH.test(media.key) && shape.properties !== undefined;
  return !isMislabelled && !media.key.includes('*') && !JSON_SYNONYM.test(media.key);
}

function readVariant(media: SpecNode, definitions: Definitions, isAlternative: boolean): Variant {
  if (/^multipart\/(?!form-data)/i.test(media.key)) throw media.unsupported(`A ${media.key} body cannot be built.`);
  const stated = definitions.read(media.at('schema'));
  const declared = completePatch(media.key, stated, writable(stated, definitions));
  const shape = writable(declared, definitions);
  const isRange = media.key.includes('*');
  const encoding = isRange && shape.format === 'binary' ? 'binary' : chooseEncoding(media.key);
  const mediaType = (isRange && CONCRETE_TYPES[encoding]) || media.key;
  const variant = { mediaType, encoding, declared };

  if (encoding === 'json') return { ...variant, schema: declared, takes: listShapes(shape) };
  if (encoding === 'binary') {
    const schema: Schema = { type: ['string'], format: 'binary', description: shape.description };
    return { ...variant, schema, takes: ['string'] };
  }
  if (encoding === 'text') {
    // JSON is YAML, so an object needs no writer of its own.
    if (isAlternative && YAML.test(mediaType) && likelyTypes(shape)?.includes('object')) {
      return { ...variant, schema: declared, takes: ['object', 'string'] };
    }
    const isText = shape.type?.join() === 'string' && shape.format !== 'binary';
    const schema: Schema = isText ? declared : { type: ['string'], description: `The body, as ${mediaType} text.` };
    return { ...variant, schema, takes: ['string'] };
  }
  if (likelyTypes(shape)?.includes('object') === false)
    throw media.unsupported(`A ${mediaType} body must be an object.`);
  const files = encoding === 'multipart' ? findFileFields(media, declared, definitions) : [];
  const fields = unlessEmpty(readFields(media, files));
  return { ...variant, fields, schema: withFileArguments(declared, files, definitions), takes: ['object'] };
}

/** Some specs give every patch type one blank schema, though a JSON patch is a list and a merge patch an object. */
function completePatch(mediaType: string, stated: Schema, shape: Schema): Schema {
  if ([shape.properties, shape.items, shape.anyOf, shape.oneOf].some(Boolean)) return stated;
  if (JSON_PATCH.test(mediaType)) return PATCH_OPERATIONS;
  return isMergePatch({ mediaType }) && !shape.type ? { type: ['object'], allOf: [stated] } : stated;
}

function listShapes(shape: Schema): BodyShape[] | undefined {
  const shapes = likelyTypes(shape)?.filter((type) => type === 'object' || type === 'array' || type === 'string');
  return shapes && unlessEmpty(shapes);
}

function readFields(media: SpecNode, files: readonly string[]): Record<string, BodyField> {
  const fields = new Map<string, BodyField>(files.map((name) => [name, { binary: true }]));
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
