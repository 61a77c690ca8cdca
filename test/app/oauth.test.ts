import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { afterAll, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { operation } from '../overlays/spec/serve-spec.js';
import { call } from '../support/executable.js';
import { secured, serveApi } from './serve-api.js';

const secret = 'se-cr_et: +/%&=';
const env = { SPECGATE_AUTH_OAUTH_CLIENT_ID: 'shop-client', SPECGATE_AUTH_OAUTH_CLIENT_SECRET: secret };

const server = createServer();
await once(server.listen(0, '127.0.0.1'), 'listening');
afterAll(() => server.close().closeAllConnections());
const issuer = `http://127.0.0.1:${server.address().port}`;
const tokenUrl = `${issuer}/token`;
const provider = new Provider(issuer, {
  clients: [
    {
      client_id: 'shop-client',
      client_secret: secret,
      grant_types: ['client_credentials'],
      redirect_uris: [],
      response_types: [],
    },
  ],
  features: { clientCredentials: { enabled: true }, devInteractions: { enabled: false } },
  scopes: ['read', 'write'],
  ttl: { ClientCredentials: 600 },
});
server.on('request', provider.callback());

let granted = [];
provider.on('client_credentials.saved', (token) => granted.push(token));
beforeEach(() => {
  granted = [];
});

function describeApi(url) {
  const paths = { '/items': { get: operation('list'), post: operation('add', { security: [{ oauth: ['write'] }] }) } };
  const oauth = { type: 'oauth2', flows: { clientCredentials: { tokenUrl: url, scopes: { read: '', write: '' } } } };
  return secured(paths, { oauth }, { security: [{ oauth: ['read'] }] });
}

/** Takes a token that the provider knows, and repeats it. */
async function respond({ headers }) {
  const value = headers.authorization.replace('Bearer ', '');
  const token = await provider.ClientCredentials.find(value);
  return token ? { may: token.scope, said: `Hello ${value}` } : new Response(null, { status: 401 });
}

const serve = (options) => serveApi(describeApi(tokenUrl), { env, tokenUrl, respond, ...options });
const callMany = (client) => Promise.all(Array.from({ length: 20 }, () => call(client, 'list')));

it("gets one token for many calls, with each operation's scopes, and masks it", async () => {
  const { client } = await serve();
  for (const { data } of await callMany(client)) expect(data).toMatchObject({ may: 'read', said: 'Hello [REDACTED]' });
  expect((await call(client, 'add')).data.may).toBe('write');
  expect(granted).toHaveLength(2);
});

it('asks for the scopes that the operator names instead', async () => {
  const { client } = await serve({ env: { ...env, SPECGATE_AUTH_OAUTH_SCOPE: 'read write' } });
  for (const name of ['list', 'add']) expect((await call(client, name)).data.may).toBe('read write');
  expect(granted).toHaveLength(1);
});

it('renews a revoked token once for all the calls that it failed', async () => {
  const { client } = await serve();
  await call(client, 'list');
  await granted[0].destroy();
  expect((await callMany(client)).filter(({ isError }) => isError)).toEqual([]);
  expect(granted).toHaveLength(2);
});

it('renews a token before it expires', async () => {
  const { client, requests } = await serve();
  await call(client, 'list');
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  for (const [seconds, tokens] of [
    [500, 1],
    [60, 2],
  ]) {
    vi.setSystemTime(Date.now() + seconds * 1000);
    await call(client, 'list');
    expect(granted).toHaveLength(tokens);
  }
  expect(requests).toHaveLength(3);
});

it('gives up after a second 401', async () => {
  const { client, requests } = await serve({ respond: () => new Response(null, { status: 401 }) });
  expect((await call(client, 'add')).text).toMatch(/^UPSTREAM_ERROR: HTTP 401.*SPECGATE_AUTH_OAUTH_CLIENT_ID/s);
  expect([requests.length, granted.length]).toEqual([2, 2]);
});

it('sends nothing when the client is refused', async () => {
  const { client, requests } = await serve({ env: { ...env, SPECGATE_AUTH_OAUTH_CLIENT_SECRET: 'wrong' } });
  expect((await call(client, 'add')).text).toMatch(
    /^UPSTREAM_ERROR: No OAuth2 token.*(invalid_client|refused).*_CLIENT_SECRET/,
  );
  expect(requests).toEqual([]);
});

it("needs no confirmation of a token URL on the API's own origin", async () => {
  const { client, requests } = await serveApi(describeApi('/oauth/token'), {
    env,
    respond: ({ url }) => (url === '/oauth/token' ? { access_token: 'granted', token_type: 'Bearer' } : {}),
  });
  await call(client, 'list');
  expect(requests).toMatchObject([
    { url: '/oauth/token', body: 'scope=read&grant_type=client_credentials' },
    { url: '/items', headers: { authorization: 'Bearer granted' } },
  ]);
});

it.each([
  [{ tokenUrl: undefined }, `confirm it with "tokenUrl: ${tokenUrl}"`],
  [{ tokenUrl: 'http://id.invalid/token' }, 'tokenUrl is plain http'],
  [{ env: { SPECGATE_AUTH_OAUTH_CLIENT_ID: 'shop-client' } }, 'needs both'],
  [{ env: { ...env, SPECGATE_AUTH_OAUTH: 'a-token' } }, 'both fill the header authorization'],
])('stops start-up in case %#', async (options, message) => {
  await expect(serve(options)).rejects.toMatchObject({ code: 'BAD_CONFIG', message: expect.stringContaining(message) });
  expect(granted).toEqual([]);
});
