import type { Transport, TransportSendOptions } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';

type Write = (message: JSONRPCMessage, options?: Pick<TransportSendOptions, 'relatedRequestId'>) => void;

/** An SDK's end of a connection whose bytes we read and write ourselves. Give it messages through `onmessage`. */
export class MessageTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;

  constructor(private readonly write: Write) {}

  async start(): Promise<void> {}

  async send(...outgoing: Parameters<Write>): Promise<void> {
    this.write(...outgoing);
  }

  /** The SDK then cancels the calls in flight and withdraws its questions. */
  async close(): Promise<void> {
    this.onclose?.();
  }
}
