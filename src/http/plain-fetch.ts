import type { Route } from '../openapi/operation.js';
import { type ConnectionOptions, connect, type Fetch } from './connection.js';
import { BODILESS, getHeader } from './response.js';

const ANY_ROUTE: Route = { method: 'GET', path: '/', parameters: [] };

/**
 * A fetch for what lies beside an API, such as its spec or its token endpoint: with that API's TLS settings, the proxy
 * and the usual limits. It adds no credential, follows no redirect, and takes text alone as a body.
 */
export function createPlainFetch(options: Omit<ConnectionOptions, 'baseUrl' | 'credentials'>): Fetch {
  return async (url, { method = 'GET', headers, body }) => {
    const { origin, pathname: path, search } = new URL(url);
    const connection = connect({ name: origin, securitySchemes: {} }, { ...options, baseUrl: origin });
    const request = {
      method,
      origin,
      path,
      query: search.slice(1),
      headers: { 'user-agent': 'specgate', ...Object.fromEntries(new Headers(headers)) },
      body: typeof body === 'string' ? body : undefined,
    };
    const response = await connection.sendRequest(ANY_ROUTE, request, { writes: false });
    return new Response(BODILESS.has(response.status) ? null : new Uint8Array(response.bytes), {
      status: response.status,
      headers: Object.keys(response.headers).map((name): [string, string] => [name, getHeader(response, name) ?? '']),
    });
  };
}
