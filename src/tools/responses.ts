/** Turns an upstream's answer into a tool's result, or into the error that the model reads. */
import { isUtf8 } from 'node:buffer';
import { CallError } from '../common/errors.js';
import type { JsonObject } from '../common/json.js';
import { getJsonLimits, JsonLimitError, LARGE_BYTES, parseLargeJson } from '../common/large-json.js';
import { clip } from '../common/text.js';
import { whileHolding } from '../http/buffer-pool.js';
import { CHECK_FIRST, redirected, toCallError, tooManyValues, unreadable } from '../http/failures.js';
import { isRedirect } from '../http/redirect.js';
import {
  classifyText,
  type DecodedBody,
  decodeResponse,
  decodeText,
  findBodyType,
  getHeader,
  type HttpResponse,
} from '../http/response.js';
import { retryAfterMs } from '../http/retry.js';
import type { Operation, Route, Service } from '../openapi/operation.js';
import type { FieldMarks } from '../privacy/marks.js';
import { extractReason } from '../privacy/reason.js';
import type { Redactor } from '../privacy/redactor.js';
import { Media, readAsText } from '../results/media.js';
import { TOTAL_HEADERS } from './paging.js';

const BOM = '\uFEFF';
const LONGEST_REASON = 600;
/** A proxy gives these when it lost the answer of the server behind it. */
const LOST_BEHIND_A_PROXY = new Set([502, 504]);

const USUAL_HEADERS = ['location', 'etag', 'retry-after', 'link', 'content-range', ...TOTAL_HEADERS];
/** Credentials, and what describes bytes that the model never sees. */
const NEVER_SHOWN =
  /cookie|authorization|authentication-info|^(content-(length|encoding)|transfer-encoding|connection)$/;

export function toUpstreamError(
  response: HttpResponse,
  writes: boolean,
  redactor: Redactor,
  advice: string | undefined,
  { etag, ...headers }: JsonObject = {},
): CallError {
  const { status } = response;
  if (isRedirect(status)) return withHeaders(toCallError(redirected(status), writes), headers);
  // Redacted before it is cut, so that no cut leaves half of a secret unrecognised.
  const reason = clip(findReason(response, redactor), LONGEST_REASON);
  const waitMs = retryAfterMs(response);
  const lines = [
    reason ? `HTTP ${status}: ${reason}` : `HTTP ${status}`,
    waitMs !== undefined && `The upstream asks you to wait ${Math.ceil(waitMs / 1000)} seconds.`,
    advice,
    writes && status >= 500 && CHECK_FIRST,
  ];
  const isLost = writes && LOST_BEHIND_A_PROXY.has(status);
  const code = isLost ? 'OUTCOME_UNKNOWN' : status === 404 ? 'NOT_FOUND' : 'UPSTREAM_ERROR';
  // Outside a conflict, an ETag is that of the error's own text.
  const shown = etag && (status === 409 || status === 412) ? { etag, ...headers } : headers;
  return withHeaders(new CallError(code, lines.filter(Boolean).join('\n'), status), shown);
}

function withHeaders({ code, message, status }: CallError, headers: JsonObject): CallError {
  return new CallError(code, message, status, Object.keys(headers).length > 0 ? { headers } : undefined);
}

function findReason(response: HttpResponse, redactor: Redactor): string {
  if (response.bytes.length > LARGE_BYTES) return `Its body of ${response.bytes.length} bytes is too large to read.`;
  const body = decodeResponse(response);
  const value = body.kind === 'json' ? body.value : 'text' in body ? body.text : undefined;
  return redactor.withListed(value).message(extractReason(value));
}

/** Beside a 2xx, these are successes: a redirect that the operation declares, and "not modified". */
export function isDeclaredAnswer({ status }: HttpResponse, { redirects = [] }: Route): boolean {
  return status === 304 || (isRedirect(status) && (redirects.includes(String(status)) || redirects.includes('3XX')));
}

/** The result of a success from an API that speaks JSON alone. */
export async function readJsonResult(response: HttpResponse, writes: boolean): Promise<unknown> {
  const body = await readBody(response, undefined, writes);
  if (body.kind === 'json') return body.value;
  if (body.kind === 'empty' && writes) return { status: response.status };
  throw toCallError(unreadable(response.status, 'JSON'), writes);
}

interface ReadOptions {
  readonly writes: boolean;
  readonly marks?: FieldMarks;
  notice(text: string): void;
}

/** The result of a success that may be empty, JSON, text or a file. */
export async function readResult(response: HttpResponse, operation: Operation, options: ReadOptions): Promise<unknown> {
  const { status, bytes } = response;
  if (status >= 300) {
    if (status !== 304) options.notice('The redirect was not followed. Its address is the header "location".');
    return { status };
  }
  const body = await readBody(response, operation, options.writes);
  if (body.kind === 'json') return body.value;
  if (body.kind === 'empty') return { status };
  if (body.kind === 'stray') throw toCallError(unreadable(status, 'JSON'), options.writes);

  const text = body.kind === 'text' ? body.text : readAsText(bytes);
  if (text === undefined) return new Media(bytes, body.mediaType);
  // Private fields are marked by their paths, which only parsed data has.
  if ((options.marks?.private ?? operation.secretFields) && /^\s*[[{]/.test(text)) {
    const asJson = { status, headers: { 'content-type': 'application/json' }, bytes: Buffer.from(text) };
    const parsed = await readBody(asJson, undefined, options.writes);
    if (parsed.kind === 'json') return parsed.value;
  }
  if (text.includes('\uFFFD') && !isUtf8(bytes)) options.notice('\uFFFD stands for bytes that are not valid text.');
  // A file that is written back must not lose its byte order mark.
  const start = bytes.toString('utf8', 0, 3) === BOM ? BOM : '';
  return { mediaType: body.mediaType, text: start + text };
}

async function readBody(response: HttpResponse, route: Route | undefined, writes: boolean): Promise<DecodedBody> {
  const { bytes, status } = response;
  if (bytes.length <= LARGE_BYTES) return decodeResponse(response, route);
  const type = findBodyType(response, route);
  const { charset, mayBeJson } = type;
  if (!charset || !mayBeJson) return decodeResponse(response, route);

  const isPlain = charset === 'utf-8' && bytes[0] !== 0xef;
  const limits = getJsonLimits(bytes.length);
  const parse = (): Promise<unknown> =>
    parseLargeJson(isPlain ? bytes : Buffer.from(decodeText(bytes, charset)), limits);
  try {
    return { kind: 'json', value: await whileHolding(bytes.length, parse) };
  } catch (error) {
    if (error instanceof JsonLimitError) throw toCallError(tooManyValues(status, error.message), writes);
    return classifyText(decodeText(bytes, charset), type);
  }
}

/** The headers that mean something to a caller: the usual few, and those that the operation declares. */
export function selectHeaders(
  response: HttpResponse,
  { responseHeaders = [] }: Route,
  { securitySchemes }: Service,
): Record<string, string> | undefined {
  const names = [...USUAL_HEADERS, 'content-disposition', ...responseHeaders].filter((name) =>
    Object.hasOwn(response.headers, name),
  );
  const isCredential = (name: string): boolean =>
    Object.values(securitySchemes).some((scheme) => 'name' in scheme && scheme.name.toLowerCase() === name);
  const shown = names.filter((name) => !NEVER_SHOWN.test(name) && !isCredential(name));
  return shown.length > 0
    ? Object.fromEntries(shown.map((name) => [name, getHeader(response, name) ?? '']))
    : undefined;
}
