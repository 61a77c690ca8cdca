import type { NodeMcpRequestHandler } from '@modelcontextprotocol/node';
import type { ToolServer } from '../../tools/tool-server.js';
import type { ServerInfo } from '../answers.js';
import { modernServers } from '../modern.js';
import { createMcpHandler, loadNodeAdapter, type Server } from '../modern-sdk.js';

/** Answers requests of protocol 2026-07-28 that have passed the guards. */
export async function createModernEndpoint(toolServer: ToolServer, info: ServerInfo): Promise<NodeMcpRequestHandler> {
  const { toNodeHandler } = await loadNodeAdapter();
  const newServer = modernServers(toolServer, info);
  // The SDK wants a server to itself for each request. One whose request is over serves the next.
  const idle: Server[] = [];
  function build(): Server {
    const server = newServer();
    server.onclose = () => idle.push(server);
    return server;
  }
  return toNodeHandler(createMcpHandler(() => idle.pop() ?? build(), { legacy: 'reject' }));
}
