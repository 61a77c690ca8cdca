/** How a request can fail, in its caller's words. No message holds a URL or a value, since either may be private. */
import { CallError, getMessage } from '../common/errors.js';

export const CHECK_FIRST = 'The write may have taken effect: check before you repeat it.';
const ASK_FOR_LESS = 'Ask for less: a smaller page, or a narrower filter.';
const TRY_LATER = 'Try later; if it lasts, the operator should check the base URL.';

/** Failures to connect, by their codes in OpenSSL and Node. */
const CONNECTION_CURES: readonly (readonly [code: RegExp, advice: string])[] = [
  [
    /SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|^CERT_(UNTRUSTED|SIGNATURE_FAILURE)|^INVALID_CA/,
    'No trusted authority signed its TLS certificate. The operator should give the certificate of its authority with --ca FILE (ca), or in NODE_EXTRA_CA_CERTS.',
  ],
  [
    /^CERT_(HAS_EXPIRED|NOT_YET_VALID|REVOKED)/,
    "Its TLS certificate is not valid today. The operator should check this machine's clock, or have the certificate renewed.",
  ],
  [
    /ALTNAME_INVALID|^HOSTNAME_MISMATCH/,
    'Its TLS certificate is for another host name. The operator should use a name from the certificate in the base URL.',
  ],
  [
    /^ERR_SSL_.*ALERT_(CERTIFICATE|BAD_CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE)/,
    'It refused the TLS handshake, as servers do that want a client certificate. The operator should set cert and key to one that it accepts.',
  ],
  [
    /^ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG|UNSUPPORTED_PROTOCOL|.*ALERT_PROTOCOL_VERSION)/,
    'That port speaks plain http, or a TLS older than 1.2. The operator should check the scheme and the port of the base URL.',
  ],
  [/^(ENOTFOUND|EAI_AGAIN)$/, `Its host name was not found. ${TRY_LATER}`],
  [/^(ECONNREFUSED|UND_ERR_CONNECT_TIMEOUT)$/, TRY_LATER],
];
/** Under TLS 1.3 a server can refuse a client's certificate in this way. It proves nothing about a write. */
const HUNG_UP = /^(UND_ERR_SOCKET|ECONNRESET|EPIPE)$/;
const MAY_WANT_CERTIFICATE = `${TRY_LATER} An https server may also hang up for want of a client certificate that it accepts (cert and key).`;
/** undici tells of a proxy's refusal in the message alone. */
const PROXY_STATUS = /^Proxy [\w ]+\((\d{3})\)/;

export function invalid(problem: string): CallError {
  return new CallError('INVALID_ARGUMENTS', `${problem} Nothing was sent.`);
}

/** What ended an exchange. The advice holds for a read, and for a write that never left. */
export interface TransportError {
  readonly code: 'TIMEOUT' | 'CANCELLED' | 'RESPONSE_TOO_LARGE' | 'UPSTREAM_UNREACHABLE' | 'UPSTREAM_ERROR';
  readonly problem: string;
  readonly advice?: string;
  readonly status?: number;
  /** It proves that the upstream did not act on the request. */
  readonly hadNoEffect?: boolean;
}

export const CANCELLED: TransportError = { code: 'CANCELLED', problem: 'The caller cancelled.' };

export function timedOut(timeoutMs: number): TransportError {
  return { code: 'TIMEOUT', problem: `The upstream gave no whole answer within ${timeoutMs} ms.`, advice: TRY_LATER };
}

export function tooLarge(maxBytes: number): TransportError {
  return {
    code: 'RESPONSE_TOO_LARGE',
    problem: `The answer is larger than ${maxBytes} bytes.`,
    advice: ASK_FOR_LESS,
  };
}

export function tooManyValues(status: number, excess: string): TransportError {
  return { code: 'RESPONSE_TOO_LARGE', problem: `HTTP ${status}: the answer has ${excess}.`, advice: ASK_FOR_LESS };
}

export function redirected(status: number): TransportError {
  return {
    code: 'UPSTREAM_ERROR',
    problem: `HTTP ${status}: the upstream redirects, and the redirect was not followed.`,
    advice:
      'If this one resource has moved, call again with its new name, which "location" gives. If the whole API has moved, the operator should change the base URL.',
    status,
    // A server may give these two once it has done the write. The others say that it belongs elsewhere.
    hadNoEffect: status !== 302 && status !== 303,
  };
}

export function refusedByProxy(status: number): TransportError {
  return {
    code: 'UPSTREAM_UNREACHABLE',
    problem: `The proxy answered HTTP ${status}, and did not pass the request on.`,
    advice:
      status === 407
        ? 'The operator should put a login that it accepts in HTTPS_PROXY or HTTP_PROXY, as in http://user:password@host:port, or name the upstream in NO_PROXY.'
        : 'The operator should let the proxy reach the upstream, or name the upstream in NO_PROXY.',
    hadNoEffect: true,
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
  const cause = findRootCause(error);
  const [, proxyStatus] = PROXY_STATUS.exec(getMessage(cause)) ?? [];
  if (proxyStatus) return refusedByProxy(Number(proxyStatus));
  const systemCode = findSystemCode(cause) ?? 'network error';
  const [, cure] = CONNECTION_CURES.find(([code]) => code.test(systemCode)) ?? [];
  return {
    code: 'UPSTREAM_UNREACHABLE',
    problem: `The connection to the upstream failed (${systemCode}).`,
    advice: cure ?? (HUNG_UP.test(systemCode) ? MAY_WANT_CERTIFICATE : TRY_LATER),
    hadNoEffect: cure !== undefined,
  };
}

export function toCallError(failure: TransportError, mayHaveWritten: boolean): CallError {
  const { code, problem, advice, status, hadNoEffect } = failure;
  return mayHaveWritten && !hadNoEffect
    ? new CallError('OUTCOME_UNKNOWN', `${problem} ${CHECK_FIRST}`, status)
    : new CallError(code, advice ? `${problem} ${advice}` : problem, status);
}

/** A code such as `ECONNREFUSED`. */
export function findSystemCode(error: unknown): string | undefined {
  const cause = findRootCause(error);
  return cause instanceof Error && 'code' in cause && typeof cause.code === 'string' ? cause.code : undefined;
}

/** Fetch and proxies wrap the error of the socket. */
function findRootCause(error: unknown): unknown {
  return error instanceof Error && error.cause instanceof Error ? findRootCause(error.cause) : error;
}
