/** The layer under both tools and typed clients: where a request goes, with which credentials, within which limits. */
import { ConfigError } from '../common/errors.js';
import { memoized } from '../common/lazy.js';
import type { Route, Service } from '../openapi/operation.js';
import { parseBaseUrl } from './base-url.js';
import type { ConnectionOptions, HttpResponse, SendOptions } from './connection.js';
import { type Credential, credentialsFor, readCredentials } from './credentials.js';
import { exchange, type RequestLimits, type Transport } from './exchange.js';
import { fetchTransport } from './fetch-transport.js';
import { type HttpRequest, type RequestWriter, requestWriter } from './request.js';
import { withRetries } from './retry.js';

export const DEFAULT_LIMITS = { timeoutMs: 15_000, maxResponseBytes: 16 * 1024 * 1024, retries: 0 };

interface Channel {
  readonly baseUrl: string;
  readonly secrets: readonly string[];
  writerOf(route: Route): RequestWriter;
  deliver(route: Route, request: HttpRequest, options?: SendOptions): Promise<HttpResponse>;
}

interface Plan {
  readonly write: RequestWriter;
  readonly credentials: readonly Credential[];
}

export function isWrite(method: string): boolean {
  return method !== 'GET' && method !== 'HEAD' && method !== 'OPTIONS';
}

export function openChannel(service: Service, options: ConnectionOptions): Channel {
  const url = options.baseUrl ?? service.baseUrl;
  if (url === undefined)
    throw new ConfigError('The spec names no absolute server. Give one with --base-url (baseUrl).');
  const base = parseBaseUrl(url, options.allowPlainHttp);
  const credentials = readCredentials(service, options.credentials);
  const timeoutMs = readLimit(options, 'timeoutMs', 1);
  const maxResponseBytes = readLimit(options, 'maxResponseBytes', 1);
  const retries = readLimit(options, 'retries', 0);
  let transport: Transport | undefined = options.fetch && fetchTransport(options.fetch);

  const planRoute = memoized((route: Route): Plan => {
    const own = options.baseUrl === undefined ? route.server : undefined;
    const server = own ? parseBaseUrl(own.startsWith('/') ? base.origin + own : own, options.allowPlainHttp) : base;
    return { write: requestWriter(route, server), credentials: credentialsFor(route, credentials) };
  });

  function carry(carrier: Transport, request: HttpRequest, terms: RequestLimits): Promise<HttpResponse> {
    if (terms.writes || retries === 0) return exchange(carrier, request, terms);
    return withRetries((remainingMs) => exchange(carrier, request, terms, remainingMs), retries, terms);
  }

  return {
    baseUrl: base.origin + base.path,
    secrets: [...new Set([...credentials.values()].flatMap(({ forms }) => forms))].filter(Boolean),
    writerOf: (route) => planRoute(route).write,
    deliver(route, request, { signal, writes = isWrite(request.method) } = {}) {
      if (request.origin === base.origin)
        for (const credential of planRoute(route).credentials) credential.addTo(request);
      const terms: RequestLimits = { timeoutMs, maxResponseBytes, writes, signal };
      if (transport) return carry(transport, request, terms);
      return import('./undici-transport.js').then(async ({ undiciTransport }) => {
        transport ??= await undiciTransport();
        return carry(transport, request, terms);
      });
    },
  };
}

/** Node fires a longer timer at once. */
const MOST = 2 ** 31 - 1;

function readLimit(options: ConnectionOptions, name: keyof typeof DEFAULT_LIMITS, least: number): number {
  const value = options[name] ?? DEFAULT_LIMITS[name];
  if (Number.isInteger(value) && value >= least && value <= MOST) return value;
  throw new ConfigError(`${name} must be a whole number from ${least} to ${MOST}.`);
}
