import { gzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { type ClientOptions, createTypedClient } from '../../src/http/index.js';
import { type Responder, startUpstream } from '../support/upstream.js';
import { parameter, read, service, write } from './routes.js';

const item = { path: '/items/{id}', security: [['token']] };
const operations = {
  'GET /items': read,
  'POST /items': write,
  'GET /items/{id}': {
    ...read,
    ...item,
    parameters: [
      parameter('query', 'tags', { explode: false }),
      parameter('header', 'X-Ids'),
      parameter('cookie', 'theme'),
    ],
  },
  'PUT /items/{id}': {
    ...write,
    ...item,
    method: 'PUT',
    body: { encoding: 'multipart', mediaType: 'multipart/form-data', required: true },
  },
} as const;

async function clientOf(respond?: Responder, options?: ClientOptions) {
  const { url, requests } = await startUpstream(respond);
  const all = { baseUrl: `${url}/v1`, credentials: { token: 't0' }, ...options };
  return { client: createTypedClient({ ...service, operations }, all), requests };
}

test('parameters go as the spec says, with the credential and the usual headers', async () => {
  const { client, requests } = await clientOf(() => ({ id: 1 }), { headers: { 'User-Agent': 'mine' } });
  const params = {
    path: { id: 'a/b' },
    query: { tags: ['x', 'y'] },
    header: { 'X-Ids': [1, 2] },
    cookie: { theme: 'a' },
  };
  const { data, response } = await client.GET('/items/{id}', { params });
  expect([data, response.status, response instanceof Response]).toEqual([{ id: 1 }, 200, true]);
  expect(requests).toMatchObject([
    {
      url: '/v1/items/a%2Fb?tags=x,y',
      headers: { authorization: 'Bearer t0', 'x-ids': '1,2', cookie: 'theme=a', 'user-agent': 'mine' },
    },
  ]);
});

test('bodies go in their media type', async () => {
  const { client, requests } = await clientOf();
  await client.POST('/items', { body: { name: 'é' } });
  await client.PUT('/items/{id}', { params: { path: { id: 1 } }, body: { file: new File(['hi'], 'a.txt') } });
  expect(requests[0]).toMatchObject({ body: '{"name":"é"}', headers: { 'content-type': 'application/json' } });
  const form = await new Response(requests[1].body, { headers: requests[1].headers }).formData();
  expect([form.get('file').name, await form.get('file').text()]).toEqual(['a.txt', 'hi']);
});

const typed = (body: string | Buffer, type: string, more = {}) =>
  new Response(body, { headers: { 'content-type': type, ...more } });

test.each([
  ['no content', new Response(null, { status: 204 }), { data: undefined }],
  ['text', typed('OK', 'text/plain'), { data: 'OK' }],
  ['a file', typed('png', 'image/png'), { data: expect.objectContaining({ size: 3, type: 'image/png' }) }],
  ['a large integer', typed('[9007199254740993]', 'application/json'), { data: ['9007199254740993'] }],
  ['gzip', typed(gzipSync('[1]'), 'application/json', { 'content-encoding': 'gzip' }), { data: [1] }],
  [
    'an exact error',
    new Response('[1e400,0.12345678901234567891]', { status: 409 }),
    { error: ['1e400', '0.12345678901234567891'] },
  ],
  ['an error in text', new Response('Gone', { status: 410 }), { error: 'Gone' }],
  ['an error', Response.json({ why: 'gone' }, { status: 404 }), { error: { why: 'gone' } }],
])('%s is a value', async (_, answer, expected) => {
  const { client } = await clientOf(() => answer);
  const { response, ...result } = await client.GET('/items');
  expect([result, response.status]).toEqual([expected, answer.status]);
});

test('parseAs gives the answer unparsed', async () => {
  const { client } = await clientOf(() => [1]);
  expect((await client.GET('/items', { parseAs: 'text' })).data).toBe('[1]');
});

test.each<[string, Responder, ClientOptions, string]>([
  ['a login page', () => typed('<html>', 'text/html'), {}, 'UPSTREAM_ERROR'],
  ['a redirect', () => new Response(null, { status: 302, headers: { location: '/next' } }), {}, 'UPSTREAM_ERROR'],
  ['status 999', (_, response) => response.writeHead(999).end(), {}, 'UPSTREAM_ERROR'],
  ['too much', () => 'x'.repeat(99), { maxResponseBytes: 50 }, 'RESPONSE_TOO_LARGE'],
  ['silence', () => undefined, { timeoutMs: 20, fetch: () => new Promise(() => {}) }, 'TIMEOUT'],
])('%s throws, and leaves the outcome of a write unknown', async (_, respond, options, code) => {
  const { client } = await clientOf(respond, options);
  await expect(client.GET('/items')).rejects.toMatchObject({ name: 'CallError', code });
  await expect(client.POST('/items')).rejects.toMatchObject({ code: 'OUTCOME_UNKNOWN' });
});

test('a signal cancels', async () => {
  const controller = new AbortController();
  const { client } = await clientOf(() => controller.abort());
  await expect(client.GET('/items', { signal: controller.signal })).rejects.toMatchObject({ code: 'CANCELLED' });
});

test.each([
  ['/items/{id}', { params: { path: { id: '..' } } }],
  ['/items/{id}', undefined],
  ['/items/1', undefined],
  ['/items', { params: { query: { tgas: 'x' } } }],
  ['/items', { baseUrl: 'http://127.0.0.1:1' }],
  ['/items', { headers: { 'X-Note': 'secret\r\nX-Admin: 1' } }],
])('GET %s with %j is refused unsent', async (path, options) => {
  const { client, requests } = await clientOf();
  await expect(client.GET(path, options)).rejects.toMatchObject({ code: 'INVALID_ARGUMENTS' });
  expect(requests).toEqual([]);
});

test('middleware sees and changes the request, but cannot take the credential elsewhere', async () => {
  const elsewhere = await startUpstream();
  const { client } = await clientOf();
  const onResponse = vi.fn();
  client.use({ onRequest: ({ request }) => new Request(`${elsewhere.url}/moved`, request), onResponse });
  await client.GET('/items/{id}', { params: { path: { id: 1 } } });
  expect(elsewhere.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([['/moved', undefined]]);
  expect(onResponse).toHaveBeenCalledWith(expect.objectContaining({ schemaPath: '/items/{id}' }));
});
