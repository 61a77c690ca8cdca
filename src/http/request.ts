/** Turns a route and its values into the request that goes on the wire. */
import { stringifyJson } from '../common/exact-json.js';
import { isObject } from '../common/json.js';
import type { Parameter, ParameterLocation, Route, Serialization } from '../openapi/operation.js';
import { createMatcher } from '../openapi/safe-pattern.js';
import type { Server } from './base-url.js';
import { type Content, encodeBody } from './body.js';
import type { RequestInput } from './connection.js';
import { invalid } from './failures.js';
import { pathValue, splitTemplate } from './path.js';
import { asItIs, expand, isAbsent, joinPairs, percentEncode, toPairs } from './styles.js';

export interface HttpRequest {
  readonly method: string;
  readonly origin: string;
  readonly path: string;
  /** Without its `?`. */
  query: string;
  /** By lower-case name. */
  readonly headers: Record<string, string>;
  body?: Content;
}

export type RequestWriter = (input: RequestInput) => HttpRequest;

const SIMPLE: Serialization = { style: 'simple', explode: false };
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
export const HEADER_VALUE = /^[\t -~]*$/;
/** These say where a request goes and where it ends, so the transport alone sets them. */
const FRAMING = /^(host|content-length|transfer-encoding|connection|keep-alive|upgrade|expect|accept-encoding)$/;

/** Does once what every request of a route shares. */
export function requestWriter(route: Route, server: Server): RequestWriter {
  const template = splitTemplate(route.path);
  const parameters = new Map(route.parameters.map((parameter) => [`${parameter.in} ${parameter.name}`, parameter]));
  const defaults = route.parameters.filter((parameter) => parameter.default !== undefined);
  const rivals = route.rivals?.map((pattern) => createMatcher(new RegExp(pattern, 'u')));

  function fillPath(values: RequestInput['path']): string {
    const filled = template.map((piece, index) => {
      if (index % 2 === 0) return piece;
      const parameter = parameters.get(`path ${piece}`);
      const value = values && Object.hasOwn(values, piece) ? values[piece] : undefined;
      return pathValue(piece, parameter?.json && !isAbsent(value) ? stringifyJson(value) : value, parameter ?? SIMPLE);
    });
    return filled.join('');
  }

  /** An unknown name is refused: were it dropped, a misspelt filter would match everything. */
  function given(input: RequestInput, place: ParameterLocation): [Parameter, unknown][] {
    const found: [Parameter, unknown][] = [];
    for (const [name, value] of Object.entries(input[place] ?? {})) {
      if (isAbsent(value)) continue;
      const parameter = parameters.get(`${place} ${name}`);
      if (!parameter) throw invalid(`${route.method} ${route.path} has no ${place} parameter "${name}".`);
      if (parameter.explode && /^(form|cookie)$/.test(parameter.style) && isObject(value))
        refuseImpostor(parameter, value);
      found.push([parameter, parameter.json ? stringifyJson(value) : value]);
    }
    return found;
  }

  /** An exploded object's keys become parameters, so one could stand in for another that is pinned or bounded. */
  function refuseImpostor({ name, in: place, json }: Parameter, value: object): void {
    const taken = !json && Object.keys(value).find((key) => key !== name && parameters.has(`${place} ${key}`));
    if (taken) throw invalid(`"${name}" cannot hold "${taken}", which is a parameter of its own.`);
  }

  function joined(input: RequestInput, place: ParameterLocation, separator: string): string {
    const pairs = given(input, place).flatMap(([parameter, value]) =>
      toPairs(parameter.name, value, parameter, parameter.style === 'cookie' ? asCookieText : percentEncode),
    );
    return joinPairs(pairs, separator);
  }

  return (input) => {
    // A few specs write a fixed query into the path.
    const [path = '', query = ''] = fillPath(input.path).split('?');
    if (rivals?.some((matches) => matches(path))) {
      throw invalid(`These path values address another operation than ${route.method} ${route.path}. Call that one.`);
    }
    const request: HttpRequest = {
      method: route.method,
      origin: server.origin,
      path: server.path + path,
      query,
      headers: { accept: route.accept ?? 'application/json', 'user-agent': 'specgate' },
      body: undefined,
    };
    if (input.query) addQuery(request, joined(input, 'query', '&'));
    for (const parameter of defaults) setHeader(request, parameter.name, parameter.default ?? '');
    if (input.header) {
      for (const [parameter, value] of given(input, 'header')) {
        setHeader(request, parameter.name, expand(parameter.name, value, parameter, asItIs));
      }
    }
    if (input.cookie) addCookies(request, joined(input, 'cookie', '; '));
    if (input.body !== undefined) {
      if (!route.body) throw invalid(`${route.method} ${route.path} takes no body.`);
      const { content, contentType } = encodeBody(input.body, route.body, request.headers['content-type']);
      request.body = content;
      request.headers['content-type'] = contentType;
    }
    return request;
  };
}

export function setHeader({ headers }: HttpRequest, name: string, value: string): void {
  if (!HEADER_NAME.test(name) || !HEADER_VALUE.test(value)) {
    throw invalid(`The header ${JSON.stringify(name)} can hold only printable ASCII, on one line.`);
  }
  const key = name.toLowerCase();
  if (!FRAMING.test(key)) headers[key] = value;
}

/** The `cookie` style escapes nothing, so what would end the cookie is refused (RFC 6265, 4.1.1). */
function asCookieText(text: string): string {
  if (/^[!#-+\--:<-[\]-~]*$/.test(text)) return text;
  throw invalid('This cookie can hold only ASCII without spaces, quotes, commas, semicolons and backslashes.');
}

export function isSettableHeader(name: string): boolean {
  return HEADER_NAME.test(name) && !FRAMING.test(name.toLowerCase());
}

export function addQuery(request: HttpRequest, query: string): void {
  if (query) request.query = request.query ? `${request.query}&${query}` : query;
}

export function addCookies({ headers }: HttpRequest, cookies: string): void {
  if (cookies) headers.cookie = headers.cookie ? `${headers.cookie}; ${cookies}` : cookies;
}

export function formatTarget({ path, query }: HttpRequest): string {
  return query ? `${path}?${query}` : path;
}
