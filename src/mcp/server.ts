import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { ToolServer } from '../tools/tool-server.js';
import type { ServerInfo } from './answers.js';
import { bindTools } from './handlers.js';

export type { McpServer };

/** The SDK's server for a program that brings its own transport. */
export function createMcpServer(toolServer: ToolServer, info: ServerInfo): McpServer {
  const server = new McpServer({ ...info });
  bindTools(server.server, toolServer);
  return server;
}
