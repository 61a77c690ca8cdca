/** The layer under both tools and typed clients: where a request goes, with which credentials, within which limits. */
import type { Caller } from '../common/caller.js';
import { ConfigError } from '../common/errors.js';
import { lazy, memoized } from '../common/lazy.js';
import { isWrite } from '../openapi/effect.js';
import type { Route, Service } from '../openapi/operation.js';
import { parseBaseUrl, type Server } from './base-url.js';
import { type Authenticator, createFixedAuthenticator } from './credentials.js';
import { exchange, type RequestLimits, type Transport } from './exchange.js';
import { fetchTransport } from './fetch-transport.js';
import { MOST_REDIRECTS, redirectRequest } from './redirect.js';
import { formatTarget, type HttpRequest, requestWriter, setHeader } from './request.js';
import type { HttpResponse } from './response.js';
import { withRetries } from './retry.js';

export type { HttpResponse };
export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export const DEFAULT_LIMITS = { timeoutMs: 15_000, maxResponseBytes: 16 * 1024 * 1024, retries: 0 };

export interface ConnectionOptions {
  /** Replaces every server that the spec names. */
  readonly baseUrl?: string;
  readonly fetch?: Fetch;
  /** Secrets by security scheme. A basic one is `user:password`. */
  readonly credentials?: Readonly<Record<string, string | undefined>>;
  /** How long the upstream may take over one call, retries and redirects included. */
  readonly timeoutMs?: number;
  /** The most bytes of an answer, after decompression. */
  readonly maxResponseBytes?: number;
  /** How often to repeat a read after a 429, a 5xx or a network failure. */
  readonly retries?: number;
  readonly allowPlainHttp?: boolean;
  readonly tls?: TlsOptions;
}

/** PEM texts: the authority to trust in place of the usual ones, and a client certificate with its key. */
export interface TlsOptions {
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
}

export interface SendOptions {
  readonly signal?: AbortSignal;
  /** Whose session it is. */
  readonly caller?: Caller;
  /** Headers beside those that the spec declares. */
  readonly headers?: Readonly<Record<string, string>>;
  /** A write is never retried, and a lost answer to one is `OUTCOME_UNKNOWN`. Default: all but GET, HEAD and OPTIONS. */
  readonly writes?: boolean;
  /** Sees each request that is about to leave, redirects included, before it has credentials. Throws to refuse it. */
  authorize?(request: HttpRequest): void | Promise<void>;
  /** Wraps each attempt, credentials and all. It may add a header. */
  trace?(request: HttpRequest, send: () => Promise<HttpResponse>): Promise<HttpResponse>;
  /** Says whether a read may be redirected to this request, which lies below the base URL. Without it, none is. */
  mayFollow?(request: HttpRequest): boolean | Promise<boolean>;
}

/** Values by their names on the wire. */
export interface RequestInput {
  readonly path?: Readonly<Record<string, unknown>>;
  readonly query?: Readonly<Record<string, unknown>>;
  readonly header?: Readonly<Record<string, unknown>>;
  readonly cookie?: Readonly<Record<string, unknown>>;
  readonly body?: unknown;
}

export interface Connection {
  readonly baseUrl: string;
  /** Every form in which a credential goes out, for the redactor. */
  readonly secrets: readonly string[];
  readonly authenticator: Authenticator;
  /** Resolves with any status, also that of a redirect which it did not follow. Every failure is a `CallError`. */
  send(route: Route, input: RequestInput, options?: SendOptions): Promise<HttpResponse>;
  /** A GET of any URL, within this connection's limits. It carries no credential, and follows no redirect. */
  download(url: URL, options?: Pick<SendOptions, 'signal' | 'trace'>): Promise<HttpResponse>;
  /** The two halves of `send`, for a caller that changes the request in between. */
  buildRequest(route: Route, input: RequestInput): HttpRequest;
  sendRequest(route: Route, request: HttpRequest, options?: SendOptions): Promise<HttpResponse>;
}

/** Checks the options at once, with a `ConfigError`, and opens no socket until the first request. */
export function connect(
  service: Service,
  options: ConnectionOptions = {},
  authenticator: Authenticator = createFixedAuthenticator(service, options.credentials),
): Connection {
  const base = findBase(service, options);
  const timeoutMs = readLimit(options, 'timeoutMs', 1);
  const maxResponseBytes = readLimit(options, 'maxResponseBytes', 1);
  const retries = readLimit(options, 'retries', 0);
  const loadTransport = lazy(() => createTransport(options));
  // A client certificate is a credential too, so no other origin is shown it.
  const loadAnonymousTransport = lazy(() =>
    createTransport({ ...options, tls: options.tls && { ca: options.tls.ca } }),
  );
  const getWriter = memoized((route: Route) => requestWriter(route, findServer(route, base, options)));

  /** The one place that every leaving request passes. Credentials go on a copy, so no caller ever sees them. */
  async function dispatch(
    route: Route,
    request: HttpRequest,
    sendOptions: SendOptions,
    limits: RequestLimits,
    mayRepeat = true,
  ): Promise<HttpResponse> {
    if (mayRepeat) await sendOptions.authorize?.(request);
    const outgoing = { ...request, headers: { ...request.headers } };
    const isOwn = request.origin === base.origin;
    const reviews = isOwn ? await authenticator.authenticate(outgoing, route, sendOptions.caller) : [];
    const transport = await (isOwn ? loadTransport() : loadAnonymousTransport());
    const send = (): Promise<HttpResponse> => exchange(transport, outgoing, limits);
    const attempt = (): Promise<HttpResponse> => sendOptions.trace?.(outgoing, send) ?? send();
    const response = await (limits.writes || retries === 0 ? attempt() : withRetries(attempt, retries, limits));
    // A token that was refused is renewed. The upstream has not acted, so even a write can go once more.
    let isRepeated = false;
    for (const review of reviews) isRepeated = (await review(response, mayRepeat)) || isRepeated;
    if (isRepeated) return dispatch(route, request, sendOptions, limits, false);
    return { url: request.origin + formatTarget(request), ...response };
  }

  async function sendRequest(route: Route, first: HttpRequest, sendOptions: SendOptions = {}): Promise<HttpResponse> {
    const { signal, writes = isWrite(first.method), mayFollow } = sendOptions;
    const limits: RequestLimits = { timeoutMs, remainingMs: timeoutMs, maxResponseBytes, writes, signal };
    let request = first;
    for (let redirects = 0; ; redirects++) {
      const response = await dispatch(route, request, sendOptions, limits);
      if (!mayFollow || writes || redirects === MOST_REDIRECTS) return response;
      const next = redirectRequest(request, response, base, authenticator.secrets.all);
      if (!next || !(await mayFollow(next))) return response;
      request = next;
    }
  }

  return {
    baseUrl: base.origin + base.path,
    get secrets(): readonly string[] {
      return authenticator.secrets.all;
    },
    authenticator,
    async send(route, input, sendOptions) {
      const request = getWriter(route)(input);
      for (const [name, value] of Object.entries(sendOptions?.headers ?? {})) setHeader(request, name, value);
      return await sendRequest(route, request, sendOptions);
    },
    async download({ origin, pathname: path, search }, { signal, trace } = {}) {
      const request = { method: 'GET', origin, path, query: search.slice(1), headers: {} };
      const limits = { timeoutMs, remainingMs: timeoutMs, maxResponseBytes, writes: false, signal };
      const send = async (): Promise<HttpResponse> => exchange(await loadAnonymousTransport(), request, limits);
      // The trace's header goes on a copy, since the host of a file is no part of the trace.
      return trace?.({ ...request, headers: {} }, send) ?? send();
    },
    buildRequest: (route, input) => getWriter(route)(input),
    sendRequest,
  };
}

async function createTransport({ fetch, tls }: ConnectionOptions): Promise<Transport> {
  return fetch ? fetchTransport(fetch) : (await import('./undici-transport.js')).undiciTransport(tls);
}

function findBase(service: Service, { baseUrl = service.baseUrl, allowPlainHttp }: ConnectionOptions): Server {
  if (baseUrl === undefined)
    throw new ConfigError('The spec names no absolute server. Give one with --base-url (baseUrl).');
  const base = parseBaseUrl(baseUrl, allowPlainHttp);
  // A bare host completes a server that is only a path. With a closing slash, it means the root.
  if (service.relativeUrl === undefined || base.path !== '' || baseUrl.trim().endsWith('/')) return base;
  return parseBaseUrl(base.origin + new URL(service.relativeUrl, base.origin).pathname, allowPlainHttp);
}

function findServer({ server }: Route, base: Server, { baseUrl, allowPlainHttp }: ConnectionOptions): Server {
  if (!server || baseUrl !== undefined) return base;
  return parseBaseUrl(server.startsWith('/') ? base.origin + server : server, allowPlainHttp);
}

/** Node fires a longer timer at once. */
const MOST = 2 ** 31 - 1;

function readLimit(options: ConnectionOptions, name: keyof typeof DEFAULT_LIMITS, least: number): number {
  const value = options[name] ?? DEFAULT_LIMITS[name];
  if (Number.isInteger(value) && value >= least && value <= MOST) return value;
  throw new ConfigError(`${name} must be a whole number from ${least} to ${MOST}.`);
}
