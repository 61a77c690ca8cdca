import { gzipSync } from 'node:zlib';
import { afterEach, expect, test, vi } from 'vitest';
import { whileHolding } from '../../src/http/buffer-pool.js';
import { type Exchange, exchange } from '../../src/http/exchange.js';
import { connected, read, settle, transports } from './routes.js';

const MEGABYTE = Buffer.alloc(1024 * 1024);
const request = { method: 'GET', origin: 'https://shop.test', path: '/', query: '', headers: {} };

/** An exchange whose transport the test plays. `pour` gives it megabytes until it is told to wait. */
function start(writes = false) {
  const limits = { timeoutMs: 1000, remainingMs: 1000, maxResponseBytes: 16 * MEGABYTE.length, writes };
  const started: Exchange[] = [];
  const outcome = settle(exchange((_, one) => started.push(one), request, limits));
  const [own] = started;
  own.mayHaveLeft = true;
  own.begin(200, {});
  const state = { outcome, megabytes: 0, isWaiting: false, finish: () => own.finish(), pour };
  function pour() {
    state.isWaiting = false;
    while (state.megabytes < 15 && !state.isWaiting) {
      state.megabytes++;
      state.isWaiting = !own.receive(MEGABYTE);
    }
    if (state.isWaiting) own.whenRoom(pour);
    return state;
  }
  return state;
}

afterEach(() => vi.useRealTimers());

test('256 large answers take bounded room, and a write that waits does not time out', async () => {
  vi.useFakeTimers();
  const reads = Array.from({ length: 255 }, () => start().pour());
  const write = start(true).pour();
  const held = reads.filter(({ isWaiting }) => !isWaiting);
  expect([held.length, new Set(reads.slice(5).map(({ megabytes }) => megabytes)), write.isWaiting]).toEqual([
    5,
    new Set([1]),
    true,
  ]);

  // The stalled reads time out. The write, which came last, gets the first turn, and its whole deadline.
  await vi.advanceTimersByTimeAsync(1900);
  expect(await Promise.all(held.map(({ outcome }) => outcome))).toEqual(Array(5).fill('TIMEOUT'));
  expect(write.megabytes).toBe(15);
  await write.finish();
  expect(await write.outcome).toBe(200);

  await vi.runAllTimersAsync();
  expect(reads.map(({ megabytes }) => megabytes)).toEqual(Array(255).fill(15));
});

test.each(transports)('through %s, large answers wait while others are read, and small ones pass', async (_, fetch) => {
  const large = Buffer.alloc(2 * MEGABYTE.length, 'row,');
  const answers = {
    small: () => ({}),
    plain: () => new Response(large),
    closing: () => new Response(large, { headers: { connection: 'close' } }),
    zipped: () => new Response(gzipSync(large), { headers: { 'content-encoding': 'gzip' } }),
  };
  const { send, requests } = await connected(({ url }) => answers[url.slice(1)](), { fetch });
  const get = (name) => send({ ...read, path: `/${name}` }, {});
  let endReading = () => {};
  const reading = new Promise<void>((resolve) => {
    endReading = resolve;
  });
  for (let count = 0; count < 3; count++) void whileHolding(16 * MEGABYTE.length, () => reading);

  const arrived = vi.fn(({ bytes }) => bytes.equals(large));
  const waiting = ['plain', 'closing', 'zipped'].map((name) => get(name).then(arrived));
  await vi.waitUntil(() => requests.length === 3);
  for (let count = 0; count < 50; count++) expect(await settle(get('small'))).toBe(200);
  expect(arrived).not.toHaveBeenCalled();
  endReading();
  expect(await Promise.all(waiting)).toEqual([true, true, true]);
});
