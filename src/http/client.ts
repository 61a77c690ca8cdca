/** The typed client: openapi-fetch for the types, the middleware and the result, over the tools' own HTTP layer. */

import createClient, { type FetchOptions, mergeHeaders } from 'openapi-fetch';
import { parseJson } from '../common/exact-json.js';
import { isWrite } from '../openapi/effect.js';
import type { Route, Service } from '../openapi/operation.js';
import { parseBaseUrl } from './base-url.js';
import { type ClientMethod, REFUSED_OPTIONS, type TypedClient } from './client-types.js';
import { type ConnectionOptions, connect, type HttpResponse, type RequestInput } from './connection.js';
import { invalid, redirected, toCallError, unreadable } from './failures.js';
import { findLocation, isRedirect } from './redirect.js';
import { type HttpRequest, setHeader } from './request.js';
import { BODILESS, decodeResponse, decodeText, findBodyType } from './response.js';

export interface ClientOptions extends ConnectionOptions {
  /** Sent with every request. */
  readonly headers?: Readonly<Record<string, string>>;
}

export interface RoutedService extends Service {
  /** By key, such as `GET /jobs/{id}`. */
  readonly operations: Readonly<Record<string, Route>>;
}

type AnyOperation = { parameters: Omit<RequestInput, 'body'>; requestBody?: { content: { '*/*': unknown } } };
type CallOptions = Partial<FetchOptions<AnyOperation>>;

const METHODS: readonly ClientMethod[] = ['GET', 'PUT', 'POST', 'DELETE', 'OPTIONS', 'HEAD', 'PATCH', 'TRACE'];
/** `Response` refuses a later status. */
const LAST_STATUS = 599;

/** The answer behind each `Response`. One that a middleware made has none. */
const answers = new WeakMap<Response, HttpResponse>();

export function createTypedClient<Paths extends object>(
  service: RoutedService,
  options?: ClientOptions,
): TypedClient<Paths>;
export function createTypedClient(service: RoutedService, options: ClientOptions = {}): object {
  const connection = connect(service, options);
  const core = createClient<Record<string, Record<Lowercase<ClientMethod>, AnyOperation>>>();
  const { allowPlainHttp } = options;
  const usualHeaders = { ...options.headers };

  async function request(method: ClientMethod, path: string, init: CallOptions = {}): Promise<unknown> {
    const key = `${method} ${path}`;
    const route = service.operations[key];
    if (!route) throw invalid(`${service.name} has no operation ${key}.`);
    const refused = REFUSED_OPTIONS.find((name) => init[name] !== undefined);
    if (refused) throw invalid(`${refused} cannot be set for one call. Create another client instead.`);

    const { params, body, querySerializer, bodySerializer } = init;
    const written = connection.buildRequest(route, {
      ...params,
      query: querySerializer ? undefined : params?.query,
      body: bodySerializer ? undefined : body,
    });
    const send: (path: string, init: CallOptions) => Promise<{ response: Response; error?: unknown }> = core[method];
    const result = await send(path, {
      ...init,
      // Headers are in their style already, and openapi-fetch asks for the path only when it has path values.
      params: { ...params, path: params?.path ?? {}, header: undefined },
      headers: combineHeaders(written.headers, usualHeaders, init.headers),
      pathSerializer: () => written.origin + written.path,
      querySerializer: querySerializer ?? (() => written.query),
      bodySerializer: bodySerializer ?? (() => written.body),
      fetch: async (sent: Request) => {
        const outgoing = await fromFetchRequest(sent);
        // A middleware may have pointed the request elsewhere.
        if (outgoing.origin !== written.origin) parseBaseUrl(outgoing.origin, allowPlainHttp);
        return toFetchResponse(await connection.sendRequest(route, outgoing, { signal: sent.signal }), route, sent);
      },
    });
    // openapi-fetch parses the body of an error itself, and rounds its numbers.
    const answer = answers.get(result.response);
    return answer && result.error !== undefined ? { ...result, error: readError(answer) } : result;
  }

  const calls = METHODS.map((method) => [method, request.bind(undefined, method)]);
  return { ...Object.fromEntries(calls), use: core.use, eject: core.eject };
}

function combineHeaders(...layers: CallOptions['headers'][]): Headers {
  try {
    return mergeHeaders(...layers);
  } catch {
    // The error of `Headers` quotes the value, which may be a secret.
    throw invalid('A header has a name or a value that HTTP does not allow.');
  }
}

async function fromFetchRequest(request: Request): Promise<HttpRequest> {
  const { origin, pathname, search } = new URL(request.url);
  const body = request.body ? new Uint8Array(await request.arrayBuffer()) : undefined;
  const outgoing: HttpRequest = {
    method: request.method,
    origin,
    path: pathname,
    query: search.slice(1),
    headers: {},
    body,
  };
  for (const [name, value] of request.headers) setHeader(outgoing, name, value);
  return outgoing;
}

function toFetchResponse(answer: HttpResponse, route: Route, { method }: Request): Response {
  const { status, bytes } = answer;
  if (isRedirect(status)) {
    // The address may be private, so it stays out of the message.
    throw Object.assign(toCallError(redirected(status), isWrite(method)), { location: findLocation(answer)?.href });
  }
  if (status > LAST_STATUS) throw toCallError(unreadable(status, 'valid HTTP'), isWrite(method));
  const response = new Response(BODILESS.has(status) ? null : bytes, { status });
  for (const [name, values = []] of Object.entries(answer.headers)) {
    for (const value of [values].flat()) response.headers.append(name, value);
  }
  if (method !== 'HEAD') {
    // The bytes are whole and decompressed. Given their length, openapi-fetch leaves the parsing to `json`.
    response.headers.delete('content-encoding');
    response.headers.delete('transfer-encoding');
    response.headers.set('content-length', String(bytes.length));
  }
  answers.set(response, answer);
  return Object.assign(response, { json: async () => readData(answer, route) });
}

/** Unlike `Response.json`, this keeps large integers exact, and takes text and files too. */
function readData(answer: HttpResponse, route: Route): unknown {
  const body = decodeResponse(answer, route);
  switch (body.kind) {
    case 'empty':
      return undefined;
    case 'json':
      return body.value;
    case 'binary':
      return new Blob([body.bytes], { type: body.mediaType });
    case 'text':
      return body.text;
    case 'stray':
      throw toCallError(unreadable(answer.status, 'JSON'), isWrite(route.method));
  }
}

/** As in openapi-fetch, an error is JSON if it parses, whatever its type, and otherwise text. */
function readError(answer: HttpResponse): unknown {
  const text = decodeText(answer.bytes, findBodyType(answer).charset);
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}
