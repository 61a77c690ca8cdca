// orval generates stdio alone, and takes a function like this for any other transport.
import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';

export function serve(createMcpServer) {
  const handler = toNodeHandler(createMcpHandler(() => createMcpServer().server));
  createServer(handler).listen(process.argv[2], '127.0.0.1');
}
