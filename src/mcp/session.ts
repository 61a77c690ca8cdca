/** A server of SDK 1.x, on a connection whose bytes we read and write ourselves. */
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  InitializeRequestParamsSchema,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
} from '@modelcontextprotocol/sdk/types.js';
import type { ToolServer } from '../tools/tool-server.js';
import type { ServerInfo } from './answers.js';
import { DirectCalls } from './direct-calls.js';
import { bindTools, buildServerOptions } from './handlers.js';
import {
  BATCH_VERSION,
  type Batch,
  gatherReplies,
  INVALID_REQUEST,
  type Incoming,
  isHandshake,
  isRequest,
  listRequests,
  noBatches,
  type Outgoing,
  parseParams,
  type Reply,
  RpcError,
  readCancelledId,
} from './message.js';
import type { Sender } from './sender.js';

/** `about` is the request that a notification or a question belongs to. */
type Send<Message> = (message: Message, about?: RequestId) => void;

/** An SDK's end of the connection. Give it messages through `onmessage`. */
export class MessageTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: () => void;

  constructor(private readonly write: Send<JSONRPCMessage>) {}

  async start(): Promise<void> {}

  async send(message: JSONRPCMessage, options?: { relatedRequestId?: RequestId }): Promise<void> {
    this.write(message, options?.relatedRequestId);
  }

  /** The SDK then cancels the calls in flight and withdraws its questions. */
  async close(): Promise<void> {
    this.onclose?.();
  }
}

/** Serves the protocol up to 2025-11-25. */
export class Session {
  readonly #transport = new MessageTransport((message, about) => this.#write(message, about));
  /** Where the reply goes, for each open request that came in a batch. */
  readonly #batched = new Map<unknown, (reply?: Reply) => void>();
  readonly #calls: DirectCalls;
  #takesBatches = false;

  constructor(
    toolServer: ToolServer,
    info: ServerInfo,
    private readonly send: Send<Outgoing>,
    options?: { shared: boolean },
  ) {
    const server = new Server(info, buildServerOptions(toolServer));
    bindTools(server, toolServer, options);
    this.#calls = new DirectCalls(server, (reply) => this.#write(reply));
    // The server listens before `connect` first waits, and this transport cannot fail to start.
    void server.connect(this.#transport);
  }

  /** Throws an `RpcError` for a batch that is refused whole. */
  receive(incoming: Incoming, sender?: Sender): void {
    if (Array.isArray(incoming)) this.#receiveBatch(incoming, sender);
    else if (isHandshake(incoming)) this.#shakeHands(incoming);
    else if (isRequest(incoming) && incoming.method === 'tools/call') void this.#calls.answer(incoming, sender);
    else {
      const cancelled = readCancelledId(incoming);
      this.#settle(cancelled);
      this.#calls.cancel(cancelled);
      this.#transport.onmessage?.(incoming, sender && { authInfo: sender });
    }
  }

  close(): Promise<void> {
    this.#calls.cancelAll();
    return this.#transport.close();
  }

  #shakeHands(request: JSONRPCRequest): void {
    try {
      this.#takesBatches = parseParams(InitializeRequestParamsSchema, request).protocolVersion === BATCH_VERSION;
      this.#transport.onmessage?.(request);
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      this.send(error.response);
    }
  }

  #receiveBatch(batch: Batch, sender?: Sender): void {
    if (!this.#takesBatches) throw noBatches();
    const ids = listRequests(batch).map(({ id }) => id);
    if (ids.some((id, index) => ids.indexOf(id) < index || this.#batched.has(id))) {
      throw new RpcError(INVALID_REQUEST, 'Each request in a batch needs an id of its own. Nothing was done.');
    }
    const gather = gatherReplies(batch, (replies) => replies.length > 0 && this.send(replies));
    for (const member of batch) {
      if (isRequest(member)) this.#batched.set(member.id, gather);
      if (!(member instanceof RpcError)) this.receive(member, sender);
    }
  }

  #write(message: JSONRPCMessage, about?: RequestId): void {
    if ('method' in message || !this.#settle(message.id, message)) this.send(message, about);
  }

  /** Tells whether the request was part of a batch. */
  #settle(id: unknown, reply?: Reply): boolean {
    this.#batched.get(id)?.(reply);
    return this.#batched.delete(id);
  }
}
