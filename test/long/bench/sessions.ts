/** The thinnest of MCP clients. The official one costs more per call than the servers that it would measure. */
import assert from 'node:assert';
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';
import { freePort } from '../../support/free-port.js';
import { TOKEN } from './workshop.js';

export interface Result {
  instructions?: string;
  tools: { name: string; description?: string; inputSchema?: object }[];
  content: { text: string }[];
  isError?: boolean;
}

interface Reply {
  id: number;
  result: Result;
  error?: object;
}

interface Message {
  id?: number;
  method: string;
  params?: { name?: string };
}

type Send = (message: Message) => Promise<Reply> | undefined;
export type Session = Awaited<ReturnType<typeof open>>;
export type Protocol = '2025-06-18' | typeof STATELESS;

export const STATELESS = '2026-07-28';
const USUAL = '2025-06-18';
const CLIENT = { name: 'bench', version: '0' };
const ENVELOPE = {
  'io.modelcontextprotocol/protocolVersion': STATELESS,
  'io.modelcontextprotocol/clientCapabilities': {},
  'io.modelcontextprotocol/clientInfo': CLIENT,
};
/** Linux counts CPU time in hundredths of a second. */
const TICK_MS = 10;
const lineOf = (message: object) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;

/** Of all the threads of a process, or of its children that have ended. */
export function readCpuMs(pid: number, whose: 'own' | 'children' = 'own') {
  const field = whose === 'own' ? 11 : 13;
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[field]) + Number(fields[field + 1])) * TICK_MS;
}

async function open(child: ChildProcess, protocol: Protocol, send: Send) {
  let lastId = 0;
  async function request(method: string, params?: object) {
    const sent = protocol === STATELESS ? { ...params, _meta: ENVELOPE } : params;
    const { result, error } = await send({ id: ++lastId, method, params: sent });
    assert.equal(error, undefined);
    return result;
  }
  async function shakeHands() {
    const result = await request('initialize', { protocolVersion: protocol, capabilities: {}, clientInfo: CLIENT });
    await send({ method: 'notifications/initialized' });
    return result;
  }
  const { instructions } = await (protocol === STATELESS ? request('server/discover') : shakeHands());
  const { tools } = await request('tools/list');
  return {
    child,
    instructions,
    definitions: tools,
    tools: tools.map(({ name }) => name),
    cpuMs: () => readCpuMs(child.pid),
    call: (name: string, args: object) => request('tools/call', { name, arguments: args }),
    /** Linux's figure for now (`VmRSS`) or for the peak (`VmHWM`). */
    megabytes: (field: 'VmRSS' | 'VmHWM') =>
      Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]) / 1024,
    close: () => Promise.all([once(child, 'exit'), child.kill('SIGKILL')]),
    /** Slower than `close`, but it lets the server write its caches. */
    stop: () => Promise.all([once(child, 'exit'), child.stdin?.end(), child.kill('SIGTERM')]),
  };
}

/** Pairs replies with requests, however they travel. */
function mailbox(child: ChildProcess) {
  const waiting = new Map<number, (reply: Partial<Reply>) => void>();
  child.once('exit', (code) => {
    const error = { message: `${child.spawnargs.join(' ')} ended with ${code}` };
    if (!child.killed) for (const deliver of waiting.values()) deliver({ error });
  });
  return {
    expect: (id?: number) => (id === undefined ? undefined : new Promise<Reply>((got) => waiting.set(id, got))),
    deliver(line: string) {
      const text = line.replace(/^data: ?/, '');
      if (!text.startsWith('{')) return;
      const reply = JSON.parse(text);
      waiting.get(reply.id)?.(reply);
      waiting.delete(reply.id);
    },
  };
}

export function overStdio(child: ChildProcess, protocol: Protocol = USUAL) {
  const { expect, deliver } = mailbox(child);
  createInterface(child.stdout).on('line', deliver);
  return open(child, protocol, (message) => {
    child.stdin.write(lineOf(message));
    return expect(message.id);
  });
}

/** Starts a server on a free port, and waits until it listens. */
async function listening(start: (port: string) => ChildProcess, token: string) {
  const port = await freePort();
  const child = start(String(port));
  child.stdout.resume();
  const url = `http://127.0.0.1:${port}`;
  const pool = new Pool(url);
  const knock = () =>
    pool.request({ method: 'GET', path: '/health', headersTimeout: 100 }).then(({ body }) => body.dump());
  while (
    await knock().then(
      () => false,
      ({ code }) => code === 'ECONNREFUSED',
    )
  ) {
    assert.equal(child.exitCode, null, `${child.spawnargs.join(' ')} has ended`);
    await sleep(50);
  }
  const headers = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    authorization: `Bearer ${token}`,
  };
  return { child, url, pool, headers };
}

export async function overHttp(start: (port: string) => ChildProcess, { protocol = USUAL, token = TOKEN } = {}) {
  const { child, url, pool, headers } = await listening(start, token);
  const { expect, deliver } = mailbox(child);
  headers['mcp-protocol-version'] = protocol;

  async function listen(events: Readable) {
    for await (const line of createInterface(events)) deliver(line);
  }

  async function post(message: Message) {
    const routing = protocol === STATELESS && {
      ...headers,
      'mcp-method': message.method,
      'mcp-name': message.params.name,
    };
    const response = await pool.request({
      method: 'POST',
      path: '/mcp',
      headers: routing || headers,
      body: lineOf(message),
    });
    const text = await response.body.text();
    assert(response.statusCode < 300, text);
    const session = response.headers['mcp-session-id'];
    if (session && !headers['mcp-session-id']) {
      headers['mcp-session-id'] = session;
      // A server with sessions may answer on its event stream, whose headers may not come before its first event.
      const stream = pool.request({ method: 'GET', path: '/mcp', headers }).then(({ body }) => listen(body));
      await Promise.race([stream.catch(() => {}), sleep(500)]);
    }
    for (const line of text.split('\n')) deliver(line);
  }

  const session = await open(child, protocol, async (message) => {
    const reply = expect(message.id);
    await post(message);
    return reply;
  });
  return { ...session, url };
}

export async function overSse(start: (port: string) => ChildProcess) {
  const { child, pool, headers } = await listening(start, TOKEN);
  const { expect, deliver } = mailbox(child);
  const { body: events } = await pool.request({ method: 'GET', path: '/sse', headers });
  const path = await new Promise<string>((found) => {
    // The stream breaks when the server is killed.
    const lines = createInterface(events).on('error', () => {});
    lines.on('line', (line) =>
      line.includes('/messages?') && !line.includes('{') ? found(line.slice('data: '.length)) : deliver(line),
    );
  });
  return open(child, USUAL, async (message) => {
    const reply = expect(message.id);
    const { statusCode, body } = await pool.request({ method: 'POST', path, headers, body: lineOf(message) });
    assert.equal(statusCode, 202, await body.text());
    return reply;
  });
}
