/** The SDK's server for a program that brings its own transport. */
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import pLimit from 'p-limit';
import type { ToolServer } from '../tools/tool-server.js';
import type { ServerInfo } from './answers.js';
import { CallQueue } from './call-queue.js';
import { bindTools, buildServerOptions } from './handlers.js';

export type { McpServer };

/** The SDK's stdio transport adds a listener for each message that waits, and Node warns past ten. */
const SENDS_AT_ONCE = 8;
const MAX_UNSENT_MESSAGES = 32_768;

class QueuedServer extends McpServer {
  readonly #calls: CallQueue;

  constructor(toolServer: ToolServer, info: ServerInfo) {
    super({ ...info }, buildServerOptions(toolServer));
    this.#calls = new CallQueue(toolServer);
    bindTools(this.server, this.#calls.toolServer);
  }

  override connect(transport: Transport): Promise<void> {
    this.#calls.resume();
    holdCallsWhileUnread(transport, this.#calls);
    return super.connect(transport);
  }

  /** Cancels the reads and the calls that wait, and resolves when every write in flight is on record. */
  override async close(): Promise<void> {
    await super.close();
    await this.#calls.toolServer.drain();
  }
}

export function createMcpServer(toolServer: ToolServer, info: ServerInfo): McpServer {
  return new QueuedServer(toolServer, info);
}

/** A transport cannot be told to stop reading, so a client that only ever sends is cut off in the end. */
function holdCallsWhileUnread(transport: Transport, calls: CallQueue): void {
  const send = transport.send.bind(transport);
  const inTurn = pLimit(SENDS_AT_ONCE);
  let unsent = 0;
  transport.send = async (message, options) => {
    if (++unsent >= SENDS_AT_ONCE) calls.pause();
    if (unsent === MAX_UNSENT_MESSAGES) await transport.close();
    await inTurn(send, message, options).finally(() => {
      if (--unsent < SENDS_AT_ONCE) calls.resume();
    });
  };
}
