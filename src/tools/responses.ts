/** Turns an upstream's answer into a tool's result, or into the error that the model reads. */
import { CallError } from '../common/errors.js';
import { clip } from '../common/text.js';
import type { HttpResponse } from '../http/connection.js';
import { CHECK_FIRST, redirected, toCallError, unreadable } from '../http/failures.js';
import { findLocation, isRedirect } from '../http/redirect.js';
import { decodeResponse, isStrayText } from '../http/response.js';
import type { Route } from '../openapi/operation.js';
import { extractReason } from '../privacy/reason.js';
import type { Redactor } from '../privacy/redactor.js';
import { Media } from '../results/media.js';

const LONGEST_REASON = 600;
/** A proxy gives these when it lost the answer of the server behind it. */
const LOST_BEHIND_A_PROXY = new Set([502, 504]);

export function toUpstreamError(
  answer: HttpResponse,
  writes: boolean,
  redactor: Redactor,
  advice: string | undefined,
): CallError {
  const { status } = answer;
  if (isRedirect(status)) {
    const failure = redirected(status);
    const location = findLocation(answer)?.href;
    const address = location ? ` It leads to ${clip(redactor.message(location), LONGEST_REASON)} .` : '';
    return toCallError({ ...failure, problem: failure.problem + address }, writes);
  }
  const body = decodeResponse(answer);
  const reason = extractReason(body.kind === 'json' ? body.value : body.kind === 'text' ? body.text : undefined);
  // Redacted before it is cut, so that no cut leaves half of a secret unrecognised.
  const shown = clip(redactor.message(reason), LONGEST_REASON);
  const sentences = [
    shown ? `HTTP ${status}: ${shown}` : `HTTP ${status}`,
    advice,
    writes && status >= 500 && CHECK_FIRST,
  ];
  const isLost = writes && LOST_BEHIND_A_PROXY.has(status);
  const code = isLost ? 'OUTCOME_UNKNOWN' : status === 404 ? 'NOT_FOUND' : 'UPSTREAM_ERROR';
  return new CallError(code, sentences.filter(Boolean).join('\n'), status);
}

/** The result of a success from an API that speaks JSON alone. */
export function readJsonResult(answer: HttpResponse, writes: boolean): { value: unknown; text?: string } {
  const body = decodeResponse(answer);
  if (body.kind === 'json') return body;
  if (body.kind === 'empty' && writes) return { value: { status: answer.status } };
  throw toCallError(unreadable(answer.status, 'JSON'), writes);
}

/** The result of a success that may be empty, JSON, text or a file. */
export function readResult(answer: HttpResponse, route: Route, writes: boolean): unknown {
  const body = decodeResponse(answer);
  switch (body.kind) {
    case 'json':
      return body.value;
    case 'empty':
      return { status: answer.status };
    case 'binary':
      return new Media(body.bytes, body.mediaType);
    case 'text':
      if (isStrayText(body.mediaType, route)) throw toCallError(unreadable(answer.status, 'JSON'), writes);
      return { mediaType: body.mediaType, text: body.text };
  }
}
