/** One client on this process's stdin and stdout, in either generation of the protocol. */
import type { Readable, Writable } from 'node:stream';
import { batchedLines } from '../common/batched-lines.js';
import { whenStopped } from '../common/stop-signals.js';
import type { ToolServer } from '../tools/tool-server.js';
import type { ServerInfo } from './answers.js';
import { CallQueue, InFlight } from './call-queue.js';
import { LineReader } from './lines.js';
import {
  type Incoming,
  isRequest,
  listRequests,
  MODERN_VERSION,
  type Outgoing,
  parseIncoming,
  RpcError,
  readCancelledId,
  readModernVersion,
  tooLarge,
  unsupportedVersion,
} from './message.js';
import { MessageTransport, Session } from './session.js';

/** A script that pipes requests in and closes its end still gets the answers that come this soon. */
const LAST_ANSWERS_MS = 700;
const MESSAGES_A_WRITE = 4;
/** Past this, answers wait as they are, and no more calls start. */
const MAX_UNREAD_BYTES = 1024 * 1024;
/** Reading goes on this far, to see cancellations and the end, and to serve a client that writes all before it reads. */
const READ_AHEAD = { bytes: 8 * 1024 * 1024, answers: 8192, queueFullness: 0.5 };

/** Resolves when the client has gone or a signal has come, and every write in flight is on record. */
export function serveStdio(toolServer: ToolServer, info: ServerInfo): Promise<void> {
  return new StdioServer(toolServer, info, process.stdin, process.stdout).serveUntil(whenStopped());
}

export class StdioServer {
  readonly #calls: CallQueue;
  readonly #legacy: Session;
  #modern?: Promise<MessageTransport>;
  readonly #writeLine: (line: string) => void;
  readonly #unanswered = new InFlight<unknown>();
  readonly #unsent: Outgoing[] = [];
  #bytesReadAhead = 0;

  constructor(
    toolServer: ToolServer,
    private readonly info: ServerInfo,
    private readonly input: Readable,
    private readonly output: Writable,
  ) {
    this.#calls = new CallQueue(toolServer);
    this.#calls.onAdvance = () => this.#paceReading();
    this.#legacy = new Session(this.#calls.toolServer, info, (message) => this.#send(message));
    this.#writeLine = batchedLines(output, MESSAGES_A_WRITE);
    output.on('drain', () => this.#flush());
  }

  async serveUntil(stopped: Promise<unknown>): Promise<void> {
    const broken = new Promise((resolve) => this.output.on('error', resolve));
    const cutShort = Promise.race([stopped, broken]).then(() => this.#calls.close());
    await Promise.race([this.#readToEnd(), cutShort]);
    this.input.removeAllListeners('data');
    await this.#waitForLastAnswers();
    this.#calls.close();
    // The calls that were refused just now get their answers.
    await new Promise((turned) => setImmediate(turned));
    await Promise.all([this.#legacy.close(), (await this.#modern)?.close()]);
    await Promise.all([this.#calls.running.settled(LAST_ANSWERS_MS), this.#calls.toolServer.drain()]);
  }

  #readToEnd(): Promise<unknown> {
    const lines = new LineReader({
      line: (text) => this.#receiveLine(text),
      tooLong: (id) => this.#send(tooLarge(id).response),
    });
    this.input.on('data', (chunk: Buffer) => {
      if (this.#unsent.length > 0) this.#bytesReadAhead += chunk.length;
      lines.push(chunk);
      this.#paceReading();
    });
    return new Promise((ended) => this.input.on('end', () => ended(lines.endLine())).on('error', ended));
  }

  #paceReading(): void {
    const isAhead =
      this.#bytesReadAhead > READ_AHEAD.bytes ||
      this.#unsent.length > READ_AHEAD.answers ||
      this.#calls.fullness > READ_AHEAD.queueFullness;
    if (isAhead) this.input.pause();
    else if (this.input.isPaused()) this.input.resume();
  }

  /** A backlog is worked off for as long as it keeps moving. */
  async #waitForLastAnswers(): Promise<void> {
    const before = this.#unanswered.size;
    const hasBacklog = this.#calls.fullness > 0 || this.#unsent.length > 0;
    await this.#unanswered.settled(LAST_ANSWERS_MS);
    if (hasBacklog && this.#unanswered.size < before) await this.#waitForLastAnswers();
  }

  #receiveLine(text: string): void {
    try {
      this.#receive(parseIncoming(text));
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      this.#send(error.response);
    }
  }

  #receive(incoming: Incoming): void {
    if (Array.isArray(incoming)) {
      this.#legacy.receive(incoming);
      for (const { id } of listRequests(incoming)) this.#unanswered.add(id);
      return;
    }
    const version = readModernVersion(incoming);
    if (isRequest(incoming)) {
      // The SDK checks the version of a connection's first request alone.
      if (typeof version === 'string' && version !== MODERN_VERSION) throw unsupportedVersion(version, incoming.id);
      this.#unanswered.add(incoming.id);
    }
    if (version === undefined) this.#legacy.receive(incoming);
    else this.#modern ??= this.#openModern();

    // A cancellation need not name its version.
    const cancelled = this.#unanswered.delete(readCancelledId(incoming));
    if (version !== undefined || cancelled) void this.#modern?.then((modern) => modern.onmessage?.(incoming));
  }

  async #openModern(): Promise<MessageTransport> {
    const { serveModern } = await import('./modern.js');
    const transport = new MessageTransport((message) => this.#send(message));
    serveModern(transport, this.#calls.toolServer, this.info);
    return transport;
  }

  #send(message: Outgoing): void {
    if (this.#unsent.length === 0 && this.#hasRoom()) this.#write(message);
    else if (this.#unsent.push(message) === 1) this.#calls.pause();
  }

  #hasRoom(): boolean {
    return this.output.writableLength < MAX_UNREAD_BYTES;
  }

  #flush(): void {
    while (this.#hasRoom()) {
      const message = this.#unsent.shift();
      if (!message) {
        this.#bytesReadAhead = 0;
        this.#calls.resume();
        return;
      }
      this.#write(message);
    }
  }

  #write(outgoing: Outgoing): void {
    this.#writeLine(JSON.stringify(outgoing));
    for (const message of Array.isArray(outgoing) ? outgoing : [outgoing]) {
      if (!('method' in message)) this.#unanswered.delete(message.id);
    }
  }
}
