import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { ToolServer } from '../../tools/tool-server.js';
import type { ServerInfo } from '../answers.js';
import type { MessageTransport } from '../message-transport.js';
import { modernServers } from './server.js';

/** Serves protocol 2026-07-28 on `channel`, until that is closed. */
export function openModernSession(
  channel: MessageTransport,
  toolServer: ToolServer,
  info: ServerInfo,
): MessageTransport {
  serveStdio(modernServers(toolServer, info), { transport: channel, legacy: 'reject' });
  return channel;
}
