/**
 * Hands a request straight to a server's fallback handler. The SDK's own dispatch first tries every message as two kinds
 * of response, which adds a tenth to the CPU time of a call.
 */
import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { ErrorCode, type JSONRPCMessage, type JSONRPCRequest } from '@modelcontextprotocol/sdk/types.js';
import { getMessage } from '../common/errors.js';
import { RpcError } from './message.js';
import type { Sender } from './sender.js';

export class DirectCalls {
  readonly #open = new Map<unknown, AbortController>();

  constructor(
    private readonly server: Server,
    private readonly reply: (message: JSONRPCMessage) => void,
  ) {}

  /** A request that is cancelled gets no reply. */
  async answer(request: JSONRPCRequest, sender?: Sender): Promise<void> {
    const { server } = this;
    const { id } = request;
    const controller = new AbortController();
    const { signal } = controller;
    this.#open.set(id, controller);
    let reply: JSONRPCMessage;
    try {
      const result = await server.fallbackRequestHandler?.(request, {
        signal,
        requestId: id,
        authInfo: sender,
        _meta: request.params?._meta,
        sendNotification: async (notification) =>
          signal.aborted ? undefined : server.notification(notification, { relatedRequestId: id }),
        sendRequest: (question, schema, options) =>
          server.request(question, schema, { ...options, relatedRequestId: id }),
      });
      reply = { result: result ?? {}, jsonrpc: '2.0', id };
    } catch (error) {
      const code = error instanceof RpcError ? error.code : ErrorCode.InternalError;
      reply = { jsonrpc: '2.0', id, error: { code, message: getMessage(error) } };
    }
    if (this.#open.get(id) === controller) this.#open.delete(id);
    if (!signal.aborted) this.reply(reply);
  }

  cancel(id: unknown): void {
    this.#open.get(id)?.abort();
  }

  cancelAll(): void {
    for (const controller of this.#open.values()) controller.abort();
  }
}
