import { join } from 'node:path';
import { connectStdio } from '../../support/executable.js';
import { scratchFolder } from '../../support/scratch.js';
import { type Responder, startUpstream } from '../../support/upstream.js';

export const text = { type: 'string' };
export const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });

export function operation(operationId: string | undefined, more: object = {}) {
  return { operationId, responses: { 200: { description: 'OK' } }, ...more };
}

export function parameter(place: string, name: string, schema: object = text, more: object = {}) {
  return { in: place, name, schema, ...(place === 'path' && { required: true }), ...more };
}

export function body(schema: object, mediaType = 'application/json', more: object = {}) {
  return { requestBody: { required: true, content: { [mediaType]: { schema, ...more } } } };
}

export function object(properties: object, more: object = {}) {
  return { type: 'object', properties, ...more };
}

export function document(paths: object, more: object = {}) {
  return { openapi: '3.0.3', info: { title: 'Test', version: '1' }, paths, ...more };
}

export function specFile(spec: object) {
  return join(scratchFolder({ 'api.json': JSON.stringify(spec) }), 'api.json');
}

interface Options {
  flags?: string[];
  env?: Record<string, string>;
  respond?: Responder;
  elicit?: Parameters<typeof connectStdio>[1]['elicit'];
}

/** The built executable on a spec, in front of a loopback upstream. */
export async function serveSpec(
  spec: object | string,
  { flags = ['--allow-writes'], env, respond, elicit }: Options = {},
) {
  const { url, requests } = await startUpstream(respond);
  const file = typeof spec === 'string' ? spec : specFile(spec);
  const client = await connectStdio(['serve', '--spec', file, '--base-url', url, ...flags], { env, elicit });
  return { client, requests };
}
