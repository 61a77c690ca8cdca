import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { describe, expect, it } from 'vitest';
import { CallQueue } from '../../src/mcp/call-queue.js';
import { createMcpServer } from '../../src/mcp/server.js';
import {
  deferred,
  INFO,
  MODERN_META,
  readAnswers,
  rpc,
  said,
  serveLines,
  stubToolServer,
  toolCall,
  until,
} from './support.js';

const BUSY = { isError: true, content: [{ text: expect.stringMatching(/^SERVER_BUSY: .*Nothing was done/) }] };
const cancel = (requestId: number) => ({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } });
const calls = (count: number, _meta?: object) =>
  Array.from({ length: count }, (_, n) => rpc('tools/call', { name: 'echo', arguments: { n }, _meta }, n + 1));

/** Calls that end only once `release` is called. */
function holdCalls() {
  const { promise, resolve: release } = deferred();
  return { release, call: (_name, args) => promise.then(() => said(args)) };
}

function serveLibrary(parts) {
  const toolServer = stubToolServer(parts);
  const [input, output] = [new PassThrough(), new PassThrough()];
  const server = createMcpServer(toolServer, INFO);
  void server.connect(new StdioServerTransport(input, output));
  const write = (...messages: unknown[]) => {
    for (const message of messages) input.write(`${JSON.stringify(message)}\n`);
  };
  return { server, toolServer, output, write, read: () => readAnswers(output) };
}

describe.each([
  ['stdio', serveLines, undefined],
  ['stdio in 2026-07-28', serveLines, MODERN_META],
  ["a program's own transport", serveLibrary, undefined],
])('on %s', (_, serve, meta) => {
  it('runs 64 calls at once, and the rest in turn, but not one that is cancelled meanwhile', async () => {
    const { call, release } = holdCalls();
    const { write, read, toolServer } = serve({ call });
    const answers = read();
    write(...calls(1000, meta), cancel(1), cancel(900), rpc('tools/list', { _meta: meta }, 'last'));
    await until(() => expect(answers).toMatchObject([{ id: 'last' }]));
    expect(toolServer.call.mock.calls.length).toBe(64);

    release();
    await until(() => expect(answers).toHaveLength(999));
    const started = toolServer.call.mock.calls.map(([, { n }]) => n + 1).filter((id) => id !== 1);
    expect(started).toEqual(
      calls(1000)
        .map(({ id }) => id)
        .filter((id) => id !== 1 && id !== 900),
    );
  });

  it('starts no more calls while the client does not read, and then answers them all', async () => {
    const { write, read, toolServer, output } = serve({ call: async () => said('x'.repeat(30_000)) });
    write(...calls(600, meta));
    await until(() => expect(output.writableLength).toBeGreaterThan(0));
    await sleep(100);
    expect(toolServer.call.mock.calls.length).toBeLessThan(200);
    expect(output.writableLength).toBeLessThan(2 * 2 ** 20);

    const answers = read();
    await until(() => expect(answers.filter(({ result }) => !result.isError).length).toBe(600));
  });
});

describe('stdio', () => {
  it('stops reading from a client that only ever sends', async () => {
    const { write, read, input } = serveLines();
    const count = 20_000;
    for (let id = 0; id < count; id++) write({ id });
    await until(() => expect(input.isPaused()).toBe(true));
    expect(input.writableLength).toBeGreaterThan(0);
    const answers = read();
    await until(() => expect(answers.length).toBe(count));
  });

  it('works off what was piped in before the end', async () => {
    const { write, read, input, ended } = serveLines({ call: () => sleep(200, said(1)) });
    const answers = read();
    write(...calls(300));
    input.end();
    await ended;
    await until(() => expect(answers.filter(({ result }) => !result.isError)).toHaveLength(300));
  });

  it('refuses the calls that wait when it is told to stop, and answers those that run', async () => {
    const { call, release } = holdCalls();
    const { write, read, stop, ended, toolServer } = serveLines({ call });
    const answers = read();
    write(...calls(65));
    await until(() => expect(toolServer.call).toHaveBeenCalledTimes(64));
    stop();
    await until(() => expect(answers).toMatchObject([{ id: 65, result: BUSY }]));
    release();
    await ended;
    await until(() => expect(answers).toHaveLength(65));
    expect(toolServer.call).toHaveBeenCalledTimes(64);
  });
});

it("closes a program's server only once its writes are on record", async () => {
  const recorded = deferred();
  const { server, write, toolServer } = serveLibrary({ drain: () => recorded.promise });
  write(toolCall('echo'));
  await until(() => expect(toolServer.call).toHaveBeenCalled());
  const closed = server.close().then(() => 'closed');
  expect(await Promise.race([closed, sleep(20, 'open')])).toBe('open');
  recorded.resolve();
  expect(await closed).toBe('closed');
});

it.each([
  ['calls', 16_384, {}],
  ['bytes', 32, { text: 'x'.repeat(2 ** 20) }],
])('refuses a call when too many %s wait', async (_, room, args) => {
  const tools = stubToolServer({ call: holdCalls().call });
  const queue = new CallQueue(tools, 1);
  for (let count = 0; count < room; count++) void queue.toolServer.call('echo', args);
  expect(queue.fullness).toBeLessThan(1);
  void queue.toolServer.call('echo', args);
  expect(await queue.toolServer.call('echo', args)).toMatchObject(BUSY);
  expect(tools.call).toHaveBeenCalledTimes(1);
});
