/** One session on this process's stdin and stdout. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage, RequestId } from '@modelcontextprotocol/sdk/types.js';
import type { Gate } from '../tools/gate.js';
import type { ServerInfo } from './answers.js';
import { bindGate } from './handlers.js';
import { LineReader } from './lines.js';
import { checkedMessage, parseMessage, RpcError, tooLarge } from './message.js';

/** A script that pipes requests in and closes its end still gets the answers that come this soon. */
const LAST_ANSWERS_MS = 600;

/** Resolves when the client has gone or a signal has come, and every write in flight is on record. */
export async function serveStdio(gate: Gate, info: ServerInfo): Promise<void> {
  const { stdin, stdout } = process;
  const unanswered = new Set<RequestId | undefined>();
  let onAllAnswered: (() => void) | undefined;
  const write = (message: JSONRPCMessage): boolean => stdout.write(`${JSON.stringify(message)}\n`);
  const transport: Transport = {
    async start() {},
    async send(message) {
      write(message);
      if (!('method' in message) && unanswered.delete(message.id) && unanswered.size === 0) onAllAnswered?.();
    },
    async close() {
      transport.onclose?.();
    },
  };
  const server = new Server(info);
  bindGate(server, gate);
  await server.connect(transport);

  const lines = new LineReader({
    tooLong: (id) => write(tooLarge(id).response),
    line(text) {
      try {
        const message = checkedMessage(parseMessage(text));
        if ('method' in message && 'id' in message) unanswered.add(message.id);
        transport.onmessage?.(message);
      } catch (error) {
        if (!(error instanceof RpcError)) throw error;
        write(error.response);
      }
    },
  });
  await new Promise((over) => {
    stdin.on('data', (chunk: Buffer) => lines.push(chunk)).on('end', () => over(lines.endLine()));
    for (const stream of [stdin, stdout]) stream.on('error', over);
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, over);
  });
  stdin.pause();
  if (unanswered.size > 0)
    await Promise.race([new Promise<void>((done) => (onAllAnswered = done)), sleep(LAST_ANSWERS_MS)]);
  await server.close();
  await gate.drain();
}
