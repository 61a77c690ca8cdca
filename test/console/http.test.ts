import { get } from 'node:http';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, it, onTestFinished, vi } from 'vitest';
import { createServer, startHttp } from '../../dist/index.js';
import { endAttempt, reserve } from '../../src/payments/ledger.js';
import { openStore } from '../../src/store/store.js';
import { connectPage, createOpener, FILES_SPEC, previewTask, readSpent, signIn } from '../support/console.js';
import { call } from '../support/executable.js';
import { connectInMemory } from '../support/in-memory.js';
import { scratchFolder } from '../support/scratch.js';
import { budget, HOUR, offerOf } from '../support/store.js';
import { approvalIdIn } from '../support/terminal.js';
import { startUpstream } from '../support/upstream.js';

const [token, consoleToken] = ['the-token-of-the-agent', 'the-token-of-the-person'];
const CREATE = 'taskmarket_create_task';

async function start(options = {}) {
  const stateDir = scratchFolder();
  const server = await startHttp({ port: 0, sandbox: true, stateDir, token, consoleToken, ...options });
  onTestFinished(() => server.close());
  const client = new Client({ name: 'test', version: '0' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit }));
  return { client, stateDir, url: server.url.replace(/mcp$/, 'console') };
}

it('is off without a token of its own', async () => {
  const { url } = await start({ consoleToken: undefined });
  expect((await fetch(url, { headers: { authorization: `Bearer ${token}` } })).status).toBe(404);
  await expect(start({ consoleToken: token })).rejects.toThrow("is also the agent's token");
  await expect(start({ consoleToken: 'short' })).rejects.toThrow('at least 16');
});

it("gives its plain address, and opens to nobody but the console's token", async () => {
  const listed = 'https://app.example';
  const { client, url } = await start({ allowedOrigins: [listed] });
  const order = await previewTask(client, 'Review it');
  const { code, text } = await call(client, CREATE, order);
  expect([code, text]).toEqual(['APPROVAL_REQUIRED', expect.stringContaining(`at ${url} in their browser`)]);
  const yes = { store: 'sandbox', id: approvalIdIn(text), granted: true };

  await expect(signIn(url, token)).rejects.toThrow("not the console's token");
  for (const stranger of ['', token].map((key) => connectPage(url, key))) {
    for (const path of ['approvals?tab=0123456789abcdef', `question?store=sandbox&id=${yes.id}`, 'tools'])
      expect((await stranger.ask(path)).status).toBe(401);
    expect((await stranger.ask('answer', yes)).status).toBe(401);
  }
  const page = await signIn(url, consoleToken);
  for (const origin of [listed, 'http://127.0.0.1:1', 'null'])
    expect((await page.ask('answer', yes, { origin })).status).toBe(403);
  expect((await page.ask('answer', yes, { 'sec-fetch-site': 'same-site' })).status).toBe(403);
  expect((await page.ask('answer', { ...yes, granted: 'no' })).status).toBe(400);
  expect((await page.ask('answer', { ...yes, store: 'live' })).status).toBe(404);
  const rebound = await new Promise((resolve) => get(url, { headers: { host: 'other.example' } }, resolve));
  expect(rebound.resume().statusCode).toBe(403);
  expect((await call(client, CREATE, order)).code).toBe('APPROVAL_REQUIRED');
  expect(await readSpent(client)).toBe(0);

  // With a tab open, the call waits.
  await page.listWaiting();
  const paying = call(client, CREATE, order);
  await page.ask('answer', yes);
  expect((await paying).isError).toBe(false);
  await vi.waitFor(async () => {
    const { data } = await page.ask('activity?store=sandbox&limit=1&outcome=success&tool=*CREATE*');
    expect(data.calls).toMatchObject([
      { tool: CREATE, approval: { id: yes.id, by: 'console' }, payment: { amount: '2', title: 'Review it' } },
    ]);
  }, 30_000);
  const { tools } = (await page.ask('tools')).data;
  expect(tools).toContainEqual(expect.objectContaining({ name: CREATE, effect: 'spend', decision: 'ask' }));
});

it('reopens a refused question, and nothing else, without approving it', async () => {
  const { client, url } = await start();
  const order = await previewTask(client, 'Review it');
  const id = approvalIdIn((await call(client, CREATE, order)).text);
  const page = await signIn(url, consoleToken);
  const reopen = async () => (await page.ask('reopen', { store: 'sandbox', id })).status;
  expect(await reopen()).toBe(409);
  await page.answer(id, false, 'No');
  expect((await page.answer(id, true)).status).toBe(409);
  expect((await call(client, CREATE, order)).text).toMatch(/"No".*reopen the question in the specgate console/);

  expect(await reopen()).toBe(200);
  const { code, text } = await call(client, CREATE, order);
  expect([code, approvalIdIn(text), await readSpent(client)]).toEqual(['APPROVAL_REQUIRED', id, 0]);
  expect(text).toContain('A person must approve');
  await page.answer(id, true);
  expect(await reopen()).toBe(409);
  expect([(await call(client, CREATE, order)).isError, await readSpent(client)]).toEqual([false, 2]);
});

it('totals each day, lists an old held payment, and settles it once', async () => {
  const { url, stateDir } = await start();
  const today = Date.now() - HOUR;
  const held = await openStore({ stateDir, sandbox: true }).transact(async ({ db }) => {
    async function pay(now: number, amount: number, settlement?) {
      const attempt = { request: String(amount), budget, attemptMs: 1 };
      return endAttempt({ db, now }, await reserve({ db, now }, attempt, offerOf(amount)), settlement);
    }
    const first = await pay(today - 40 * HOUR, 7);
    await pay(today - 1, 20, { status: 'paid', result: {} });
    await pay(today, 30, { status: 'paid', result: {} });
    return first;
  });
  const page = await signIn(url, consoleToken);
  const midnights = [-1, 0, 1].map((days) => today + days * 24 * HOUR);
  const read = async () => (await page.ask(`spending?store=sandbox&limit=1&midnights=${midnights}`)).data;
  expect(await read()).toMatchObject({
    budgets: [{ perDay: '0.0001', held: '0.000007', remaining: '0.000043', days: ['0.00002', '0.00003'] }],
    payments: [{ amount: '0.00003' }, { id: held.id, status: 'held' }],
    hasMore: true,
  });
  const settle = async (change) => (await page.ask('settle', { store: 'sandbox', id: held.id, change })).status;
  expect([await settle('repeat'), await settle('unpaid'), await settle('paid')]).toEqual([400, 200, 409]);
  expect((await read()).budgets).toMatchObject([{ held: '0', remaining: '0.00005' }]);
});

const SECRET = `ghp_${'a1B2c3'.repeat(6)}`;
const toBase64 = (text: string) => Buffer.from(text).toString('base64');

it.each([
  ['a new text', () => toBase64('port: 81\n'), [], ['- port: 80', expect.stringMatching(/^- token: \W/), '+ port: 81']],
  [
    'a text with masks',
    (shown) => shown.replace('80', '81'),
    [],
    ['- port: 80', '+ port: 81', expect.stringMatching(/^ {2}token/)],
  ],
  [
    'a file that no rule on other files covers',
    () => toBase64('port: 81\n'),
    ['ask', 'deny'].map((decision) => ({ decision, effect: 'read', when: 'args.name == "b.yaml"' })),
    ['- port: 80', expect.stringMatching(/^- token: \W/), '+ port: 81'],
  ],
  [
    'a file that a rule asks about by its name',
    () => toBase64('port: 81\n'),
    [{ decision: 'ask', effect: 'read', when: 'args.name == "a.yaml"' }],
  ],
  ['a file that may not be read unasked', () => toBase64('port: 81\n'), [{ decision: 'ask', effect: 'read' }]],
])('shows what is known of the change for %s', async (_, edit, rules, lines) => {
  const upstream = await startUpstream(() => ({
    encoding: 'base64',
    content: toBase64(`port: 80\ntoken: ${SECRET}\n`),
  }));
  const { client, url } = await start({
    sandbox: false,
    spec: join(scratchFolder({ 'files.json': FILES_SPEC }), 'files.json'),
    baseUrl: upstream.url,
    allowWrites: true,
    rules: [{ decision: 'ask', effect: 'write' }, ...rules],
  });
  const shown = lines && (await call(client, 'readFile', { name: 'a.yaml' })).data.content;
  const { text } = await call(client, 'writeFile', { name: 'a.yaml', content: edit(shown) });
  const page = await signIn(url, consoleToken);
  const { data } = await page.ask(`question?store=live&id=${approvalIdIn(text)}`);
  expect(data.edits).toEqual(lines ? [{ name: 'content', lines: ['@ line 1', ...lines] }] : []);
  expect(JSON.stringify(data)).not.toContain(SECRET);
  expect(await page.listWaiting()).toMatchObject([{ headline: 'PUT /files/a.yaml' }]);
  expect(upstream.requests.map(({ method }) => method)).toEqual(lines ? ['GET', 'GET'] : []);
});

it('opens a browser from the library only when asked to', async () => {
  const opener = createOpener();
  vi.stubEnv('BROWSER', opener.path);
  onTestFinished(() => vi.unstubAllEnvs());
  async function pay(options) {
    const client = await connectInMemory(createServer({ sandbox: true, stateDir: scratchFolder(), ...options }));
    return call(client, CREATE, await previewTask(client, 'Review it'));
  }
  expect([(await pay({})).code, opener.list()]).toEqual(['APPROVAL_REQUIRED', []]);
  pay({ browser: true }).catch(() => {});
  expect(await opener.next()).toMatch(/^file:/);
});
