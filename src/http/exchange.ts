/** One request and its answer, with every limit in one place, whatever carries the bytes. */
import type { CallError } from '../common/errors.js';
import { PooledBuffer } from './buffer-pool.js';
import { CANCELLED, refusedByProxy, type TransportError, timedOut, toCallError, tooLarge } from './failures.js';
import type { HttpRequest } from './request.js';
import type { HttpResponse } from './response.js';

/** Carries a request, and reports to the exchange what becomes of it. */
export type Transport = (request: HttpRequest, exchange: Exchange) => void;

export interface RequestLimits {
  readonly timeoutMs: number;
  /** What the upstream has left of `timeoutMs`. Each attempt and each redirect uses some up. */
  remainingMs: number;
  readonly maxResponseBytes: number;
  readonly writes: boolean;
  readonly signal?: AbortSignal;
}

export class Exchange {
  /** From now on, the upstream may act on the request. */
  mayHaveLeft = false;
  isOver = false;
  /** Set by the transport: stops the traffic when the exchange ends early. */
  abort?: (reason: Error) => void;
  /** Zero until the answer begins. */
  status = 0;
  #headers: HttpResponse['headers'] = {};
  readonly #buffer: PooledBuffer;
  #clock?: { readonly timer: NodeJS.Timeout; readonly startedAt: number };
  readonly #cancel = (): void => this.fail(CANCELLED);

  constructor(
    readonly limits: RequestLimits,
    private readonly resolve: (response: HttpResponse) => void,
    private readonly reject: (error: CallError) => void,
  ) {
    // An upstream hangs up on an answer that waits too long, and that of a write cannot be asked for again.
    this.#buffer = new PooledBuffer(limits.writes);
    this.#startClock();
    if (limits.signal?.aborted) this.#cancel();
    else limits.signal?.addEventListener('abort', this.#cancel);
  }

  begin(status: number, headers: HttpResponse['headers']): void {
    this.status = status;
    this.#headers = headers;
    if (status === 407) this.fail(refusedByProxy(status));
  }

  /** Takes the next bytes of the answer. After `false`, the transport reads no more until `whenRoom` calls back. */
  receive(chunk: Uint8Array): boolean {
    const { maxResponseBytes } = this.limits;
    if (this.#buffer.size + chunk.length > maxResponseBytes) this.fail(tooLarge(maxResponseBytes));
    return this.isOver || this.#buffer.add(chunk);
  }

  /** The wait is ours and not the upstream's, so the clock stands still. */
  whenRoom(resume: () => void): void {
    this.#stopClock();
    this.#buffer.whenRoom(() => {
      if (this.isOver) return;
      this.#startClock();
      resume();
    });
  }

  /** Resolves once there is room for an answer of any allowed size. */
  async reserveRoom(): Promise<void> {
    if (!this.#buffer.takeTurn()) await new Promise<void>((resume) => this.#buffer.whenRoom(resume));
  }

  /** The last byte has come. `decode` undoes a compression, and gives nothing once it has failed the exchange. */
  async finish(decode?: (bytes: Buffer) => Promise<Buffer | undefined>): Promise<void> {
    if (this.isOver) return;
    this.#stopClock();
    const received = this.#buffer.take();
    const bytes = decode && received.length > 0 ? await decode(received) : received;
    if (!bytes || this.isOver) return;
    this.#end();
    this.resolve({ status: this.status, headers: this.#headers, bytes });
  }

  fail(failure: TransportError): void {
    if (this.isOver) return;
    this.#end();
    const error = toCallError(failure, this.limits.writes && this.mayHaveLeft);
    this.reject(error);
    this.abort?.(error);
  }

  /** The exchange ends itself, so the deadline holds even for a transport that ignores `abort`. */
  #startClock(): void {
    if (this.#clock) return;
    const expire = (): void => {
      if (this.#clock?.timer === timer) this.fail(timedOut(this.limits.timeoutMs));
    };
    // Sockets are read once more first, since an answer may have come while this process was busy.
    const timer = setTimeout(() => setImmediate(expire), Math.max(1, Math.ceil(this.limits.remainingMs)));
    this.#clock = { timer, startedAt: performance.now() };
  }

  #stopClock(): void {
    if (!this.#clock) return;
    clearTimeout(this.#clock.timer);
    this.limits.remainingMs -= performance.now() - this.#clock.startedAt;
    this.#clock = undefined;
  }

  #end(): void {
    this.isOver = true;
    this.#stopClock();
    this.#buffer.release();
    this.limits.signal?.removeEventListener('abort', this.#cancel);
  }
}

export function exchange(transport: Transport, request: HttpRequest, limits: RequestLimits): Promise<HttpResponse> {
  return new Promise((resolve, reject) => {
    const started = new Exchange(limits, resolve, reject);
    if (!started.isOver) transport(request, started);
  });
}
