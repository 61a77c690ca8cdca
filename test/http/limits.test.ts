import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, test, vi } from 'vitest';
import { connect } from '../../src/http/connection.js';
import { freePort } from '../support/free-port.js';
import { startUpstream } from '../support/upstream.js';
import { connected, read, service, settle, transports, write } from './routes.js';

/** Writes until the client hangs up. */
function pour(response: ServerResponse, chunk: Buffer, everyMs: number) {
  const timer = setInterval(() => response.write(chunk), everyMs);
  return response.on('close', () => clearInterval(timer));
}

describe.each(transports)('through %s', (_, fetch) => {
  test('the deadline covers an answer that trickles', async () => {
    const { send } = await connected((_, response) => pour(response, Buffer.from(' '), 5), { fetch, timeoutMs: 100 });
    expect(await settle(send(read, {}))).toBe('TIMEOUT');
  });

  test('an endless answer is cut off at the cap, and the next call works', async () => {
    const hungUp = vi.fn();
    const { send, requests } = await connected(
      (_, response) => (requests.length > 1 ? {} : pour(response, Buffer.alloc(8192), 1).on('close', hungUp)),
      { fetch, maxResponseBytes: 20_000 },
    );
    expect(await settle(send(read, {}))).toBe('RESPONSE_TOO_LARGE');
    await vi.waitUntil(() => hungUp.mock.calls.length, 20_000);
    expect(await settle(send(read, {}))).toBe(200);
  });

  test.each([
    ['gzip', gzipSync],
    ['deflate', deflateSync],
    ['deflate', deflateRawSync],
    ['br', brotliCompressSync],
    ['gzip, br', (text) => brotliCompressSync(gzipSync(text))],
  ])('the cap counts %s after decompression, to the byte', async (encoding, compress) => {
    let size = 50_000;
    const respond = () => new Response(compress('x'.repeat(size)), { headers: { 'content-encoding': encoding } });
    const { send } = await connected(respond, { fetch, maxResponseBytes: size });
    expect(String((await send(read, {})).bytes)).toBe('x'.repeat(size));
    size++;
    expect(await settle(send(read, {}))).toBe('RESPONSE_TOO_LARGE');
    expect(await settle(send(write, {}))).toBe('OUTCOME_UNKNOWN');
  });

  test.each([
    [read, 'CANCELLED'],
    [write, 'OUTCOME_UNKNOWN'],
  ])('cancellation reaches the upstream (%#)', async (route, code) => {
    const controller = new AbortController();
    let hungUp: Promise<unknown> | undefined;
    const { send } = await connected(
      (_, response) => {
        hungUp = once(response, 'close');
        controller.abort();
      },
      { fetch },
    );
    expect(await settle(send(route, {}, { signal: controller.signal }))).toBe(code);
    await hungUp;
  });

  test('a write that was cancelled beforehand is not sent', async () => {
    const { send, requests } = await connected(undefined, { fetch });
    expect(await settle(send(write, {}, { signal: AbortSignal.abort() }))).toBe('CANCELLED');
    expect(requests).toEqual([]);
  });

  test('a write that never connected is known to have failed, and the error holds no address', async () => {
    const { send } = connect(service, { baseUrl: `http://127.0.0.1:${await freePort()}`, fetch });
    const error = await send(write, {}).catch((error) => error);
    expect(error).toMatchObject({ code: 'UPSTREAM_UNREACHABLE', message: expect.stringContaining('ECONNREFUSED') });
    expect(error.message).not.toContain('127.0.0.1');
  });

  test.each([
    [read, {}, 0, 'UPSTREAM_UNREACHABLE', 1],
    [read, {}, 1, 'UPSTREAM_UNREACHABLE', 2],
    [write, { writes: false }, 1, 'UPSTREAM_UNREACHABLE', 2],
    [write, {}, 1, 'OUTCOME_UNKNOWN', 1],
    [read, { writes: true }, 1, 'OUTCOME_UNKNOWN', 1],
  ])('a lost answer is retried for a read alone (%#)', async (route, options, retries, code, count) => {
    const { send, requests } = await connected((_, response) => response.destroy(), { fetch, retries });
    expect([await settle(send(route, {}, options)), requests.length]).toEqual([code, count]);
  });
});

describe('a fetch that ignores abort', () => {
  const baseUrl = 'https://shop.test';

  test.each([
    [read, 'TIMEOUT'],
    [write, 'OUTCOME_UNKNOWN'],
  ])('still meets the deadline (%#)', async (route, code) => {
    const { send } = connect(service, { baseUrl, timeoutMs: 20, fetch: () => new Promise(() => {}) });
    expect(await settle(send(route, {}))).toBe(code);
  });

  test('has its stalled stream cancelled', async () => {
    const cancel = vi.fn();
    const fetch = async () => new Response(new ReadableStream({ cancel }));
    expect(await settle(connect(service, { baseUrl, timeoutMs: 20, fetch }).send(read, {}))).toBe('TIMEOUT');
    expect(cancel).toHaveBeenCalledOnce();
  });
});

test('a write that is given up while connecting never leaves', async () => {
  const [warm, cold] = [await startUpstream(), await startUpstream()];
  const { send } = connect({ ...service, baseUrl: warm.url });
  await send(read, {});
  const controller = new AbortController();
  const sent = send({ ...write, server: cold.url }, {}, { signal: controller.signal });
  controller.abort();
  expect(await settle(sent)).toBe('CANCELLED');
  await send({ ...read, server: cold.url }, {});
  expect(cold.requests.map(({ method }) => method)).toEqual(['GET']);
});

test('broken compression is an upstream error', async () => {
  const cut = gzipSync('{"a":1}').subarray(0, 14);
  const { send } = await connected(() => new Response(cut, { headers: { 'content-encoding': 'gzip' } }));
  expect(await settle(send(read, {}))).toBe('UPSTREAM_ERROR');
});

test('connections are kept alive', async () => {
  const { send } = await connected((_, response) => response.socket?.remotePort);
  const ports = new Set();
  for (let count = 0; count < 10; count++) ports.add(String((await send(read, {})).bytes));
  expect(ports.size).toBeLessThanOrEqual(2);
});

describe('retries', () => {
  const failing = (status: number, after: string) => new Response('', { status, headers: { 'retry-after': after } });

  test.each([
    [read, 429, '0', 200, 2],
    [read, 503, new Date(0).toUTCString(), 200, 2],
    [read, 500, 'soon', 200, 2],
    [read, 429, '3600', 429, 1],
    [read, 503, new Date(Date.now() + 3_600_000).toUTCString(), 503, 1],
    [read, 404, '0', 404, 1],
    [write, 503, '0', 503, 1],
  ])('case %#', async (route, status, after, outcome, count) => {
    const { send, requests } = await connected(() => (requests.length > 1 ? {} : failing(status, after)), {
      retries: 3,
    });
    expect([await settle(send(route, {})), requests.length]).toEqual([outcome, count]);
  });

  test('cancellation ends the wait that Retry-After asks for', async () => {
    const fetch = vi.fn(async () => failing(429, '300'));
    const { send } = connect(service, { baseUrl: 'https://shop.test', fetch, retries: 1, timeoutMs: 600_000 });
    expect(await settle(send(read, {}, { signal: AbortSignal.timeout(400) }))).toBe('CANCELLED');
    expect(fetch).toHaveBeenCalledOnce();
  });
});
