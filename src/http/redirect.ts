/** Where a redirect leads (RFC 9110, section 15.4), and which ones a read can follow safely. */
import { unescape as percentDecode } from 'node:querystring';
import type { Server } from './base-url.js';
import type { HttpRequest } from './request.js';
import { getHeader, type HttpResponse } from './response.js';

export const MOST_REDIRECTS = 5;
/** Of a path that is matched against the operations' templates. */
export const LONGEST_PATH = 1024;
const REDIRECTS = new Set([300, 301, 302, 303, 307, 308]);
/** Servers differ on these, so the route that one of them would serve need not be the one that we judged. */
const AMBIGUOUS_PATH = /\/\/|;|%(?:5c|00|25[\da-f]{2})|(?:\/|%2f)(?:\.|%2e){1,2}(?:\/|%2f|$)/i;

export function isRedirect(status: number): boolean {
  return REDIRECTS.has(status);
}

/** The address in `Location`, which may be relative to the request's. */
export function findLocation(response: HttpResponse): URL | undefined {
  const location = getHeader(response, 'location');
  return (location && URL.parse(location, response.url)) || undefined;
}

/** The request that follows a redirect, if that is a plain read of something below the base URL. */
export function redirectRequest(
  request: HttpRequest,
  response: HttpResponse,
  base: Server,
  secrets: readonly string[],
): HttpRequest | undefined {
  const { status } = response;
  const isPlainRead = request.method === 'GET' || request.method === 'HEAD';
  // A read that is a POST may be a write at another address. Only a 303 turns it into a GET.
  if (!isRedirect(status) || !(isPlainRead || status === 303)) return undefined;
  const url = findLocation(response);
  if (url?.origin !== base.origin || request.origin !== base.origin || url.username || url.password) return undefined;
  if (!`${url.pathname}/`.startsWith(`${base.path}/`) || AMBIGUOUS_PATH.test(url.pathname)) return undefined;
  if (url.pathname.length > LONGEST_PATH) return undefined;

  // Servers copy the query into the address, with a key that is about to be added again.
  const pairs = url.search.slice(1).split('&');
  const query = pairs.filter((pair) => !secrets.includes(percentDecode(pair.slice(pair.indexOf('=') + 1)))).join('&');
  const { 'content-type': _, ...headers } = request.headers;
  return { method: isPlainRead ? request.method : 'GET', origin: url.origin, path: url.pathname, query, headers };
}
