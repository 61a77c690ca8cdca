import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { Gate } from '../tools/gate.js';
import type { ServerInfo } from './answers.js';
import { bindGate } from './handlers.js';

export type { McpServer };

/** The SDK's server for a program that brings its own transport. */
export function createMcpServer(gate: Gate, info: ServerInfo): McpServer {
  const server = new McpServer({ ...info });
  bindGate(server.server, gate);
  return server;
}
