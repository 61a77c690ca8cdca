import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import { INFO, listen, MODERN_META, overHttp, rpc, said, send, serveLines, toolCall, until } from './support.js';

const handshake = (protocolVersion: string) =>
  rpc('initialize', { protocolVersion, capabilities: {}, clientInfo: INFO }, 'hello');
const INITIALIZED = { jsonrpc: '2.0', method: 'notifications/initialized' };
const prompts = [{ name: 'greet', description: '', arguments: [] }];

it.each(Object.keys(overHttp))('gives its instructions to the official client %s', async (kind) => {
  const { url } = await listen({}, { instructions: 'Search first.' });
  expect((await overHttp[kind](url)).getInstructions()).toBe('Search first.');
});

describe('wrong parameters', () => {
  const WRONG = [
    [rpc('tools/call'), 'params.name'],
    [rpc('tools/call', { arguments: {} }), 'params.name'],
    [rpc('tools/call', { name: 7 }), 'params.name'],
    [rpc('tools/call', { name: 'echo', arguments: [] }), 'params.arguments'],
    [rpc('prompts/get', {}), 'params.name'],
    [rpc('initialize', {}), 'params.protocolVersion'],
  ] as const;

  it.each(WRONG)('answers %j with -32602 and one line', async (request, place) => {
    const expected = { id: 1, error: { code: -32602, message: expect.stringMatching(`^[^\n]*${place}[^\n]*$`) } };
    const stdio = serveLines({ prompts });
    const answers = stdio.read();
    stdio.write(request);
    await until(() => expect(answers).toMatchObject([expected]));
    const http = await listen({}, { prompts });
    expect(await send(http.url, request)).toMatchObject({ status: 200, body: expected });
    for (const { toolServer } of [stdio, http]) expect(toolServer.call).not.toHaveBeenCalled();
  });

  it('answers a 2026-07-28 call with no name with -32602', async () => {
    const { write, read } = serveLines();
    const answers = read();
    write(rpc('tools/call', { _meta: MODERN_META }));
    await until(() => expect(answers).toMatchObject([{ id: 1, error: { code: -32602 } }]));
  });

  it('answers a body that is not JSON with a null id', async () => {
    expect((await send((await listen()).url, '{')).body).toMatchObject({ id: null, error: { code: -32700 } });
  });
});

it('refuses an unknown modern version, even after a request in a known one', async () => {
  const { write, read, toolServer } = serveLines();
  const answers = read();
  const future = { ...MODERN_META, 'io.modelcontextprotocol/protocolVersion': '2027-06-01' };
  write(rpc('tools/list', { _meta: MODERN_META }));
  await until(() => expect(answers).toMatchObject([{ result: { tools: [] } }]));
  write(rpc('tools/call', { name: 'echo', _meta: future }, 2));
  const error = { code: -32022, data: { supported: ['2026-07-28'], requested: '2027-06-01' } };
  await until(() => expect(answers[1]).toMatchObject({ id: 2, error }));
  expect(toolServer.call).not.toHaveBeenCalled();
});

describe('a batch', () => {
  const BATCH = [toolCall('echo', { n: 1 }, 1), INITIALIZED, 7, rpc('ping', {}, 2), handshake('2025-03-26')];
  const REPLIES = [
    { jsonrpc: '2.0', id: 1, result: said({ n: 1 }) },
    { jsonrpc: '2.0', id: 2, result: {} },
    ...[null, 'hello'].map((id) => ({ jsonrpc: '2.0', id, error: expect.objectContaining({ code: -32600 }) })),
  ];

  async function agreeOn(version: string, parts = {}) {
    const server = serveLines(parts);
    const answers = server.read();
    server.write(handshake(version));
    await until(() => expect(answers.splice(0)).toMatchObject([{ result: { protocolVersion: version } }]));
    return { ...server, answers };
  }

  it('gets one list of replies over stdio, and none when it holds no request', async () => {
    const { write, answers } = await agreeOn('2025-03-26');
    write([INITIALIZED], BATCH);
    await until(() => expect(answers).toEqual([expect.arrayContaining(REPLIES)]));
    expect(answers[0]).toHaveLength(REPLIES.length);
  });

  it.each([{}, { 'mcp-protocol-version': '2025-03-26' }])('gets one list over HTTP, with %j', async (headers) => {
    const { url } = await listen();
    const { body } = await send(url, BATCH, { headers });
    expect(body).toEqual(expect.arrayContaining(REPLIES));
    expect(body).toHaveLength(REPLIES.length);
    expect(await send(url, [INITIALIZED], { headers })).toMatchObject({ status: 202, text: '' });
  });

  it('keeps to the limit on calls at once over HTTP', async () => {
    let [running, most] = [0, 0];
    async function call() {
      most = Math.max(most, ++running);
      await new Promise((turned) => setImmediate(turned));
      return said(running--);
    }
    const { url } = await listen({ maxConcurrentRequests: 3 }, { call });
    const { body } = await send(
      url,
      Array.from({ length: 100 }, (_, id) => toolCall('echo', {}, id)),
    );
    expect(body.filter(({ result }) => !result.isError)).toHaveLength(100);
    expect(most).toBe(3);
  });

  it('is answered without the request that was cancelled', async () => {
    const call = (_name, _args, { signal }) => once(signal, 'abort').then(() => said(0));
    const { write, answers } = await agreeOn('2025-03-26', { call });
    write([toolCall('echo', {}, 1), rpc('ping', {}, 2)]);
    write({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } });
    await until(() => expect(answers).toEqual([[{ jsonrpc: '2.0', id: 2, result: {} }]]));
  });

  it.each([
    ['in a later version', '2025-06-18', [toolCall('echo')]],
    ['with an id twice', '2025-03-26', [toolCall('echo'), toolCall('echo')]],
    ['with nothing in it', '2025-03-26', []],
  ])('is refused whole %s', async (_, version, batch) => {
    const { write, answers, toolServer } = await agreeOn(version);
    write(batch);
    await until(() => expect(answers).toMatchObject([{ id: null, error: { code: -32600 } }]));
    expect(toolServer.call).not.toHaveBeenCalled();
  });
});
