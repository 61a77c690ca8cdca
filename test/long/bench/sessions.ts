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
  tools: { name: string }[];
  content: { text: string }[];
  isError?: boolean;
}

interface Reply {
  id: number;
  result: Result;
  error?: object;
}

type Send = (message: { id?: number; method: string; params?: object }) => Promise<Reply> | undefined;
export type Session = Awaited<ReturnType<typeof open>>;

const PROTOCOL = '2025-06-18';
const HELLO = { protocolVersion: PROTOCOL, capabilities: {}, clientInfo: { name: 'bench', version: '0' } };
const lineOf = (message: object) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;

async function open(child: ChildProcess, send: Send) {
  let lastId = 0;
  async function request(method: string, params?: object) {
    const { result, error } = await send({ id: ++lastId, method, params });
    assert.equal(error, undefined);
    return result;
  }
  await request('initialize', HELLO);
  await send({ method: 'notifications/initialized' });
  const { tools } = await request('tools/list');
  return {
    child,
    tools: tools.map(({ name }) => name),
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

export function overStdio(child: ChildProcess) {
  const { expect, deliver } = mailbox(child);
  createInterface(child.stdout).on('line', deliver);
  return open(child, (message) => {
    child.stdin.write(lineOf(message));
    return expect(message.id);
  });
}

export async function overHttp(start: (port: string) => ChildProcess) {
  const port = await freePort();
  const child = start(String(port));
  child.stdout.resume();
  const pool = new Pool(`http://127.0.0.1:${port}`);
  const { expect, deliver } = mailbox(child);
  const headers = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    authorization: `Bearer ${TOKEN}`,
    'mcp-protocol-version': PROTOCOL,
  };

  async function listen(events: Readable) {
    for await (const line of createInterface(events)) deliver(line);
  }

  async function post(body: string) {
    assert.equal(child.exitCode, null, `${child.spawnargs.join(' ')} has ended`);
    const response = await pool.request({ method: 'POST', path: '/mcp', headers, body });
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

  return open(child, async (message) => {
    const reply = expect(message.id);
    const isStarting = (error) => message.id === 1 && error.code === 'ECONNREFUSED';
    while (await post(lineOf(message)).catch((error) => (isStarting(error) ? sleep(50, true) : Promise.reject(error))));
    return reply;
  });
}
