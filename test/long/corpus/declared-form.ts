/** Judges a request by the spec as it was published, and not by what the generator made of it. */
import { isDeepStrictEqual } from 'node:util';
import type { Operation } from '../../../src/openapi/operation.js';
import type { SeenRequest } from '../../support/upstream.js';

const DELIMITERS = { form: ',', simple: ',', spaceDelimited: ' ', pipeDelimited: '|' };
const isScalar = (value) => value !== null && typeof value !== 'object';

/** How `request` departs from the declared form of `key`. `operation` only says which argument is which. */
export function departuresOf(spec, key: string, operation: Operation, args, request: SeenRequest): string[] {
  const resolved = (node) => (node?.$ref ? resolved(pointedAt(spec, node.$ref)) : node);
  const [method, path] = key.split(/ (.*)/);
  const item = resolved(spec.paths[path]);
  const declared = item[method.toLowerCase()];
  const parameters = [...(declared.parameters ?? []), ...(item.parameters ?? [])].map(resolved);
  const given = Object.entries(operation.arguments)
    .filter(([name]) => args[name] !== undefined)
    .map(([name, argument]) => ({ place: argument.in, name: argument.wireName ?? name, value: args[name] }));

  const url = new URL(request.url, 'http://upstream.invalid');
  const inPath = valuesInPath(path, url, given);
  if (request.method !== method || !inPath) return [`route: ${request.method} ${request.url}`];
  const cookies = new URLSearchParams(request.headers.cookie?.replaceAll('; ', '&'));
  const seenAt = {
    path: (name) => [inPath.get(name)],
    query: (name) => url.searchParams.getAll(name),
    header: (name) => [request.headers[name.toLowerCase()]],
    cookie: (name) => cookies.getAll(name),
  };
  const departures = given.flatMap(({ place, name, value }) => {
    const parameter = parameters.find((candidate) => candidate.in === place && candidate.name === name);
    const expected = parameter && textsOf(parameter, value);
    const seen = seenAt[place]?.(name);
    return !expected || isDeepStrictEqual(seen, expected) ? [] : `${place}: ${name} is ${seen}, not ${expected}`;
  });
  const fields = given.filter(({ place }) => place === 'body').map(({ name, value }) => [name, value]);
  const payload = given.find(({ place }) => place === 'payload')?.value ?? (fields[0] && Object.fromEntries(fields));
  return payload === undefined
    ? departures
    : [...departures, ...bodyDepartures(resolved(declared.requestBody), payload, request)];
}

/** The texts that a scalar or a list of scalars must arrive as. Other shapes are left to the tests of each style. */
function textsOf(
  { in: place, content, style = /query|cookie/.test(place) ? 'form' : 'simple', explode = style === 'form' },
  value,
) {
  if (content || !DELIMITERS[style]) return undefined;
  if (isScalar(value)) return [String(value)];
  if (!Array.isArray(value) || value.length === 0 || !value.every(isScalar)) return undefined;
  return explode && /query|cookie/.test(place) ? value.map(String) : [value.join(DELIMITERS[style])];
}

function valuesInPath(template: string, { pathname, searchParams }: URL, given) {
  const [path, query] = template.split('#')[0].split('?');
  const pieces = path.split(/\{(.*?)\}/);
  // Two placeholders can share a segment, so each takes as many characters as its value has.
  const pattern = pieces.map((piece, index) => {
    if (index % 2 === 0) return encodeURI(decodeURI(piece)).replace(/[^\w/]/g, '\\$&');
    const { value } = given.find(({ place, name }) => place === 'path' && name === piece);
    return `((?:%..|[^/%])${isScalar(value) ? `{${Buffer.byteLength(String(value))}}` : '+'})`;
  });
  const values = pathname.match(`^/?${pattern.join('')}$`)?.slice(1);
  const written = [...new URLSearchParams(query)];
  if (!values || written.some(([name, value]) => !value.includes('{') && searchParams.get(name) !== value))
    return undefined;
  return new Map([
    ...written.map(([name, value]) => [value.slice(1, -1), searchParams.get(name)]),
    ...values.map((value, index) => [pieces[index * 2 + 1], decodeURIComponent(value)]),
  ]);
}

function bodyDepartures(requestBody, payload, { headers, body }: SeenRequest): string[] {
  const essence = (type = '') => type.split(';')[0].trim().toLowerCase();
  const sent = essence(headers['content-type']);
  const isDeclared = Object.keys(requestBody.content).some((type) => sent.startsWith(essence(type).split('*')[0]));
  if (!isDeclared) return [`media type: ${sent}`];
  if (sent.endsWith('json'))
    return isDeepStrictEqual(JSON.parse(body), payload) ? [] : [`JSON body: ${body}, not ${JSON.stringify(payload)}`];
  if (!/form/.test(sent) || isScalar(payload)) return body ? [] : ['body: empty'];
  const form = new URLSearchParams(body);
  const lost = Object.entries(payload).filter(([name, value]) => {
    if (!isScalar(value)) return false;
    return sent.startsWith('multipart') ? !body.includes(`name="${name}"`) : form.get(name) !== String(value);
  });
  return lost.map(([name]) => `form field: ${name}`);
}

function pointedAt(spec, pointer: string) {
  const steps = decodeURIComponent(pointer).split('/').slice(1);
  return steps.reduce((node, step) => node[step.replaceAll('~1', '/').replaceAll('~0', '~')], spec);
}
