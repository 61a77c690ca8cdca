import type { ConnectionOptions, HttpResponse } from '../../src/http/connection.js';
import { connect } from '../../src/http/connection.js';
import type { Parameter, Route, Service } from '../../src/openapi/operation.js';
import { type Responder, startUpstream } from '../support/upstream.js';

export const service: Service = {
  name: 'shop',
  securitySchemes: {
    token: { type: 'bearer' },
    login: { type: 'basic' },
    headerKey: { type: 'apiKey', in: 'header', name: 'X-Key' },
    queryKey: { type: 'apiKey', in: 'query', name: 'api key' },
    cookieKey: { type: 'apiKey', in: 'cookie', name: 'session' },
  },
};

/** A parameter in its location's default style. */
export function parameter(place: Parameter['in'], name: string, more: Partial<Parameter> = {}): Parameter {
  const isForm = place === 'query' || place === 'cookie';
  return { in: place, name, style: isForm ? 'form' : 'simple', explode: isForm, ...more };
}

export const read: Route = { method: 'GET', path: '/items', parameters: [] };
export const write: Route = {
  ...read,
  method: 'POST',
  body: { mediaType: 'application/json', encoding: 'json', required: false },
};

/** A connection to a new loopback upstream. */
export async function connected(respond?: Responder, options: ConnectionOptions = {}) {
  const upstream = await startUpstream(respond);
  return { ...upstream, ...connect(service, { baseUrl: upstream.url, ...options }) };
}

export const transports = [
  ['undici', undefined],
  ['an injected fetch', fetch],
] as const;

/** The status of an answer, or the code of the failure. */
export const settle = (sent: Promise<HttpResponse>) =>
  sent.then(
    ({ status }) => status,
    ({ code }) => code,
  );
