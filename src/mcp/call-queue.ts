/** Bounds the calls in flight on any transport, and lets them end at shutdown. */
import type { CallResult, ClientSession, ToolServer } from '../tools/tool-server.js';

type Ask<Question> = (question: Question) => Promise<boolean | undefined>;

interface WaitingCall {
  readonly bytes: number;
  start(): void;
  refuse(reason: string): void;
}

/** For one client, on stdio or on a program's own transport. */
const CALLS_AT_ONCE = 64;
const MAX_WAITING_CALLS = 16_384;
const MAX_WAITING_BYTES = 32 * 1024 * 1024;

export const SHUTTING_DOWN = 'The server is shutting down.';

/** Work that has begun and not ended. */
export class InFlight<Item> extends Set<Item> {
  #onEmpty?: () => void;

  override delete(item: Item): boolean {
    const wasThere = super.delete(item);
    if (this.size === 0) this.#onEmpty?.();
    return wasThere;
  }

  /** Resolves when nothing is left, or the time is up. One waits at a time. */
  async settled(withinMs: number): Promise<void> {
    if (this.size === 0) return;
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#onEmpty = resolve;
      timer = setTimeout(resolve, withinMs);
    });
    clearTimeout(timer);
  }
}

export class CallQueue {
  /** The same tools, whose calls wait their turn. No upstream's timeout runs while a call waits. */
  readonly toolServer: ToolServer;
  /** A write counts until it ends, even when its client has cancelled it or gone. */
  readonly running = new InFlight<Promise<CallResult>>();
  /** Hears that the queue may have got shorter. */
  onAdvance?: () => void;

  readonly #waiting = new Set<WaitingCall>();
  readonly #questions = new Set<(answer: undefined) => void>();
  #waitingBytes = 0;
  #isPaused = false;
  #isClosed = false;

  constructor(
    private readonly tools: ToolServer,
    private readonly limit = CALLS_AT_ONCE,
  ) {
    this.toolServer = { ...tools, call: (name, args, client) => this.#call(name, args, client) };
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** From 0, when no call waits, to 1, when the next is refused. */
  get fullness(): number {
    return Math.max(this.#waiting.size / MAX_WAITING_CALLS, this.#waitingBytes / MAX_WAITING_BYTES);
  }

  /** Starts no more calls, for as long as the client is not taking its answers. */
  pause(): void {
    this.#isPaused = true;
  }

  resume(): void {
    this.#isPaused = false;
    this.#advance();
  }

  /** Refuses the calls that have not begun. No answer can come any more, so an open question counts as a no. */
  close(): void {
    this.#isClosed = true;
    for (const call of this.#waiting) call.refuse(SHUTTING_DOWN);
    for (const withdraw of this.#questions) withdraw(undefined);
    this.tools.stopWaiting?.();
  }

  #call(name: string, args: unknown, client?: ClientSession): Promise<CallResult> {
    if (this.#isClosed) return Promise.resolve(refusal(SHUTTING_DOWN));
    if (this.#hasRoom() && this.#waiting.size === 0) return this.#run(name, args, client);
    if (this.fullness >= 1) return Promise.resolve(refusal('Too many calls are waiting.'));

    return new Promise((resolve) => {
      const end = (result: CallResult | Promise<CallResult>): void => {
        this.#waiting.delete(call);
        this.#waitingBytes -= call.bytes;
        client?.signal?.removeEventListener('abort', cancel);
        resolve(result);
      };
      const cancel = (): void => call.refuse('The call was cancelled while it waited.');
      const call: WaitingCall = {
        bytes: JSON.stringify([name, args]).length,
        start: () => end(this.#run(name, args, client)),
        refuse: (reason) => end(refusal(reason)),
      };
      this.#waiting.add(call);
      this.#waitingBytes += call.bytes;
      if (client?.signal?.aborted) cancel();
      else client?.signal?.addEventListener('abort', cancel);
    });
  }

  #hasRoom(): boolean {
    return !this.#isPaused && this.running.size < this.limit;
  }

  #run(name: string, args: unknown, client?: ClientSession): Promise<CallResult> {
    const { ask, offerPage } = client ?? {};
    const asking = (ask ?? offerPage) && {
      ask: ask && this.#untilClosed(ask),
      offerPage: offerPage && this.#untilClosed(offerPage),
    };
    const call = this.tools.call(name, args, asking ? { ...client, ...asking } : client);
    const release = (): void => {
      this.running.delete(call);
      // A turn later this call's answer has been written, and has paused the queue if the client is not reading.
      if (this.#waiting.size > 0) setImmediate(() => this.#advance());
    };
    this.running.add(call);
    call.then(release, release);
    return call;
  }

  #advance(): void {
    for (const call of this.#waiting) {
      if (!this.#hasRoom()) break;
      call.start();
    }
    this.onAdvance?.();
  }

  #untilClosed<Question>(ask: Ask<Question>): Ask<Question> {
    return (question) =>
      new Promise((resolve) => {
        if (this.#isClosed) return resolve(undefined);
        this.#questions.add(resolve);
        void ask(question)
          .then(resolve, () => resolve(undefined))
          .finally(() => this.#questions.delete(resolve));
      });
  }
}

function refusal(reason: string): CallResult {
  const text = `SERVER_BUSY: ${reason} Nothing was done; try again shortly.`;
  return { content: [{ type: 'text', text }], isError: true };
}
