/** Parameter Objects. */
import type { Parameter, ParameterLocation, Serialization, Style } from '../../src/openapi/operation.js';
import type { SpecNode } from '../load/spec-node.js';
import type { Definitions } from '../normalise/definitions.js';
import { readProse } from '../normalise/values.js';
import { readCollectionFormat } from './collection-format.js';
import type { Input } from './input.js';
import { chooseEncoding, sortMedia } from './media.js';

export interface ParameterInput extends Input {
  readonly parameter: Parameter;
}

const LOCATIONS: readonly ParameterLocation[] = ['path', 'query', 'header', 'cookie'];
const STYLES: Readonly<Record<ParameterLocation, readonly [Style, ...Style[]]>> = {
  path: ['simple', 'label', 'matrix'],
  query: ['form', 'spaceDelimited', 'pipeDelimited', 'deepObject'],
  header: ['simple'],
  cookie: ['form'],
};

/** The HTTP layer sets these. Those that override the method would turn a read into a write. */
const RESERVED_HEADER =
  /^(accept|accept-encoding|content-(type|length)|host|cookie|connection|keep-alive|transfer-encoding|te|upgrade|expect|proxy-authorization|x-(http-method|(http-)?method-override))$/i;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** An operation's parameters and its path's, with the path's placeholders first. */
export function readParameters(path: string, owners: readonly SpecNode[], definitions: Definitions): ParameterInput[] {
  const placeholders = [...path.matchAll(/\{([^{}]+)\}/g)].map(([, name = '']) => name);
  const inputs = new Map(placeholders.map((name) => [`path ${name}`, undeclared(name)]));
  for (const node of owners.flatMap((owner) => owner.at('parameters').items())) {
    const input = readParameter(node.resolved(), definitions);
    const { name, in: location } = input.parameter;
    if (location === 'path' && !placeholders.includes(name)) continue;
    if (location === 'header' && RESERVED_HEADER.test(name)) continue;
    if (name === '' || ((location === 'header' || location === 'cookie') && !TOKEN.test(name))) {
      if (input.required) throw node.unsupported(`${JSON.stringify(name)} cannot be sent as a ${location} name.`);
    } else inputs.set(`${location} ${location === 'header' ? name.toLowerCase() : name}`, input);
  }
  return [...inputs.values()];
}

/** A style that its location does not allow gives way to the default. */
export function readSerialization(node: SpecNode, location: ParameterLocation): Serialization {
  const style = STYLES[location].find((known) => known === node.at('style').text) ?? STYLES[location][0];
  const explode = node.at('explode').flag ?? (style === 'form' || style === 'deepObject');
  const isRaw = location === 'query' && node.at('allowReserved').flag;
  return { style, explode, ...readCollectionFormat(node, location), ...(isRaw && { allowReserved: true }) };
}

function readParameter(node: SpecNode, definitions: Definitions): ParameterInput {
  const { value: given } = node.at('name');
  if (typeof given !== 'string' && typeof given !== 'number') throw node.defect('A parameter needs a "name".');
  const location = LOCATIONS.find((known) => known === node.at('in').text?.toLowerCase());
  if (!location) throw node.at('in').defect(`A parameter's "in" must be one of ${LOCATIONS.join(', ')}.`);
  const name = String(given);
  const [media] = sortMedia(node.at('content'));
  const schemaNode = (media ?? node).at('schema');
  const schema = schemaNode.exists ? definitions.read(schemaNode) : { type: ['string' as const] };
  const isJson = media !== undefined && chooseEncoding(media.key) === 'json';
  return {
    in: location,
    wireName: name,
    required: location === 'path' || node.at('required').flag === true,
    schema: { ...schema, description: readProse(node.at('description')) ?? schema.description },
    parameter: { name, in: location, ...readSerialization(node, location), ...(isJson && { json: true }) },
  };
}

function undeclared(name: string): ParameterInput {
  const parameter: Parameter = { name, in: 'path', style: 'simple', explode: false };
  return { in: 'path', wireName: name, required: true, schema: { type: ['string'] }, parameter };
}
