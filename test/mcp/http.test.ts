import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import express from 'express';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createHttpHandler } from '../../src/mcp/http/index.js';
import { call, runCli, toolNames } from '../support/executable.js';
import {
  deferred,
  INFO,
  listen,
  overHttp,
  rpc,
  said,
  send,
  sendModern,
  spawnHttp,
  startBoard,
  stubToolServer,
  TOKEN,
  toolCall,
  until,
  YES,
} from './support.js';

describe('many callers', () => {
  it.each(Object.keys(overHttp))('gives each client %s its own answer and its own progress', async (kind) => {
    async function call(_name, { caller }, { progress }) {
      await sleep(30 - caller * 3);
      progress(`for ${caller}`);
      await sleep(30);
      return said(caller);
    }
    const { url } = await listen({}, { call });
    const clients = await Promise.all(Array.from({ length: 10 }, () => overHttp[kind](url)));
    const outcomes = clients.map(async (client, caller) => {
      const heard = deferred<string>();
      const options = { onprogress: ({ message }) => heard.resolve(message) };
      const rest = kind.startsWith('1.x') ? [undefined, options] : [options];
      const { content } = await client.callTool({ name: 'echo', arguments: { caller } }, ...rest);
      return [content[0].text, await heard.promise];
    });
    expect(await Promise.all(outcomes)).toEqual(clients.map((_, caller) => [`${caller}`, `for ${caller}`]));
  });

  it("cancels a call when its own client hangs up, and never on another's word", async () => {
    const { url, toolServer } = await listen(
      {},
      { call: (_name, _args, { signal }) => once(signal, 'abort').then(() => said(0)) },
    );
    const hangUp = new AbortController();
    const read = send(url, toolCall('echo'), { signal: hangUp.signal });
    const { signal } = await until(() => toolServer.call.mock.calls[0][2]);

    await send(url, { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } });
    expect(signal.aborted).toBe(false);
    hangUp.abort();
    await expect(read).rejects.toThrow();
    await until(() => expect(signal.aborted).toBe(true));
  });

  it('never lets the progress of a 2026-07-28 caller that has gone reach the next', async () => {
    const paid = deferred();
    const { url, toolServer } = await listen({}, { call: () => paid.promise.then(() => said('done')) });
    const params = { name: 'pay', _meta: { progressToken: 1 } };
    const hangUp = new AbortController();
    sendModern(url, params, hangUp.signal).catch(() => {});
    const first = await until(() => toolServer.call.mock.calls[0][2]);
    hangUp.abort();
    await until(() => expect(first.signal.aborted).toBe(true));

    const next = sendModern(url, params);
    await until(() => expect(toolServer.call).toHaveBeenCalledTimes(2));
    first.progress('private');
    paid.resolve();
    expect((await next).text).toContain('done');
    expect((await next).text).not.toContain('private');
  });

  it("puts no question to a stateless client, whatever another's handshake said", async () => {
    const { url, toolServer } = await listen();
    await overHttp['1.x over HTTP'](url, () => YES);
    await send(url, toolCall('echo'));
    expect(toolServer.call.mock.calls[0][2].ask).toBeUndefined();
  });
});

describe('closing', () => {
  it('leaves an open question unanswered, and gives the client its answer', async () => {
    const asked = deferred();
    const call = async (_name, _args, { ask }) => said(String(await ask({ id: 'q', text: 'Sure?' })));
    const { url, server } = await listen({}, { call });
    const client = await overHttp['1.x over SSE'](url, () => new Promise(() => asked.resolve()));
    const asking = client.callTool({ name: 'ask' });
    await asked.promise;
    await server.close();
    expect(await asking).toEqual(said('undefined'));
  });

  it.skipIf(process.platform === 'win32').each(['SIGTERM', 'SIGHUP'] as const)(
    'on %s answers a call in flight, and records a write whose client has gone',
    async (signal) => {
      const held = deferred();
      const { env, requests } = await startBoard(() => held.promise.then(() => ({ id: 't1', tasks: [] })));
      const auditLog = join(env.SPECGATE_STATE_DIR, 'audit.jsonl');
      const { url, child, exited } = await spawnHttp(['cerase', '--audit-log', auditLog], env);
      const hangUp = new AbortController();
      send(url, toolCall('create_task', { title: 'Slow' }), { signal: hangUp.signal }).catch(() => {});
      const read = send(url, toolCall('list_tasks'));
      await until(() => expect(requests).toHaveLength(2));

      hangUp.abort();
      child.kill(signal);
      await until(() => expect(send(url, rpc('ping'))).rejects.toThrow());
      held.resolve();
      expect((await read).body.result.structuredContent).toMatchObject({ tasks: [] });
      expect(await exited).toBe(0);
      expect(readFileSync(auditLog, 'utf8')).toMatch(/"tool":"create_task".*"outcome":"success"/);
    },
  );
});

describe('mounted in another server', () => {
  async function serve(listener) {
    const server = createServer(listener).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close().closeAllConnections());
    await once(server, 'listening');
    return `http://127.0.0.1:${server.address().port}`;
  }

  it.each(Object.keys(overHttp))('serves %s under a prefix in Express, after its body parser', async (kind) => {
    const app = express()
      .use(express.json())
      .use('/agent', createHttpHandler(stubToolServer(), INFO, {}));
    const origin = await serve(app.get('/agent/own', (_, response) => response.send('theirs')));
    expect((await call(await overHttp[kind](`${origin}/agent/mcp`), 'echo', { n: 1 })).data).toEqual({ n: 1 });
    expect((await send(`${origin}/agent/own`)).text).toBe('theirs');
  });

  it('serves MCP at the mount point itself', async () => {
    const origin = await serve(express().use('/mcp', createHttpHandler(stubToolServer(), INFO, {})));
    expect((await send(`${origin}/mcp`, rpc('ping'))).body.result).toEqual({});
  });

  it('is a listener for Node, which answers 503 once closed', async () => {
    const handler = createHttpHandler(stubToolServer(), INFO, {});
    const origin = await serve(handler);
    expect((await send(`${origin}/mcp/`, rpc('ping'))).status).toBe(200);
    expect((await send(`${origin}/elsewhere`)).status).toBe(404);
    await handler.close();
    expect((await send(`${origin}/health`)).status).toBe(503);
  });
});

describe('the executable', () => {
  it('says in one line that a port is in use', async () => {
    const { server } = await listen();
    const { code, stderr } = await runCli(['lax', '--http'], { env: { PORT: String(server.port) } });
    expect(code).toBe(2);
    expect(stderr).toMatch(/^[^\n]*the port is in use[^\n]*\n$/);
  });

  it('refuses to spend without a token, and serves a public demo of reads', async () => {
    expect(await runCli(['--http', '--port', '0'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('spend'),
    });
    const names = await toolNames(await overHttp['1.x over HTTP']((await spawnHttp(['--public'])).url));
    expect(names).toContain('lax_list_jobs');
    expect(names.filter((name) => /submit$|create|spend|whoami/.test(name))).toEqual([]);
  });

  it('takes the token from LAX_MCP_TOKEN, and never logs it', async () => {
    const { url, stderr } = await spawnHttp(['lax'], { LAX_MCP_TOKEN: TOKEN });
    expect((await send(url, rpc('ping'))).status).toBe(401);
    await call(await overHttp['1.x over HTTP'](url), 'lax_get_job', { id: TOKEN });
    await until(() => expect(stderr.join()).toContain('lax_get_job'));
    expect(stderr.join()).not.toContain(TOKEN);
  });

  it("takes a 2026-07-28 client's yes at another process, for that call alone and once", async () => {
    const { env, requests } = await startBoard();
    const [one, other] = await Promise.all([spawnHttp(['cerase'], env), spawnHttp(['cerase'], env)]);
    const remove = async ({ url }, task_id: string, inputResponses?: object) =>
      (await sendModern(url, { name: 'delete_task', arguments: { task_id }, inputResponses })).body.result;
    const [id] = Object.keys((await remove(one, 't1')).inputRequests);

    expect((await remove(other, 't2', { [id]: YES })).resultType).toBe('input_required');
    expect((await remove(other, 't1', { [id]: YES })).structuredContent).toMatchObject({ deleted: true });
    expect((await remove(one, 't1', { [id]: YES })).resultType).toBe('input_required');
    expect(requests.filter(({ method }) => method !== 'GET').map(({ url }) => url)).toEqual([
      expect.stringContaining('/tasks/t1'),
    ]);
  });
});
