/** Counts what is in progress, to turn away what is too much and to let the rest end at shutdown. */
import type { ServerResponse } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ToolServer } from '../../tools/tool-server.js';
import { CallQueue, InFlight, SHUTTING_DOWN } from '../call-queue.js';
import { type Incoming, listRequests } from '../message.js';
import { busy } from './replies.js';

/** How long shutdown waits for reads, and then for clients to take their answers. Writes get all the time they need. */
const READS_GRACE_MS = 20_000;
const ANSWERS_GRACE_MS = 2000;

export class Load {
  /** A call over SSE, or a write whose client has gone, outlives its request. Only a batch's calls ever wait here. */
  readonly #calls: CallQueue;
  readonly #requests = new InFlight<object>();

  constructor(
    toolServer: ToolServer,
    private readonly limit: number,
  ) {
    this.#calls = new CallQueue(toolServer, limit);
  }

  get toolServer(): ToolServer {
    return this.#calls.toolServer;
  }

  checkOpen(): void {
    if (this.#calls.isClosed) throw busy(SHUTTING_DOWN);
  }

  admitRequest(response: ServerResponse): void {
    this.#checkRoomIn(this.#requests);
    this.#countUntilClosed(response, [response]);
  }

  /** An answer to a question or a cancellation is always let in. Each request in a batch takes a place of its own. */
  admitMessages(incoming: Incoming, response: ServerResponse): void {
    const [first, ...others] = listRequests(incoming);
    if (first) this.#checkRoomIn(this.#calls.running);
    if (others.length > 0) this.#countUntilClosed(response, others);
  }

  async drain(): Promise<void> {
    this.#calls.close();
    await this.#calls.running.settled(READS_GRACE_MS);
    await this.toolServer.drain();
    // The SDK writes an answer some ticks after its call has ended.
    await nextTurn();
    await this.#requests.settled(ANSWERS_GRACE_MS);
  }

  #countUntilClosed(response: ServerResponse, requests: readonly object[]): void {
    for (const request of requests) this.#requests.add(request);
    response.on('close', () => {
      for (const request of requests) this.#requests.delete(request);
    });
  }

  #checkRoomIn({ size }: ReadonlySet<unknown>): void {
    this.checkOpen();
    if (size >= this.limit) throw busy('Too many requests are in progress.');
  }
}
