/** All that we use of SDK 2.x. The executable bundles this file apart, so it imports nothing of ours. */
export {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  createMcpHandler,
  type InputRequiredResult,
  inputRequired,
  isSpecType,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
export { serveStdio } from '@modelcontextprotocol/server/stdio';

/** It loads Node's HTTP modules, which a client on stdio need not wait for. */
export function loadNodeAdapter(): Promise<typeof import('@modelcontextprotocol/node')> {
  return import('@modelcontextprotocol/node');
}
