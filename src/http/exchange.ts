/** One request and its answer, with every limit in one place, whatever carries the bytes. */
import type { CallError } from '../common/errors.js';
import type { HttpResponse } from './connection.js';
import { CANCELLED, redirected, type TransportError, timedOut, toCallError, tooLarge } from './failures.js';
import type { HttpRequest } from './request.js';

/** Carries a request, and reports to the exchange what becomes of it. */
export type Transport = (request: HttpRequest, exchange: Exchange) => void;

export interface RequestLimits {
  readonly timeoutMs: number;
  readonly maxResponseBytes: number;
  readonly writes: boolean;
  readonly signal?: AbortSignal;
}

const REDIRECTS = new Set([300, 301, 302, 303, 307, 308]);
/** A server may give these once it has done the write. The others say that it belongs elsewhere. */
const AFTER_A_WRITE = new Set([302, 303]);

export class Exchange {
  /** From now on, the upstream may act on the request. */
  mayHaveLeft = false;
  isOver = false;
  /** Set by the transport: stops the traffic when the exchange ends early. */
  abort?: (reason: Error) => void;
  status = 0;
  #headers: HttpResponse['headers'] = {};
  #chunks: Uint8Array[] = [];
  #size = 0;
  readonly #timer: NodeJS.Timeout;
  readonly #cancel = (): void => this.fail(CANCELLED);

  constructor(
    readonly terms: RequestLimits,
    remainingMs: number,
    private readonly resolve: (answer: HttpResponse) => void,
    private readonly reject: (error: CallError) => void,
  ) {
    // The exchange ends itself, so the deadline holds even for a transport that ignores `abort`.
    this.#timer = setTimeout(() => this.fail(timedOut(terms.timeoutMs)), remainingMs);
    if (terms.signal?.aborted) this.#cancel();
    else terms.signal?.addEventListener('abort', this.#cancel);
  }

  begin(status: number, headers: HttpResponse['headers']): void {
    this.status = status;
    this.#headers = headers;
    if (!REDIRECTS.has(status)) return;
    this.mayHaveLeft = AFTER_A_WRITE.has(status);
    this.fail(redirected(status));
  }

  /** Takes the next bytes of the answer, after decompression. */
  receive(chunk: Uint8Array): void {
    this.#size += chunk.length;
    if (this.allows(this.#size)) this.#chunks.push(chunk);
  }

  /** Ends the exchange if `size` is past the cap. */
  allows(size: number): boolean {
    if (size > this.terms.maxResponseBytes) this.fail(tooLarge(this.terms.maxResponseBytes));
    return !this.isOver;
  }

  finish(): void {
    if (this.isOver) return;
    const bytes = Buffer.concat(this.#chunks, this.#size);
    this.#end();
    this.resolve({ status: this.status, headers: this.#headers, bytes });
  }

  fail(mishap: TransportError): void {
    if (this.isOver) return;
    this.#end();
    const error = toCallError(mishap, this.terms.writes && this.mayHaveLeft);
    this.reject(error);
    this.abort?.(error);
  }

  #end(): void {
    this.isOver = true;
    this.#chunks = [];
    clearTimeout(this.#timer);
    this.terms.signal?.removeEventListener('abort', this.#cancel);
  }
}

export function exchange(
  transport: Transport,
  request: HttpRequest,
  terms: RequestLimits,
  remainingMs = terms.timeoutMs,
): Promise<HttpResponse> {
  return new Promise((resolve, reject) => {
    const started = new Exchange(terms, remainingMs, resolve, reject);
    if (!started.isOver) transport(request, started);
  });
}
