/** The ways in which a client calls, well and badly. Each throws when the server's answer is not the right one. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Agent, type ClientRequest, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import * as modern from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { agentOf, FAULTS, markOf } from './board.js';

const INFO = { name: 'soak', version: '0' };
const OVERSIZED = `"${'x'.repeat(2 ** 20)}"`;
const MALFORMED: [number, string | Buffer, object?][] = [
  [400, '{"jsonrpc":"2.0","id":1,'],
  [400, `${'['.repeat(5000)}${']'.repeat(5000)}`],
  [415, Buffer.from([0x22, 0xff, 0x22])],
  [415, 'a=1', { 'content-type': 'application/x-www-form-urlencoded' }],
  [413, OVERSIZED],
  [413, gzipSync(OVERSIZED), { 'content-encoding': 'gzip' }],
];

const pick = <T>(items: T[]) => items[Math.floor(Math.random() * items.length)];

/** Of every 100 calls, how many are of each kind. */
export const MIX = {
  read: 50,
  write: 15,
  sse: 10,
  modern: 10,
  failingUpstream: 5,
  malformed: 4,
  dropped: 3,
  slow: 2,
  droppedStream: 1,
};

export async function connectCaller(url: string, token: string, client: number) {
  const agent = new Agent({ keepAlive: true });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const openStream = async () => {
    const opened = new Client(INFO);
    await opened.connect(new SSEClientTransport(new URL('sse', url), { requestInit }));
    return opened;
  };
  let sse = await openStream();
  const latest = new modern.Client(INFO, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  await latest.connect(new modern.StreamableHTTPClientTransport(new URL(url), { requestInit }));

  let serial = 0;
  function nextCall(name = 'list_tasks', fault = 'none') {
    const project = `${client}/${++serial}/${fault}`;
    const args = { agent_id: agentOf(client), project, ...(name === 'create_task' && { title: 'A task' }) };
    const params = { name, arguments: args };
    function check({ content: [{ text }], isError }) {
      const marks = text.match(/board \d+, [\w/]+/g) ?? [];
      assert.deepEqual(marks, fault === 'none' ? [markOf(client, project)] : [], text);
      assert.equal(isError === true, fault !== 'none', text);
    }
    // Every client gives every request the same id.
    return { params, check, body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }) };
  }

  const post = (headers = {}) =>
    request(url, {
      method: 'POST',
      agent,
      headers: { ...requestInit.headers, 'content-type': 'application/json', ...headers },
    });
  async function answerTo(outgoing: ClientRequest) {
    const [response] = await once(outgoing, 'response');
    return { status: response.statusCode, ...JSON.parse(await text(response)) };
  }
  async function plain({ body, check }: ReturnType<typeof nextCall>) {
    const { status, id, result } = await answerTo(post().end(body));
    assert.deepEqual({ status, id }, { status: 200, id: 1 });
    check(result);
  }
  async function through(sdk: Client | modern.Client) {
    const { params, check } = nextCall(pick(['list_tasks', 'create_task']));
    check(await sdk.callTool(params));
  }

  const calls: Record<keyof typeof MIX, () => Promise<unknown>> = {
    read: () => plain(nextCall()),
    write: () => plain(nextCall('create_task')),
    sse: () => through(sse),
    modern: () => through(latest),
    failingUpstream: () => plain(nextCall(pick(['list_tasks', 'create_task']), pick(Object.keys(FAULTS)))),
    async malformed() {
      const [status, body, headers] = pick(MALFORMED);
      assert.equal((await answerTo(post(headers).end(body))).status, status);
    },
    async dropped() {
      const { body } = nextCall(pick(['list_tasks', 'create_task']));
      const outgoing = post({ 'content-length': body.length }).on('error', () => {});
      outgoing.write(body.slice(0, pick([20, body.length])));
      await sleep(Math.random() * 10);
      outgoing.destroy();
    },
    async slow() {
      const { body, check } = nextCall();
      const outgoing = post();
      const answer = answerTo(outgoing);
      for (const piece of body.match(/.{1,30}/g)) await sleep(20, outgoing.write(piece));
      outgoing.end();
      check((await answer).result);
    },
    async droppedStream() {
      sse.callTool(nextCall().params).catch(() => {});
      await sleep(Math.random() * 10);
      await sse.close();
      sse = await openStream();
    },
  };
  return { calls, close: () => Promise.all([sse.close(), latest.close(), agent.destroy()]) };
}
