import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { secured } from '../app/serve-api.js';
import { spawnCli } from '../mcp/support.js';
import { operation } from '../overlays/spec/serve-spec.js';
import { createOpener } from '../support/console.js';
import { call, connectStdio, runCli } from '../support/executable.js';
import { startIssuer } from '../support/issuer.js';
import { scratchFolder } from '../support/scratch.js';
import { startUpstream } from '../support/upstream.js';

const client = {
  client_id: 'cli',
  application_type: 'native',
  token_endpoint_auth_method: 'none',
  redirect_uris: ['http://127.0.0.1/callback'],
  grant_types: ['authorization_code', 'refresh_token'],
};
const issuer = await startIssuer({ people: { alice: {}, bob: {} }, clients: [client] });
afterAll(issuer.stop);

const flow = { authorizationUrl: `${issuer.url}/auth`, tokenUrl: `${issuer.url}/token`, scopes: {} };
const paths = {
  '/me': {
    get: operation('me', { security: [{ oauth: ['read'] }] }),
    post: operation('rename', { security: [{ oauth: ['mcp'] }] }),
  },
};
const spec = secured(paths, { oauth: { type: 'oauth2', flows: { authorizationCode: flow } } });

async function setUp(api = { login: { clientId: 'cli', issuer: issuer.url } }) {
  const refused = new Set();
  const { url: baseUrl, requests } = await startUpstream(async ({ headers }) => {
    const value = headers.authorization.replace('Bearer ', '');
    const token = !refused.has(value) && (await issuer.findAccessToken(value));
    if (!token) return new Response(null, { status: 401 });
    const session = { 'set-cookie': `sid=session-of-${token.accountId}` };
    return Response.json({ name: token.accountId, said: `Hello ${value}` }, { headers: session });
  });
  const policy = { stateDir: 'state', apis: { shop: { spec: 'api.json', baseUrl, ...api } } };
  const folder = scratchFolder({ 'api.json': JSON.stringify(spec), 'policy.json': JSON.stringify(policy) });
  const flags = ['--config', join(folder, 'policy.json')];

  async function logIn(person = 'alice') {
    const opener = createOpener();
    const run = spawnCli(['login', 'shop', ...flags], { BROWSER: opener.path });
    const address = new URL(await opener.next());
    const back = await issuer.signIn(address, person);
    expect((await fetch(back.href.replace('state=', 'state=x'))).status).toBe(400);
    await fetch(back);
    return { code: await run.exited, address, output: [...run.stdout, ...run.stderr].join('\n') };
  }
  const findFile = () => join(folder, 'state/logins', readdirSync(join(folder, 'state/logins'))[0]);
  const read = () => JSON.parse(readFileSync(findFile(), 'utf8'));
  const expire = (more = {}) =>
    writeFileSync(findFile(), JSON.stringify({ ...read(), token: { ...read().token, renewAt: 0, ...more } }));
  return { flags, requests, refused, logIn, findFile, read, expire };
}

const countRenewals = () => issuer.grants.splice(0).filter((grant) => grant === 'refresh_token').length;

it('signs in with PKCE, keeps the token private, and renews it once among several processes', async () => {
  const { flags, requests, refused, logIn, findFile, read, expire } = await setUp();
  const servers = await Promise.all(Array.from({ length: 3 }, () => connectStdio(['serve', ...flags])));
  expect([(await call(servers[0], 'me')).text, requests]).toEqual([
    expect.stringMatching(/^LOGIN_REQUIRED.*specgate login shop/),
    [],
  ]);

  const { code, address, output } = await logIn();
  expect(code, output).toBe(0);
  expect(Object.fromEntries(address.searchParams)).toMatchObject({
    code_challenge_method: 'S256',
    scope: 'read offline_access',
  });
  expect([findFile(), dirname(findFile())].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
  expect(output).not.toContain(read().token.value);

  const callAll = async () =>
    (await Promise.all([...servers, ...servers].map((server) => call(server, 'me')))).map(({ data }) => [
      data?.name,
      data?.said,
    ]);
  const greeted = Array(6).fill(['alice', 'Hello [REDACTED]']);
  const { refreshToken } = read().token;
  expire();
  expect([await callAll(), countRenewals()]).toEqual([greeted, 1]);
  refused.add(read().token.value);
  expect([await callAll(), countRenewals()]).toEqual([greeted, 1]);

  refused.add(read().token.value);
  expire({ refreshToken });
  expect((await call(servers[0], 'me')).text).toMatch(/^LOGIN_REQUIRED: The sign-in to shop has ended \(invalid_grant/);
});

it('follows a change of account and a sign-out while it runs, and keeps its cookies through a renewal', async () => {
  const { flags, requests, refused, logIn, findFile, read } = await setUp();
  const server = await connectStdio(['serve', ...flags]);
  const look = async () => [(await call(server, 'me')).data?.name, requests.at(-1).headers.cookie];
  await logIn('alice');
  await look();
  refused.add(read().token.value);
  expect(await look()).toEqual(['alice', 'sid=session-of-alice']);

  await logIn('bob');
  expect(await look()).toEqual(['bob', undefined]);

  rmSync(findFile());
  requests.length = 0;
  expect([(await call(server, 'me')).code, requests]).toEqual(['LOGIN_REQUIRED', []]);
});

it("takes the spec's own flow, once its token URL is confirmed", async () => {
  const unconfirmed = await setUp({ login: { clientId: 'cli' } });
  expect(await runCli(['login', ...unconfirmed.flags])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`tokenUrl: ${flow.tokenUrl}`),
  });

  const { flags, logIn } = await setUp({ login: { clientId: 'cli' }, tokenUrl: flow.tokenUrl });
  expect(await logIn('nobody')).toMatchObject({ code: 1, output: expect.stringContaining('failed: access_denied') });
  expect((await logIn()).code).toBe(0);
  expect(JSON.parse((await runCli(['call', 'me', ...flags])).stdout).name).toBe('alice');
});

it('says what to add for an API with no login', async () => {
  expect(await runCli(['login', 'lax'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('login: { clientId: ID }'),
  });
});
