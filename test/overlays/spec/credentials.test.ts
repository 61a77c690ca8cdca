import { expect, it } from 'vitest';
import { call, connectStdio, runCli, toolNames } from '../../support/executable.js';
import { startUpstream } from '../../support/upstream.js';
import { document, operation, parameter, serveSpec, specFile } from './serve-spec.js';

const securitySchemes = {
  'header-key': { type: 'apiKey', in: 'header', name: 'X-Key' },
  queryKey: { type: 'apiKey', in: 'query', name: 'key' },
  cookie_key: { type: 'apiKey', in: 'cookie', name: 'sid' },
  basic: { type: 'http', scheme: 'Basic' },
  bearer: { type: 'http', scheme: 'bearer' },
  oauth: { type: 'oauth2', flows: {} },
  openid: { type: 'openIdConnect', openIdConnectUrl: 'https://id.invalid' },
};
const env = {
  SPECGATE_AUTH_HEADER_KEY: 'header-secret',
  SPECGATE_AUTH_QUERYKEY: 'query-secret',
  SPECGATE_AUTH_COOKIE_KEY: 'cookie-secret',
  SPECGATE_AUTH_BASIC: 'user:basic-secret',
  SPECGATE_AUTH_BEARER: 'bearer-secret',
  SPECGATE_AUTH_OAUTH: 'oauth-secret',
  SPECGATE_AUTH_OPENID: 'openid-secret',
};
const bearer = { SPECGATE_AUTH_BEARER: env.SPECGATE_AUTH_BEARER };
const schemes = Object.keys(securitySchemes);
const paths = Object.entries(securitySchemes).map(([name, scheme]) => {
  // Specs often declare a key twice: as a scheme, and as a parameter.
  const parameters = 'in' in scheme ? [parameter(scheme.in, scheme.name)] : [];
  return [`/${name}`, { get: operation(name, { security: [{ [name]: [] }], parameters }) }];
});
const spec = document(Object.fromEntries(paths), { components: { securitySchemes } });

it('sends each kind of credential from its variable, and shows the model none', async () => {
  const { client, requests } = await serveSpec(spec, {
    env,
    respond: ({ url, headers }) => ({ echo: { url, headers } }),
  });
  for (const name of schemes) expect((await call(client, name)).text).not.toMatch(/-secret/);
  expect(
    requests.map(({ url, headers }) => headers['x-key'] ?? headers.cookie ?? headers.authorization ?? url),
  ).toEqual([
    'header-secret',
    '/queryKey?key=query-secret',
    'sid=cookie-secret',
    `Basic ${btoa('user:basic-secret')}`,
    'Bearer bearer-secret',
    'Bearer oauth-secret',
    'Bearer openid-secret',
  ]);
  const { tools } = await client.listTools();
  expect(tools.flatMap(({ inputSchema }) => Object.keys(inputSchema.properties)).join()).not.toMatch(/key|sid/i);
});

it('serves every tool without a credential, and names the variable on a 401', async () => {
  const { client } = await serveSpec(spec, { respond: () => new Response(null, { status: 401 }) });
  expect(await toolNames(client)).toEqual(schemes);
  expect((await call(client, 'header-key')).text).toMatch(/HTTP 401.*SPECGATE_AUTH_HEADER_KEY/s);
});

it.each([
  [[{ basic: [], cookie_key: [] }], 'check SPECGATE_AUTH_BASIC and SPECGATE_AUTH_COOKIE_KEY.'],
  [
    [{ basic: [], oauth: [] }, {}, { bearer: [] }],
    'check SPECGATE_AUTH_BASIC and SPECGATE_AUTH_OAUTH, or SPECGATE_AUTH_BEARER.',
  ],
  [[], 'check SPECGATE_AUTH_HEADER_KEY, or SPECGATE_AUTH_COOKIE_KEY, or SPECGATE_AUTH_BASIC, or'],
  [
    [{ queryKey: [] }, { 'header-key': [] }],
    'carried no credential. The operator should check SPECGATE_AUTH_HEADER_KEY.',
  ],
])("words a 401 after the operation's own security, %j", async (security, advice) => {
  const secured = { ...spec, paths: { ...spec.paths, '/own': { get: operation('own', { security }) } } };
  const { client } = await serveSpec(secured, { respond: () => new Response(null, { status: 401 }) });
  expect((await call(client, 'own')).text).toContain(advice);
});

it('carries no credential through a redirect', async () => {
  const other = await startUpstream();
  const { client } = await serveSpec(spec, { env, respond: () => Response.redirect(other.url, 307) });
  expect((await call(client, 'bearer')).code).toBe('UPSTREAM_ERROR');
  expect(other.requests).toEqual([]);
});

async function twoServers() {
  const [first, second] = [await startUpstream(), await startUpstream()];
  const file = specFile(
    document(
      {
        '/usual': { get: operation('usual') },
        '/relative': { get: operation('relative', { servers: [{ url: '/v3' }] }) },
        '/own': { get: operation('own', { servers: [{ url: `${second.url}/files` }] }) },
      },
      {
        servers: [{ url: `${first.url}/{version}`, variables: { version: { default: 'v2' } } }],
        security: [{ bearer: [] }],
        components: { securitySchemes },
      },
    ),
  );
  const seen = ({ requests }) => requests.map(({ url, headers }) => [url, headers.authorization]);
  return { file, first, second, seen };
}

it("sends credentials to the spec's first server alone", async () => {
  const { file, first, second, seen } = await twoServers();
  const client = await connectStdio(['serve', '--spec', file], { env: bearer });
  for (const name of ['usual', 'relative', 'own']) await call(client, name);
  expect(seen(first)).toEqual([
    ['/v2/usual', 'Bearer bearer-secret'],
    ['/v3/relative', 'Bearer bearer-secret'],
  ]);
  expect(seen(second)).toEqual([['/files/own', undefined]]);
});

it('replaces every server with --base-url, and keeps its path', async () => {
  const { file, first, second, seen } = await twoServers();
  const given = await startUpstream();
  const client = await connectStdio(['serve', '--spec', file, '--base-url', `${given.url}/base/`], { env: bearer });
  for (const name of ['usual', 'own']) await call(client, name);
  expect(seen(given)).toEqual([
    ['/base/usual', 'Bearer bearer-secret'],
    ['/base/own', 'Bearer bearer-secret'],
  ]);
  expect([...first.requests, ...second.requests]).toEqual([]);
});

it('asks for --base-url when the only server is relative', async () => {
  const file = specFile({ ...spec, servers: [{ url: '/v1' }] });
  await expect(connectStdio(['serve', '--spec', file])).rejects.toThrow('--base-url');
});

it.each([
  ['/api/v1', '', '/api/v1/usual'],
  ['/api/v1', '/', '/usual'],
  ['/api/v1', '/proxy', '/proxy/usual'],
  ['api/v1/', '', '/api/v1/usual'],
  ['https://{tenant}.example.com/v2', '', '/v2/usual'],
])('completes the server %s with a base URL that ends in "%s"', async (server, end, path) => {
  const { url, requests } = await startUpstream();
  const file = specFile(document({ '/usual': { get: operation('usual') } }, { servers: [{ url: server }] }));
  await runCli(['call', 'usual', '--spec', file, '--base-url', url + end]);
  expect(requests.map((request) => request.url)).toEqual([path]);
});
