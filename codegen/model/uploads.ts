/** The files of a multipart body, and the form in which a tool takes one. */
import { mapValues } from '../../src/common/records.js';
import { MEDIA_TYPE } from '../../src/http/body.js';
import type { SpecNode } from '../load/spec-node.js';
import type { Definitions } from '../normalise/definitions.js';
import { merged, writable } from '../normalise/merge.js';
import { admitsAnything, type Schema } from '../normalise/schema.js';
import { chooseEncoding } from './media.js';

const BASE64: Schema = { type: ['string'], format: 'byte' };
const FILE: Schema = { anyOf: [namedFile('text', { type: ['string'] }), namedFile('base64', BASE64), BASE64] };
const HOW_TO_GIVE =
  'Give a filename, whose extension sets the default contentType, and text or base64. Bare base64 has no name.';

/** The names of the fields that are files, or lists of them. */
export function findFileFields(media: SpecNode, schema: Schema, definitions: Definitions): string[] {
  // From OpenAPI 3.1 on, a part without a type is bytes. Before that, it was only left undescribed.
  const untypedIsFile = !media.root.at('openapi').text?.startsWith('3.0');
  const properties = listVariants(schema, definitions).flatMap((variant) => Object.entries(variant.properties ?? {}));
  const files = properties.filter(([name, property]) => {
    const encoding = media.at('encoding').at(name);
    const contentType = encoding.at('contentType').text?.split(',')[0]?.trim();
    const sentAs = contentType?.startsWith('*') ? 'binary' : contentType && chooseEncoding(contentType);
    const isFile = (one: Schema, isItem: boolean): boolean => {
      if (one.format === 'binary') return true;
      if (admitsAnything(one)) return sentAs ? sentAs !== 'json' : isItem || untypedIsFile;
      return sentAs === 'binary' && one.type?.includes('string') === true && !/^(byte|base64)/.test(one.format ?? '');
    };
    return listVariants(property, definitions).some((variant) =>
      variant.items
        ? listVariants(variant.items, definitions).some((item) => isFile(item, true))
        : isFile(variant, false),
    );
  });
  return files.map(([name]) => name);
}

/** The schema of a form, with the named fields as a tool takes them. */
export function withFileArguments(schema: Schema, names: readonly string[], definitions: Definitions): Schema {
  if (names.length === 0) return schema;
  const shape = writable(schema, definitions);
  const within = (branches?: Schema[]) => branches?.map((branch) => withFileArguments(branch, names, definitions));
  const properties =
    shape.properties &&
    mapValues(shape.properties, (property, name) => (names.includes(name) ? toFiles(property, definitions) : property));
  return { ...shape, properties, anyOf: within(shape.anyOf), oneOf: within(shape.oneOf) };
}

function namedFile(key: string, content: Schema): Schema {
  const contentType: Schema = { type: ['string'], pattern: MEDIA_TYPE.source };
  return {
    type: ['object'],
    properties: { filename: { type: ['string'], minLength: 1 }, [key]: content, contentType },
    required: ['filename', key],
    additionalProperties: false,
  };
}

function toFiles(property: Schema, definitions: Definitions): Schema {
  const variants = listVariants(property, definitions);
  const description = [variants[0]?.description, HOW_TO_GIVE].filter(Boolean).join(' ');
  const list = variants.find(({ items }) => items);
  if (!list) return { ...FILE, description };
  const files: Schema = { type: ['array'], items: FILE, minItems: list.minItems, maxItems: list.maxItems };
  const takesOne = variants.some(({ type }) => type?.includes('string'));
  return takesOne ? { anyOf: [FILE, files], description } : { ...files, description };
}

function listVariants(schema: Schema, definitions: Definitions): Schema[] {
  const shape = merged(schema, definitions);
  return [shape, ...(shape.anyOf ?? shape.oneOf ?? []).map((branch) => merged(branch, definitions))];
}
