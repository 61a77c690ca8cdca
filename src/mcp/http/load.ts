/** Counts what is in progress, to turn away what is too much and to let the rest end at shutdown. */
import type { ServerResponse } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { CallResult, ClientSession, ToolServer } from '../../tools/tool-server.js';
import { InFlight } from '../in-flight.js';
import { busy } from './replies.js';

/** How long shutdown waits for reads, and then for clients to take their answers. Writes get all the time they need. */
const READS_GRACE_MS = 20_000;
const ANSWERS_GRACE_MS = 2000;

type Ask = NonNullable<ClientSession['ask']>;

export class Load {
  /** The tool server, with its calls counted: one over SSE, or a write whose client has gone, outlives its request. */
  readonly toolServer: ToolServer;
  readonly #calls = new InFlight<Promise<CallResult>>();
  readonly #requests = new InFlight<ServerResponse>();
  readonly #withdrawals = new Set<(answer: false) => void>();
  #isClosing = false;

  constructor(
    toolServer: ToolServer,
    private readonly limit: number,
  ) {
    this.toolServer = {
      ...toolServer,
      call: (name, args, caller) => {
        const call = toolServer.call(
          name,
          args,
          caller?.ask ? { ...caller, ask: this.#untilClosing(caller.ask) } : caller,
        );
        this.#calls.add(call);
        return call.finally(() => this.#calls.delete(call));
      },
    };
  }

  checkOpen(): void {
    if (this.#isClosing) throw busy('The server is shutting down.');
  }

  admitRequest(response: ServerResponse): void {
    this.#checkRoomIn(this.#requests);
    this.#requests.add(response);
    response.on('close', () => this.#requests.delete(response));
  }

  admitCall(): void {
    this.#checkRoomIn(this.#calls);
  }

  async drain(): Promise<void> {
    this.#isClosing = true;
    for (const withdraw of this.#withdrawals) withdraw(false);
    await this.#calls.settled(READS_GRACE_MS);
    await this.toolServer.drain();
    // The SDK writes an answer some ticks after its call has ended.
    await nextTurn();
    await this.#requests.settled(ANSWERS_GRACE_MS);
  }

  #checkRoomIn({ size }: ReadonlySet<unknown>): void {
    this.checkOpen();
    if (size >= this.limit) throw busy('Too many requests are in progress.');
  }

  /** No answer can reach a server that has stopped listening, so an open question counts as a no. */
  #untilClosing(ask: Ask): Ask {
    return (question) =>
      new Promise((resolve) => {
        if (this.#isClosing) return resolve(false);
        this.#withdrawals.add(resolve);
        void ask(question)
          .then(resolve, () => resolve(false))
          .finally(() => this.#withdrawals.delete(resolve));
      });
  }
}
