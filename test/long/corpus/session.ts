/** The official client on the built executable, in front of a loopback server that stands in for the spec's own. */
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { SeenRequest } from '../../support/upstream.js';

export const ROOT = join(import.meta.dirname, '../../..');
const HANG_MS = 300_000;

export type Session = Awaited<ReturnType<typeof startSession>>;

/** Runs `use` on a server, and adds what the server cost. */
export async function withSession<Result>(args: string[], use: (session: Session) => Promise<Result>) {
  const requests: SeenRequest[] = [];
  const upstream = createServer({ maxHeaderSize: 2 ** 20 }, async (incoming, response) => {
    const { method = '', url = '', headers } = incoming;
    requests.push({ method, url, headers, body: await text(incoming) });
    response.writeHead(200, { 'content-type': 'application/json' }).end('{}');
  });
  await once(upstream.listen(0, '127.0.0.1'), 'listening');
  const baseUrl = `http://127.0.0.1:${(upstream.address() as AddressInfo).port}/`;
  const peakFile = join(homedir(), 'peak-memory');
  writeFileSync(peakFile, '');
  const client = new Client({ name: 'corpus', version: '0' });
  try {
    const session = await startSession(client, [...args, '--base-url', baseUrl], peakFile, requests);
    const result = await use(session);
    await client.close();
    const peaks = readFileSync(peakFile, 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    const peakOf = (name) => peaks.find(({ of }) => of === name)?.mb ?? 0;
    return { ...result, startMs: session.startMs, serverMb: peakOf('server'), compilerMb: peakOf('compiler') };
  } finally {
    await client.close();
    upstream.close().closeAllConnections();
  }
}

async function startSession(client: Client, args: string[], peakFile: string, requests: SeenRequest[]) {
  const preload = JSON.stringify(join(import.meta.dirname, 'peak-memory.cjs'));
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [join(ROOT, 'dist/cli.js'), 'serve', '--quiet', ...args],
    env: { NODE_OPTIONS: `--require ${preload}`, PEAK_MEMORY_FILE: peakFile, BROWSER: 'none' },
    stderr: 'pipe',
    maxBufferSize: 2 ** 29,
  });
  let logged = '';
  transport.stderr?.on('data', (chunk) => {
    logged += chunk;
  });
  const started = performance.now();
  await client.connect(transport, { timeout: HANG_MS }).catch((error) => {
    throw new Error(logged.trim().split('\n').at(-1) || error.message);
  });
  const { tools } = await client.listTools(undefined, { timeout: HANG_MS });
  return {
    tools,
    startMs: Math.round(performance.now() - started),
    stderr: () => logged,
    async call(name: string, args: Record<string, unknown>) {
      const { content, isError } = await client.callTool({ name, arguments: args });
      return { text: content[0].text, isError, sent: requests.splice(0) };
    },
  };
}
