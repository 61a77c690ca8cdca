import { describe, expect, test } from 'vitest';
import { CallError } from '../../src/common/errors.js';
import { createTypedClient } from '../../src/http/client.js';
import { connect } from '../../src/http/connection.js';
import { Authenticator } from '../../src/http/credentials.js';
import { Secrets } from '../../src/http/secrets.js';
import { startUpstream } from '../support/upstream.js';
import { connected, read, service, settle, transports, write } from './routes.js';

const redirect = (location, status = 302) => new Response(null, { status, headers: { location } });
const follow = { mayFollow: () => true };

/** An API below /v1, whose /items redirects. */
async function redirecting(location, status = 302, options = {}) {
  const upstream = await startUpstream(({ url }) =>
    url.startsWith('/v1/items') ? redirect(location.replace('HOST', new URL(upstream.url).host), status) : {},
  );
  const seen = () => upstream.requests.map(({ method, url }) => `${method} ${url}`);
  return { ...upstream, seen, ...connect(service, { baseUrl: `${upstream.url}/v1`, ...options }) };
}

test('credentials are asked for on each request, after authorize, which never sees them', async () => {
  const { url, requests } = await startUpstream();
  let count = 0;
  const addTo = async ({ headers }) => {
    headers.authorization = `Bearer ${await ++count}`;
  };
  const { send } = connect(
    service,
    { baseUrl: url },
    new Authenticator(service, [{ origin: 'test', place: 'header', addTo }], new Secrets()),
  );
  const judged: object[] = [];
  const refuse = () => Promise.reject(new CallError('OUT_OF_SCOPE', 'No.'));
  await send(read, {}, { authorize: ({ headers }) => void judged.push(headers) });
  expect(await settle(send(write, {}, { authorize: refuse }))).toBe('OUT_OF_SCOPE');
  await send(read, {});
  expect(requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer 1', 'Bearer 2']);
  expect(judged).toEqual([expect.not.objectContaining({ authorization: expect.anything() })]);
});

describe.each(transports)('a redirect through %s', (_, fetch) => {
  test.each([301, 302, 303, 307, 308])('is followed by a read, with its credential (%i)', async (status) => {
    const { send, seen, url } = await redirecting('moved?a=1&api+key=k%26', status, {
      fetch,
      credentials: { queryKey: 'k&' },
    });
    const response = await send({ ...read, security: [['queryKey']] }, {}, follow);
    expect(response).toMatchObject({ status: 200, url: `${url}/v1/moved?a=1` });
    expect(seen()).toEqual(['GET /v1/items?api%20key=k%26', 'GET /v1/moved?a=1&api%20key=k%26']);
  });

  test('is never followed to another origin', async () => {
    const elsewhere = await startUpstream();
    const { send } = await redirecting(`${elsewhere.url}/v1/moved`, 302, { fetch });
    expect([await settle(send(read, {}, follow)), elsewhere.requests]).toEqual([302, []]);
  });

  test.each([
    ['GET', 301, 'UPSTREAM_ERROR'],
    ['GET', 302, 'UPSTREAM_ERROR'],
    ['POST', 307, 'UPSTREAM_ERROR'],
    ['POST', 303, 'OUTCOME_UNKNOWN'],
  ])('is never followed by a typed client (%s, %i)', async (method, status, code) => {
    const { url, requests } = await redirecting('/v1/moved', status);
    const operations = { 'GET /items': read, 'POST /items': write };
    const client = createTypedClient({ ...service, operations }, { baseUrl: `${url}/v1`, fetch });
    await expect(client[method]('/items')).rejects.toMatchObject({ code, status, location: `${url}/v1/moved` });
    expect(requests).toHaveLength(1);
  });
});

test.each([
  '/admin',
  '/v10/moved',
  '/v1/../admin',
  '/v1/%2E%2e/admin',
  '/v1/..%2fadmin',
  '/v1/a%5c..%5c..%5cadmin',
  '/v1/..;/admin',
  '/v1//admin',
  '/v1/%252e%252e/admin',
  'http://me:pw@HOST/v1/moved',
  'https://HOST/v1/moved',
  'http://[',
])('a redirect to %s is not followed', async (location) => {
  const { send, requests } = await redirecting(location);
  expect([await settle(send(read, {}, follow)), requests.length]).toEqual([302, 1]);
});

test.each([
  ['nobody asked for it', read, 302, {}],
  ['its target is ruled out', read, 302, { mayFollow: async () => false }],
  ['it answers a write', write, 303, follow],
  ['it answers a GET that writes', read, 302, { ...follow, writes: true }],
  ['it would repeat a POST', write, 307, { ...follow, writes: false }],
])('a redirect is not followed when %s', async (_, route, status, options) => {
  const { send, requests } = await redirecting('/v1/moved', status);
  expect([await settle(send(route, {}, options)), requests.length]).toEqual([status, 1]);
});

test('a 303 turns a POST that reads into a GET without a body', async () => {
  const { send, requests } = await redirecting('/v1/found', 303);
  await send(write, { body: { q: 1 } }, { ...follow, writes: false });
  expect(requests[1]).toMatchObject({ method: 'GET', url: '/v1/found', body: '' });
  expect(requests[1]?.headers).not.toHaveProperty('content-type');
});

test('a loop ends after five redirects', async () => {
  const { send, requests } = await redirecting('/v1/items');
  expect([await settle(send(read, {}, follow)), requests.length]).toEqual([302, 6]);
});

test('authorize can refuse the target of a redirect', async () => {
  const { send, seen } = await redirecting('/v1/admin');
  const authorize = ({ path }) => {
    if (path !== '/v1/items') throw new CallError('OUT_OF_SCOPE', 'No.');
  };
  expect([await settle(send(read, {}, { ...follow, authorize })), seen()]).toEqual(['OUT_OF_SCOPE', ['GET /v1/items']]);
});

test.each([
  [read, 200, 1],
  [write, 'OUTCOME_UNKNOWN', 0],
])(
  'when the upstream has reset all kept sockets, a read alone is sent once more (%#)',
  async (route, outcome, more) => {
    const used = new Set();
    let isStale = false;
    const { send, requests } = await connected((_, { socket }) => {
      if (isStale && used.has(socket)) return void socket?.resetAndDestroy();
      used.add(socket);
      return {};
    });
    await Promise.all([1, 2, 3].map(() => send(read, {})));
    await new Promise(setImmediate);
    isStale = true;
    expect([await settle(send(route, {})), requests.length]).toEqual([outcome, 4 + more]);
  },
);
