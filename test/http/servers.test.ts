import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import type { ConnectionOptions } from '../../src/http/connection.js';
import { connect } from '../../src/http/connection.js';
import { startUpstream } from '../support/upstream.js';
import { connected, read, service } from './routes.js';

describe('options', () => {
  test.each([
    ['https://api.shop.test/v1//', 'https://api.shop.test/v1'],
    [' HTTPS://API.Shop.test:443 ', 'https://api.shop.test'],
    ['http://127.0.0.2:81/', 'http://127.0.0.2:81'],
    ['http://[::1]:81', 'http://[::1]:81'],
    ['http://control-plane:8000', 'http://control-plane:8000'],
  ])('the base URL %j is %s', (baseUrl, expected) => {
    expect(connect(service, { baseUrl }).baseUrl).toBe(expected);
  });

  test.each<[ConnectionOptions, RegExp]>([
    [{ baseUrl: undefined }, /no absolute server/],
    [{ baseUrl: 'shop.test' }, /in full/],
    [{ baseUrl: 'ftp://shop.test' }, /in full/],
    [{ baseUrl: 'http://shop.test' }, /plain http/],
    [{ baseUrl: 'http://127.0.0.1.shop.test' }, /plain http/],
    [{ baseUrl: 'http://[2001:db8::1]' }, /plain http/],
    [{ baseUrl: 'https://me:hunter2@shop.test' }, /credentials/],
    [{ baseUrl: 'https://shop.test/?key=hunter2' }, /query/],
    [{ baseUrl: 'https://shop.test/{version}' }, /variable/],
    [{ timeoutMs: 0 }, /timeoutMs/],
    [{ maxResponseBytes: Number.NaN }, /maxResponseBytes/],
    [{ credentials: { tokn: 'hunter2' } }, /It has: token, login/],
    [{ credentials: { token: 'hunter2\nx' } }, /line break/],
    [{ credentials: { login: 'hunter2' } }, /user:password/],
  ])('%j is refused at once, with no secret shown', (options, cause) => {
    const open = () => connect(service, { baseUrl: 'https://shop.test', ...options });
    expect(open).toThrow(expect.objectContaining({ code: 'BAD_CONFIG', message: expect.stringMatching(cause) }));
    expect(open).not.toThrow(/hunter2/);
  });

  test('the operator can allow plain http', () => {
    expect(connect(service, { baseUrl: 'http://shop.test', allowPlainHttp: true }).baseUrl).toBe('http://shop.test');
  });
});

describe('credentials', () => {
  const credentials = { token: 'Bearer t0\n', login: 'me:pw', headerKey: 'h1', queryKey: 'q&2', cookieKey: 'c=3' };

  test.each([
    [[['token']], { headers: { authorization: 'Bearer t0' } }],
    [[['login']], { headers: { authorization: `Basic ${btoa('me:pw')}` } }],
    [[['queryKey']], { url: '/items?api%20key=q%262' }],
    [[[], ['unset'], ['headerKey', 'cookieKey']], { headers: { 'x-key': 'h1', cookie: 'session=c=3' } }],
  ])('%j', async (security, expected) => {
    const { send, requests } = await connected(undefined, { credentials });
    await send({ ...read, security }, {});
    expect(requests).toMatchObject([expected]);
  });

  test.each([[undefined], [[['token', 'unset']]]])('all go with the security %j', async (security) => {
    const { send, requests } = await connected(undefined, { credentials });
    await send({ ...read, security }, {});
    const headers = { authorization: 'Bearer t0', 'x-key': 'h1', cookie: 'session=c=3' };
    expect(requests).toMatchObject([{ url: '/items?api%20key=q%262', headers }]);
  });

  test('none goes with an operation that names only another scheme', async () => {
    const { send, requests } = await connected(undefined, { credentials: { ...credentials, login: undefined } });
    await send({ ...read, security: [['login']] }, {});
    expect(
      Object.keys(requests[0]?.headers ?? {})
        .sort()
        .join(),
    ).toBe('accept,accept-encoding,connection,host,user-agent');
  });

  test('the redactor learns every form', () => {
    const { secrets } = connect(service, { baseUrl: 'https://shop.test', credentials });
    expect(secrets).toEqual(['t0', 'me:pw', btoa('me:pw'), 'pw', 'h1', 'q&2', 'q%262', 'c=3']);
  });

  test("an operation's own server gets none, and a base URL replaces it", async () => {
    const [first, other] = [await startUpstream(), await startUpstream()];
    const route = { ...read, server: `${other.url}/uploads`, security: [['token']] };
    const ofSpec = connect({ ...service, baseUrl: `${first.url}/v1` }, { credentials });
    await ofSpec.send(route, {});
    await ofSpec.send({ ...route, server: '/v2' }, {});
    await connect(service, { baseUrl: `${first.url}/v3`, credentials }).send(route, {});

    const seen = [other, first].map(({ requests }) => requests.map(({ url, headers }) => [url, headers.authorization]));
    expect(seen).toEqual([
      [['/uploads/items', undefined]],
      [
        ['/v2/items', 'Bearer t0'],
        ['/v3/items', 'Bearer t0'],
      ],
    ]);
  });
});

describe('proxies', () => {
  afterEach(() => vi.unstubAllEnvs());

  test('HTTPS_PROXY is asked for a tunnel, and sees no credential', async () => {
    const asked: unknown[] = [];
    const proxy = createServer().on('connect', ({ url, headers }, socket) => {
      asked.push([url, headers.authorization]);
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    vi.stubEnv('HTTPS_PROXY', `127.0.0.1:${(proxy.address() as AddressInfo).port}`);

    const { host } = new URL((await startUpstream()).url);
    const { send } = connect(service, { baseUrl: `https://${host}`, credentials: { token: 't' } });
    await expect(send({ ...read, security: [['token']] }, {})).rejects.toMatchObject({ code: 'UPSTREAM_UNREACHABLE' });
    expect(asked).toEqual([[host, undefined]]);
  });

  test.each([
    ['', 1, 0],
    ['shop.test,127.0.0.1', 0, 1],
  ])('HTTP_PROXY with NO_PROXY=%j', async (exceptions, proxied, direct) => {
    const proxy = await startUpstream();
    vi.stubEnv('HTTP_PROXY', proxy.url);
    vi.stubEnv('NO_PROXY', exceptions);
    const { send, requests } = await connected();
    await send(read, {});
    expect([proxy.requests.length, requests.length]).toEqual([proxied, direct]);
  });
});
