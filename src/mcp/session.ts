import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { ToolServer } from '../tools/tool-server.js';
import type { ServerInfo } from './answers.js';
import { bindTools } from './handlers.js';
import type { MessageTransport } from './message-transport.js';

/** Serves the protocol up to 2025-11-25 on `channel`, until that is closed. */
export function openSession(
  channel: MessageTransport,
  toolServer: ToolServer,
  info: ServerInfo,
  options?: { shared: boolean },
): MessageTransport {
  const server = new Server(info);
  bindTools(server, toolServer, options);
  // The server listens before `connect` first waits, and a channel cannot fail to start.
  void server.connect(channel);
  return channel;
}
