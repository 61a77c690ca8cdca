/** Parameter Objects. */

import { HEADER_VALUE } from '../../src/http/request.js';
import type { Parameter, ParameterLocation, Serialization, Style } from '../../src/openapi/operation.js';
import type { SpecNode } from '../load/spec-node.js';
import type { Definitions } from '../normalise/definitions.js';
import { merged } from '../normalise/merge.js';
import type { Schema } from '../normalise/schema.js';
import { readProse } from '../normalise/values.js';
import { readCollectionFormat } from './collection-format.js';
import type { Input } from './input.js';
import { chooseEncoding, sortMedia } from './media.js';
import type { PathTemplate, Placeholder } from './path-template.js';

export interface ParameterInput extends Input {
  readonly parameter: Parameter;
}

const LOCATIONS: readonly ParameterLocation[] = ['path', 'query', 'header', 'cookie'];
const STYLES: Readonly<Record<ParameterLocation, readonly [Style, ...Style[]]>> = {
  path: ['simple', 'label', 'matrix'],
  query: ['form', 'spaceDelimited', 'pipeDelimited', 'deepObject'],
  header: ['simple'],
  cookie: ['form', 'cookie'],
};

/** The HTTP layer sets these. Those that override the method would turn a read into a write. */
const RESERVED_HEADER =
  /^(accept|accept-encoding|content-(type|length)|host|cookie|connection|keep-alive|transfer-encoding|te|upgrade|expect|proxy-authorization|x-(http-method|(http-)?method-override))$/i;
/** How generators and vendors ask that a path value keep its slashes. */
const KEEPS_SLASHES = ['allowReserved', 'x-reservedExpansion', 'x-ms-skip-url-encoding'];
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** An operation's parameters and its path's, with the path's placeholders first. */
export function readParameters(
  { placeholders, queryNames, taken }: PathTemplate,
  owners: readonly SpecNode[],
  definitions: Definitions,
): ParameterInput[] {
  const named = [
    ...[...placeholders.keys()].map((name) => undeclared(name, 'path')),
    ...queryNames.map((name) => undeclared(name, 'query')),
  ];
  const inputs = new Map(named.map((input) => [`${input.in} ${input.wireName}`, input]));
  for (const node of owners.flatMap((owner) => owner.at('parameters').items())) {
    const input = readParameter(node.resolved(), definitions);
    const { name, in: location } = input.parameter;
    if (location === 'path' && !placeholders.has(name)) continue;
    if (location === 'query' && taken.includes(name)) continue;
    if (location === 'header' && RESERVED_HEADER.test(name)) continue;
    if (name === '' || ((location === 'header' || location === 'cookie') && !TOKEN.test(name))) {
      if (input.required) throw node.unsupported(`${JSON.stringify(name)} cannot be sent as a ${location} name.`);
    } else inputs.set(`${location} ${location === 'header' ? name.toLowerCase() : name}`, input);
  }
  return [...inputs.values()].map((input) =>
    input.in === 'path' ? withPlaceholder(input, placeholders.get(input.wireName)) : input,
  );
}

function withPlaceholder(input: ParameterInput, { pattern, ...form }: Placeholder = {}): ParameterInput {
  const { schema, parameter } = input;
  return {
    ...input,
    schema: pattern ? { allOf: [{ pattern }, schema] } : schema,
    parameter: { ...parameter, ...form },
  };
}

/** A style that its location does not allow gives way to the default. */
export function readSerialization(node: SpecNode, location: ParameterLocation): Serialization {
  const style = STYLES[location].find((known) => known === node.at('style').text) ?? STYLES[location][0];
  const explode = node.at('explode').flag ?? (style === 'form' || style === 'cookie' || style === 'deepObject');
  const isRaw =
    location === 'path'
      ? KEEPS_SLASHES.some((keyword) => node.at(keyword).flag)
      : location === 'query' && node.at('allowReserved').flag;
  return { style, explode, ...readCollectionFormat(node, location), ...(isRaw && { allowReserved: true }) };
}

function readParameter(node: SpecNode, definitions: Definitions): ParameterInput {
  const { value: given } = node.at('name');
  if (typeof given !== 'string' && typeof given !== 'number') throw node.defect('A parameter needs a "name".');
  if (node.at('in').text === 'querystring') return readQueryString(node, String(given), definitions);
  const location = LOCATIONS.find((known) => known === node.at('in').text?.toLowerCase());
  if (!location) throw node.at('in').defect(`A parameter's "in" must be one of ${LOCATIONS.join(', ')}.`);
  const name = String(given);
  const [media] = sortMedia(node.at('content'));
  const schemaNode = (media ?? node).at('schema');
  const schema = schemaNode.exists ? definitions.read(schemaNode) : { type: ['string' as const] };
  const isJson = media !== undefined && chooseEncoding(media.key) === 'json';
  const fallback = location === 'header' && !isJson ? readHeaderDefault(merged(schema, definitions)) : undefined;
  return {
    in: location,
    wireName: name,
    required: location === 'path' || (node.at('required').flag === true && fallback === undefined),
    schema: {
      ...schema,
      description: readProse(node.at('description')) ?? schema.description,
      ...(node.at('deprecated').flag && { deprecated: true }),
    },
    parameter: {
      name,
      in: location,
      ...readSerialization(node, location),
      ...(isJson && { json: true }),
      default: fallback,
    },
  };
}

function readHeaderDefault({ default: fallback }: Schema): string | undefined {
  const items = [fallback].flat();
  const text = items.every((item) => /^(string|number|boolean)$/.test(typeof item)) ? items.join(',') : '';
  return text !== '' && HEADER_VALUE.test(text) ? text : undefined;
}

/** OpenAPI 3.2 can describe the whole query as one form, which is what an exploded object is. */
function readQueryString(node: SpecNode, name: string, definitions: Definitions): ParameterInput {
  const media = sortMedia(node.at('content')).find(({ key }) => chooseEncoding(key) === 'form');
  if (!media) throw node.unsupported('A whole query can be sent only as application/x-www-form-urlencoded.');
  const description = readProse(node.at('description'));
  const schema: Schema = { type: ['object'], allOf: [definitions.read(media.at('schema'))], description };
  return { ...undeclared(name, 'query'), required: node.at('required').flag === true, schema };
}

function undeclared(name: string, location: 'path' | 'query'): ParameterInput {
  const parameter: Parameter = { name, in: location, style: STYLES[location][0], explode: location === 'query' };
  return { in: location, wireName: name, required: location === 'path', schema: { type: ['string'] }, parameter };
}
