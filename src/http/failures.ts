/** How a request can fail, in its caller's words. No message holds a URL or a value, since either may be private. */
import { CallError } from '../common/errors.js';

export const CHECK_FIRST = 'The write may have taken effect: check before you repeat it.';
const TRY_LATER = 'Try later; if it lasts, the operator should check the base URL.';

export function invalid(problem: string): CallError {
  return new CallError('INVALID_ARGUMENTS', `${problem} Nothing was sent.`);
}

/** What ended an exchange. The advice holds for a read, and for a write that never left. */
export interface TransportError {
  readonly code: 'TIMEOUT' | 'CANCELLED' | 'RESPONSE_TOO_LARGE' | 'UPSTREAM_UNREACHABLE' | 'UPSTREAM_ERROR';
  readonly problem: string;
  readonly advice?: string;
  readonly status?: number;
}

export const CANCELLED: TransportError = { code: 'CANCELLED', problem: 'The caller cancelled.' };

export function timedOut(timeoutMs: number): TransportError {
  return { code: 'TIMEOUT', problem: `The upstream gave no whole answer within ${timeoutMs} ms.`, advice: TRY_LATER };
}

export function tooLarge(maxBytes: number): TransportError {
  return {
    code: 'RESPONSE_TOO_LARGE',
    problem: `The answer is larger than ${maxBytes} bytes.`,
    advice: 'Ask for less: a smaller page, or a narrower filter.',
  };
}

export function redirected(status: number): TransportError {
  return {
    code: 'UPSTREAM_ERROR',
    problem: `HTTP ${status}: the upstream redirects, and redirects are not followed.`,
    advice: 'If the API has moved, the operator should change the base URL.',
    status,
  };
}

export function unreadable(status: number, expected: string): TransportError {
  return {
    code: 'UPSTREAM_ERROR',
    problem: `HTTP ${status}: the answer is not ${expected}.`,
    advice: TRY_LATER,
    status,
  };
}

export function unreachable(error: unknown): TransportError {
  const problem = `The connection to the upstream failed (${findSystemCode(error) ?? 'network error'}).`;
  return { code: 'UPSTREAM_UNREACHABLE', problem, advice: TRY_LATER };
}

export function toCallError({ code, problem, advice, status }: TransportError, mayHaveWritten: boolean): CallError {
  return mayHaveWritten
    ? new CallError('OUTCOME_UNKNOWN', `${problem} ${CHECK_FIRST}`, status)
    : new CallError(code, advice ? `${problem} ${advice}` : problem, status);
}

/** A code such as `ECONNREFUSED`. Fetch keeps it in the error's cause. */
export function findSystemCode(error: unknown): string | undefined {
  const source = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  return source instanceof Error && 'code' in source && typeof source.code === 'string' ? source.code : undefined;
}
