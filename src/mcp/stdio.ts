/** One client on this process's stdin and stdout, in either generation of the protocol. */
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { batchedLines } from '../common/batched-lines.js';
import type { ToolServer } from '../tools/tool-server.js';
import type { ServerInfo } from './answers.js';
import { InFlight } from './in-flight.js';
import { LineReader } from './lines.js';
import { checkedMessage, isModern, isRequest, parseMessage, RpcError, tooLarge } from './message.js';
import { MessageTransport } from './message-transport.js';
import { openSession } from './session.js';

type Listener = (message: JSONRPCMessage) => void;

/** A script that pipes requests in and closes its end still gets the answers that come this soon. */
const LAST_ANSWERS_MS = 700;
const MESSAGES_A_WRITE = 4;

/** Resolves when the client has gone or a signal has come, and every write in flight is on record. */
export async function serveStdio(toolServer: ToolServer, info: ServerInfo): Promise<void> {
  const unanswered = new InFlight<unknown>();
  const writeLine = batchedLines(process.stdout, MESSAGES_A_WRITE);
  function reply(message: JSONRPCMessage): void {
    writeLine(JSON.stringify(message));
    if (!('method' in message)) unanswered.delete(message.id);
  }
  const legacy = openSession(new MessageTransport(reply), toolServer, info);
  let modern: Promise<MessageTransport> | undefined;

  function receive(message: JSONRPCMessage): void {
    const cancels = 'method' in message && message.method === 'notifications/cancelled';
    if (cancels) unanswered.delete(message.params?.requestId);
    if (isRequest(message)) unanswered.add(message.id);
    if (isModern(message)) {
      modern ??= import('./modern/stdio.js').then((sdk) =>
        sdk.openModernSession(new MessageTransport(reply), toolServer, info),
      );
    } else legacy.onmessage?.(message);
    // A cancellation need not name its version.
    if (cancels || isModern(message)) void modern?.then((channel) => channel.onmessage?.(message));
  }

  await readUntilOver(receive, reply);
  await unanswered.settled(LAST_ANSWERS_MS);
  await Promise.all([legacy.close(), (await modern)?.close()]);
  await toolServer.drain();
}

async function readUntilOver(receive: Listener, refuse: Listener): Promise<void> {
  const { stdin, stdout } = process;
  const lines = new LineReader({
    tooLong: (id) => refuse(tooLarge(id).response),
    line(text) {
      try {
        receive(checkedMessage(parseMessage(text)));
      } catch (error) {
        if (!(error instanceof RpcError)) throw error;
        refuse(error.response);
      }
    },
  });
  await new Promise((over) => {
    stdin.on('data', (chunk: Buffer) => lines.push(chunk)).on('end', () => over(lines.endLine()));
    for (const stream of [stdin, stdout]) stream.on('error', over);
    // The listeners stay, so that a second signal cannot cut a payment short.
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, over);
  });
  stdin.pause();
}
