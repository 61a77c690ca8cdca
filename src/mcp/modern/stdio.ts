import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Gate } from '../../tools/gate.js';
import type { ServerInfo } from '../answers.js';
import type { Channel } from '../channel.js';
import { modernServers } from './server.js';

/** Serves protocol 2026-07-28 on `channel`, until that is closed. */
export function openModernSession(channel: Channel, gate: Gate, info: ServerInfo): Channel {
  serveStdio(modernServers(gate, info), { transport: channel, legacy: 'reject' });
  return channel;
}
