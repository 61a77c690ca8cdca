import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Access } from '../../src/mcp/http/access.js';
import { createHttpHandler, listenHttp } from '../../src/mcp/http/index.js';
import {
  AUTHORIZED,
  deferred,
  INFO,
  listen,
  overHttp,
  said,
  send,
  stubToolServer,
  TOKEN,
  toolCall,
  until,
} from './support.js';

const CALL = JSON.stringify(toolCall('echo', { word: 'héllo' }));
const LARGE = JSON.stringify(toolCall('echo', { word: 'x'.repeat(2 ** 20) }));
const head = (length: number) =>
  `POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: ${length}\r\n\r\n`;

async function socketTo({ port }: { port: number }) {
  const socket = connect(port, '127.0.0.1');
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  return socket;
}

describe('starting', () => {
  it.each(['0.0.0.0', '::', 'localhost.example.org'])('refuses %s with no token, and names the cures', (host) =>
    expect(listenHttp(stubToolServer(), INFO, { host, port: 0 })).rejects.toThrow(
      /SPECGATE_TOKEN.*--public.*--behind-gateway/,
    ),
  );

  it.each([{}, { public: true }, { behindGateway: true }])(
    'refuses a tool that spends with no token: %o',
    (options) => {
      expect(() => createHttpHandler(stubToolServer({ spends: true }), INFO, options)).toThrow(
        /SPECGATE_TOKEN.*--read-only/,
      );
    },
  );

  it('copies its options', async () => {
    const options = { token: TOKEN, allowedHosts: ['one.example'] };
    const { url } = await listen(options);
    options.allowedHosts.push('two.example');
    options.token = 'another';
    expect((await send(url, CALL, { headers: { ...AUTHORIZED, host: 'one.example' } })).status).toBe(200);
    expect((await send(url, CALL, { headers: { ...AUTHORIZED, host: 'two.example' } })).status).toBe(403);
  });
});

describe.each(['/mcp', '/sse', '/messages', '/health'])('%s', (path) => {
  const body = path.startsWith('/m') ? CALL : undefined;
  it.each([
    [401, {}],
    [401, { authorization: `Bearer ${TOKEN}x` }],
    [401, { authorization: TOKEN }],
    [403, { ...AUTHORIZED, host: 'rebound.example' }],
    [403, { ...AUTHORIZED, host: 'localhost.rebound.example' }],
    [403, { ...AUTHORIZED, origin: 'https://page.example' }],
    [403, { ...AUTHORIZED, origin: 'http://localhost:1' }],
    [403, { ...AUTHORIZED, origin: 'null' }],
  ])('answers %i to %o', async (status, headers) => {
    const { toolServer, at } = await listen({ token: TOKEN });
    const answer = await send(at(path), body, { headers });
    expect(answer.status).toBe(status);
    expect(answer.headers['access-control-allow-origin']).toBeUndefined();
    expect(answer.text).not.toContain(TOKEN);
    expect(toolServer.call).not.toHaveBeenCalled();
  });

  it('answers 405 to another method', async () => {
    const { at } = await listen();
    expect(await send(at(path), undefined, { method: 'DELETE' })).toMatchObject({
      status: 405,
      headers: { allow: body ? 'POST' : 'GET' },
    });
  });
});

it.each([
  [undefined, 200, 'ready'],
  [async () => true, 200, 'ready'],
  [async () => false, 503, 'unavailable'],
])('/ready needs no token, and says no more than yes or no: %#', async (isReady, code, status) => {
  const { at } = await listen({ token: TOKEN, isReady });
  const answer = await send(at('/ready'));
  expect([answer.status, answer.body]).toEqual([code, { status }]);
});

describe('Host and Origin', () => {
  const lists = { allowedHosts: ['MCP.example', 'other.example:8443'], allowedOrigins: ['https://App.example:443/'] };

  it.each([
    [200, lists, { host: 'mcp.EXAMPLE:1234' }],
    [200, lists, { host: 'other.example:8443' }],
    [403, lists, { host: 'other.example:9' }],
    [403, lists, { host: 'sub.mcp.example' }],
    [200, lists, { origin: 'https://app.example' }],
    [403, lists, { origin: 'http://app.example' }],
    [200, {}, { host: '[::1]:3000' }],
    [200, {}, { host: 'localhost:3000', origin: 'http://localhost:3000' }],
    [403, { public: true }, { host: 'any.example' }],
    [200, { behindGateway: true }, { host: 'any.example' }],
    [403, { behindGateway: true }, { host: 'any.example', origin: 'http://any.example' }],
  ])('answers %i under %j to %j', async (status, options, headers) => {
    const { url, toolServer } = await listen({ ...options });
    expect((await send(url, CALL, { headers })).status).toBe(status);
    expect(toolServer.call).toHaveBeenCalledTimes(status === 200 ? 1 : 0);
  });

  it('lets the pages of a listed origin alone pass a preflight', async () => {
    const { url } = await listen({ ...lists, token: TOKEN });
    const preflight = (origin: string) => send(url, undefined, { method: 'OPTIONS', headers: { origin } });
    expect(await preflight('https://app.example')).toMatchObject({
      status: 204,
      headers: { 'access-control-allow-origin': 'https://app.example' },
    });
    expect((await preflight('https://page.example')).status).toBe(403);
  });

  it('serves an outside address only with a token, even when mounted in a server that listens there', () => {
    const arriving = (host: string) => ({ headers: { host }, socket: { localAddress: '::ffff:192.0.2.1' } });
    expect(() => new Access({}).checkSource(arriving('localhost'), {})).toThrow('only this machine');
    expect(new Access({ token: TOKEN }).checkSource(arriving('192.0.2.1:3000'), {})).toBe(false);
  });
});

describe('the body', () => {
  it.each([
    [415, 'text', CALL, { 'content-type': 'text/plain' }],
    [415, 'another charset', CALL, { 'content-type': 'application/json; charset=utf-16' }],
    [415, 'bytes that are not UTF-8', Buffer.from(CALL, 'latin1'), {}],
    [415, 'an unknown encoding', CALL, { 'content-encoding': 'compress' }],
    [413, 'over 1 MiB', LARGE, {}],
    [413, 'over 1 MiB in chunks', LARGE, { 'transfer-encoding': 'chunked' }],
    [413, 'over 1 MiB once unzipped', gzipSync(LARGE), { 'content-encoding': 'gzip' }],
    [400, 'broken gzip', CALL, { 'content-encoding': 'gzip' }],
    [400, 'nothing', '', {}],
    [400, 'broken JSON', '{"jsonrpc"', {}],
    [400, 'a batch in a version that has none', `[${CALL}]`, { 'mcp-protocol-version': '2025-06-18' }],
    [400, 'a deep batch', '['.repeat(65) + ']'.repeat(65), {}],
    [400, 'an empty batch', '[]', {}],
    [400, 'too long a batch', `[${Array(101).fill(CALL)}]`, {}],
    [400, 'deep nesting', CALL.replace('"héllo"', '['.repeat(62) + ']'.repeat(62)), {}],
    [400, 'an unknown version', CALL, { 'mcp-protocol-version': '1999-01-01' }],
    [400, 'a version that is yet to come', CALL, { 'mcp-protocol-version': '2099-01-01' }],
  ])('answers %i to %s, and serves the next request', async (status, _, body, headers) => {
    const { url, toolServer } = await listen({ maxConcurrentRequests: 1 });
    expect(await send(url, body, { headers })).toMatchObject({ status, body: { error: {} } });
    expect(toolServer.call).not.toHaveBeenCalled();
    expect((await send(url, CALL)).status).toBe(200);
  });

  it.each([
    [`\uFEFF${CALL}`, { 'content-type': 'Application/JSON; charset="UTF-8"' }],
    [gzipSync(CALL), { 'content-encoding': 'GZIP' }],
    [deflateSync(CALL), { 'content-encoding': 'deflate' }],
    [brotliCompressSync(CALL), { 'content-encoding': 'br' }],
  ])('reads form %#', async (body, headers) => {
    const { url } = await listen();
    expect((await send(url, body, { headers })).body.result).toEqual(said({ word: 'héllo' }));
  });
});

describe('limits', () => {
  it('answers 503 while it is full, and /health all the while', async () => {
    const held = deferred();
    const { url, at, toolServer } = await listen(
      { maxConcurrentRequests: 2 },
      { call: () => held.promise.then(() => said(1)) },
    );
    const first = [send(url, CALL), send(url, CALL)];
    await until(() => expect(toolServer.call).toHaveBeenCalledTimes(2));

    expect(await send(url, CALL)).toMatchObject({ status: 503, headers: { 'retry-after': '1' } });
    expect((await send(at('/health'))).body).toEqual({ status: 'ready', version: '1.2.3' });
    expect(toolServer.call).toHaveBeenCalledTimes(2);
    held.resolve();
    await Promise.all(first);
    expect((await send(url, CALL)).status).toBe(200);
  });

  it('counts calls over SSE too, and still takes the answer to a question', async () => {
    const person = deferred<never>();
    const call = async (_name, _args, { ask }) => said(await ask({ id: 'q', text: 'Sure?' }));
    const { url, toolServer } = await listen({ maxConcurrentRequests: 1 }, { call });
    const client = await overHttp['1.x over SSE'](url, () => person.promise);
    const asking = client.callTool({ name: 'ask' });
    await until(() => expect(toolServer.call).toHaveBeenCalled());

    await expect(client.callTool({ name: 'ask' })).rejects.toThrow('503');
    person.resolve({ action: 'accept', content: { approve: true } });
    expect(await asking).toEqual(said(true));
  });

  it('frees the places of pipelined requests whose client has gone', async () => {
    const call = (_name, { hold }, { signal }) =>
      hold ? once(signal, 'abort').then(() => said(0)) : Promise.resolve(said(1));
    const { url, server, toolServer } = await listen({ maxConcurrentRequests: 2 }, { call });
    const holding = JSON.stringify(toolCall('echo', { hold: true }));
    const socket = await socketTo(server);
    socket.write(`${head(holding.length)}${holding}`.repeat(2));
    await until(() => expect(toolServer.call).toHaveBeenCalled());
    socket.destroy();

    await until(() => expect(toolServer.call.mock.calls.every(([, , { signal }]) => signal.aborted)).toBe(true));
    expect((await send(url, CALL)).status).toBe(200);
  });

  it('limits event streams, and frees the place of one that ends', async () => {
    const { url, at } = await listen({ maxSseSessions: 1 });
    const client = await overHttp['1.x over SSE'](url);
    expect(await send(at('/sse'))).toMatchObject({ status: 503, headers: { 'retry-after': '1' } });
    expect((await send(at('/messages?sessionId=guess'), CALL)).status).toBe(404);
    await client.close();
    await until(() => overHttp['1.x over SSE'](url));
  });

  it('limits connections', async () => {
    const { server, url } = await listen({ maxConnections: 1 });
    await socketTo(server);
    await expect(send(url, CALL)).rejects.toThrow();
  });

  it("serves the token's holder while strangers hold every connection, and keeps the holder's own", async () => {
    const { server, url } = await listen({ maxConnections: 8, token: TOKEN });
    const health = (headers = '') => `GET /health HTTP/1.1\r\nHost: localhost\r\n${headers}\r\n`;
    const ask = async (socket: Socket, request: string) => {
      socket.write(request);
      return String((await once(socket, 'data'))[0]).slice(9, 12);
    };
    const holder = await socketTo(server);
    expect(await ask(holder, health(`Authorization: Bearer ${TOKEN}\r\n`))).toBe('200');
    for (let count = 0; count < 20; count++) {
      expect(await ask(await socketTo(server), health())).toBe('401');
      await socketTo(server);
    }
    expect((await send(url, CALL, { headers: AUTHORIZED })).status).toBe(200);
    expect(await ask(holder, health(`Authorization: Bearer ${TOKEN}\r\n`))).toBe('200');
  });

  it('closes idle connections to make room for a new one', async () => {
    const { server, url } = await listen({ maxConnections: 1 });
    const idle = await socketTo(server);
    idle.write(`${head(Buffer.byteLength(CALL))}${CALL}`);
    await once(idle, 'data');
    expect((await send(url, CALL)).status).toBe(200);
  });

  it('hangs up on a client that pipelines without end', async () => {
    const call = (_name, _args, { signal }) => once(signal, 'abort').then(() => said(0));
    const { server, toolServer } = await listen({}, { call });
    const socket = await socketTo(server);
    socket.on('error', () => {}).write(`${head(Buffer.byteLength(CALL))}${CALL}`.repeat(100));
    await until(() => expect(socket.resume().destroyed).toBe(true));
    expect(toolServer.call.mock.calls.length).toBeLessThan(2);
  });

  it('frees the place of a client that does not read its answer', async () => {
    const call = async (_name, { large }) => said(large ? 'x'.repeat(32 * 2 ** 20) : 1);
    const { server, url, toolServer } = await listen({ maxConcurrentRequests: 1, bodyTimeoutMs: 200 }, { call });
    const large = JSON.stringify(toolCall('echo', { large: true }));
    (await socketTo(server)).on('error', () => {}).write(`${head(large.length)}${large}`);
    await until(() => expect(toolServer.call).toHaveBeenCalled());
    await until(async () => expect((await send(url, CALL)).status).toBe(200));
  });

  it('lets a call take longer than its body may', async () => {
    const { url } = await listen({ bodyTimeoutMs: 100 }, { call: () => sleep(300, said(1)) });
    expect((await send(url, CALL)).body.result).toEqual(said(1));
  });

  it('takes no more calls for an event stream that is not being read', async () => {
    const { server, at, toolServer } = await listen({}, { call: async () => said('x'.repeat(16 * 2 ** 20)) });
    const stream = await socketTo(server);
    stream.write('GET /sse HTTP/1.1\r\nHost: localhost\r\n\r\n');
    const [path] = /\/messages\S+/.exec(String((await once(stream, 'data'))[0]));
    stream.pause();
    expect((await send(at(path), CALL)).status).toBe(202);
    expect((await send(at(path), CALL)).status).toBe(503);
    expect(toolServer.call).toHaveBeenCalledTimes(1);
  });

  it.each([
    ['nothing', '', { headersTimeoutMs: 50 }],
    ['half its headers', 'POST /mcp HTTP/1.1\r\nHost: loc', { headersTimeoutMs: 50 }],
    ['half its body', `${head(100)}{"json`, { bodyTimeoutMs: 50, headersTimeoutMs: 600_000 }],
  ])('hangs up on a client that sends %s', async (_, bytes, options) => {
    const socket = await socketTo((await listen(options)).server);
    socket.write(bytes);
    expect(await text(socket)).toMatch(/^HTTP\/1.1 408/);
  });
});
