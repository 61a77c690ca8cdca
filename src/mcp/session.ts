import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { Gate } from '../tools/gate.js';
import type { ServerInfo } from './answers.js';
import type { Channel } from './channel.js';
import { bindGate } from './handlers.js';

/** Serves the protocol up to 2025-11-25 on `channel`, until that is closed. */
export function openSession(channel: Channel, gate: Gate, info: ServerInfo, options?: { shared: boolean }): Channel {
  const server = new Server(info);
  bindGate(server, gate, options);
  // The server listens before `connect` first waits, and a channel cannot fail to start.
  void server.connect(channel);
  return channel;
}
