/** Swagger's `collectionFormat`. The converter drops what OpenAPI 3 cannot say, so it travels as an extension. */
import { isObject } from '../../src/common/json.js';
import type { ParameterLocation, Serialization, Style } from '../../src/openapi/operation.js';
import type { SpecNode } from '../load/spec-node.js';

const EXTENSION = 'x-collectionFormat';
const STYLES: ReadonlyMap<string | undefined, Style> = new Map([
  ['csv', 'form'],
  ['ssv', 'spaceDelimited'],
  ['pipes', 'pipeDelimited'],
  ['tsv', 'tabDelimited'],
]);

/** A reviver for a Swagger document. */
export function keepCollectionFormat(value: unknown): unknown {
  const isListParameter = isObject(value) && typeof value.in === 'string' && value.type === 'array';
  return isListParameter ? { ...value, [EXTENSION]: value.collectionFormat ?? 'csv' } : value;
}

/** How a parameter or a form's field joins its items, if Swagger says so. */
export function readCollectionFormat(node: SpecNode, location: ParameterLocation): Serialization | undefined {
  const format = node.at(EXTENSION).text;
  const style = STYLES.get(format);
  if (!style) return undefined;
  if (location === 'query') return { style, explode: false };
  if (format === 'csv') return undefined;
  throw node.unsupported(`A list in a ${location} cannot be sent with collectionFormat ${format}.`);
}
