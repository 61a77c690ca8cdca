import { SignJWT, UnsecuredJWT } from 'jose';
import { afterAll, afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { createHttpHandler } from '../../src/index.js';
import { listen, MODERN_META, rpc, send, TOKEN, toolCall } from '../mcp/support.js';
import { createKey, startIssuer } from '../support/issuer.js';

const aud = 'https://mcp.example/mcp';
const METADATA = 'https://mcp.example/.well-known/oauth-protected-resource/mcp';
const issuer = await startIssuer();
const otherKey = await createKey('other');
afterAll(issuer.stop);
afterEach(() => void vi.useRealTimers());

const auth = { issuer: issuer.url, audience: aud };
const sign = (claims = {}, key?) => issuer.sign({ sub: 'alice', aud, ...claims }, key);
const bearing = (token) => ({ headers: { authorization: `Bearer ${token}` } });
const callWith = (url, token) => send(url, toolCall('echo'), bearing(token));
const seconds = (ahead) => Math.floor(Date.now() / 1000) + ahead;

function wait(ms) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms });
}

it('points a client with no token to its metadata, which anyone may read', async () => {
  const { url, at, toolServer } = await listen({ auth: { ...auth, scopes: ['mcp'] } });
  for (const path of ['/mcp', '/sse', '/messages', '/health', `/mcp?access_token=${await sign()}`]) {
    const { status, headers } = await send(at(path), toolCall('echo'));
    expect([status, headers['www-authenticate']]).toEqual([401, `Bearer scope="mcp", resource_metadata="${METADATA}"`]);
  }
  const metadata = await send(new URL(new URL(METADATA).pathname, url).href, undefined, {
    headers: { host: 'mcp.example' },
  });
  expect(metadata.body).toEqual({
    resource: aud,
    authorization_servers: [issuer.url],
    bearer_methods_supported: ['header'],
    scopes_supported: ['mcp'],
  });
  expect(toolServer.call).not.toHaveBeenCalled();
});

it('hands the caller, and not the token, to the tools in both generations of the protocol', async () => {
  const { url, toolServer } = await listen({ auth });
  const token = await sign({ aud: ['another', aud], scp: ['read', 'write'], team: 'red', nbf: seconds(10) });
  await callWith(url, token);
  await send(url, [toolCall('echo')], bearing(token));
  const modern = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': 'echo' };
  await send(url, rpc('tools/call', { name: 'echo', _meta: MODERN_META }), {
    headers: { ...modern, ...bearing(token).headers },
  });
  const caller = { id: 'alice', scopes: ['read', 'write'], claims: expect.objectContaining({ team: 'red' }) };
  expect(toolServer.call.mock.calls.map(([, , session]) => session.caller)).toEqual([caller, caller, caller]);
  expect(JSON.stringify(toolServer.call.mock.calls)).not.toContain(token.split('.')[2]);
});

const usual = () => ({ iss: issuer.url, sub: 'alice', aud, exp: seconds(600) });

it.each([
  ['another audience', () => sign({ aud: 'https://mcp.example' }), 'aud claim'],
  ['no audience', () => sign({ aud: undefined }), 'aud claim'],
  ['another issuer', () => sign({ iss: `${issuer.url}/` }), 'iss claim'],
  ['an expiry just past', () => sign({ exp: seconds(-1) }), 'expired'],
  ['an expiry long past', () => sign({ exp: seconds(-600) }), 'expired'],
  ['no expiry', () => sign({ exp: undefined }), 'exp claim'],
  ['a start in the future', () => sign({ nbf: seconds(300) }), 'nbf claim'],
  ['no subject', () => sign({ sub: undefined }), 'sub claim'],
  ["the shell's name", () => sign({ sub: 'local' }), 'sub claim'],
  ['a line break in its subject', () => sign({ sub: 'alice\nbob' }), 'sub claim'],
  ['a key to prove', () => sign({ cnf: { jkt: 'x' } }), 'bound to a key'],
  ['no signature', () => new UnsecuredJWT(usual()).encode(), 'not a JWT'],
  ['an unknown key', () => sign({}, otherKey), 'not a JWT'],
  ["another key under the issuer's name", () => sign({}, { ...otherKey, kid: issuer.key.kid }), 'not a JWT'],
  [
    'a shared secret',
    () => new SignJWT(usual()).setProtectedHeader({ alg: 'HS256' }).sign(Buffer.from(issuer.key.jwk.n)),
    'not a JWT',
  ],
  ['no structure', () => 'opaque', 'not a JWT'],
])('refuses a token with %s', async (_, make, reason) => {
  const { url, toolServer } = await listen({ auth });
  const { status, headers, body } = await callWith(url, await make());
  expect([status, body.error.message]).toEqual([401, expect.stringContaining(reason)]);
  expect(headers['www-authenticate']).toBe(
    `Bearer error="invalid_token", error_description="${body.error.message}", resource_metadata="${METADATA}"`,
  );
  expect(toolServer.call).not.toHaveBeenCalled();
});

it('asks for the scopes that a token lacks', async () => {
  const { url, toolServer } = await listen({ auth: { ...auth, scopes: ['mcp', 'read'] } });
  const { status, headers } = await callWith(url, await sign({ scope: 'mcp' }));
  expect([status, headers['www-authenticate']]).toEqual([
    403,
    expect.stringMatching(/"insufficient_scope".*scope="mcp read"/),
  ]);
  expect(toolServer.call).not.toHaveBeenCalled();
  expect((await callWith(url, await sign({ scope: 'read mcp' }))).status).toBe(200);
});

it('remembers no token past its expiry', async () => {
  const { url } = await listen({ auth });
  const token = await sign({ exp: seconds(20) });
  expect((await callWith(url, token)).status).toBe(200);
  wait(20_000);
  expect((await callWith(url, token)).status).toBe(401);
});

it('takes up a new key, and drops a withdrawn one', async () => {
  const { url } = await listen({ auth });
  const before = issuer.key;
  onTestFinished(() => issuer.useKey(before));
  const old = await sign();
  expect((await callWith(url, old)).status).toBe(200);
  issuer.useKey(otherKey);
  wait(6000);
  expect((await callWith(url, await sign())).status).toBe(200);
  wait(60_000);
  expect((await callWith(url, old)).status).toBe(401);
});

it('lets no flood of unknown keys through to the issuer', async () => {
  const { url } = await listen({ auth });
  const token = await sign({}, otherKey);
  wait(0);
  issuer.requests.length = 0;
  for (let round = 0; round < 2; round++) await Promise.all(Array.from({ length: 10 }, () => callWith(url, token)));
  expect(issuer.requests).toEqual(['/.well-known/openid-configuration', '/jwks']);
});

it('fails closed while the issuer is down, warns once for each outage, and recovers', async () => {
  const warning = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => {
    warning.mockRestore();
    issuer.isDown = false;
  });
  const { url, toolServer } = await listen({ auth });
  const token = await sign();
  const statuses = [];
  for (const [isDown, ms] of [
    [true, 0],
    [true, 0],
    [false, 0],
    [true, 6 * 60_000],
  ]) {
    issuer.isDown = isDown;
    wait(ms);
    statuses.push((await callWith(url, token)).status);
  }
  expect(statuses).toEqual([503, 503, 200, 503]);
  expect(toolServer.call).toHaveBeenCalledTimes(1);
  expect(warning.mock.calls).toEqual(Array(2).fill([expect.stringContaining(issuer.url)]));
});

it('keeps an SSE session for the caller who opened it', async () => {
  const { at, toolServer } = await listen({ auth });
  const stream = (await fetch(at('/sse'), bearing(await sign()))).body.getReader();
  onTestFinished(() => stream.cancel());
  const [, path] = /data: (\S+)/.exec(Buffer.from((await stream.read()).value).toString());
  expect((await callWith(at(path), await sign({ sub: 'bob' }))).status).toBe(404);
  expect(toolServer.call).not.toHaveBeenCalled();

  expect((await callWith(at(path), await sign({ scope: 'renewed' }))).status).toBe(202);
  await stream.read();
  expect(toolServer.call.mock.calls[0][2].caller).toMatchObject({ id: 'alice', scopes: ['renewed'] });
});

it.each([
  [{ auth, token: TOKEN }, 'a shared token'],
  [{ auth, public: true }, '--public'],
  [{ auth: { ...auth, issuer: 'http://id.invalid' } }, 'auth.issuer: expected an https URL'],
  [{ auth: { ...auth, audience: 'api://specgate' } }, 'give the address as "url"'],
  [{ auth: { ...auth, audiance: aud } }, 'Did you mean "audience"'],
  [{ auth: { ...auth, clientId: aud } }, 'must differ'],
  [{ auth: { ...auth, approvers: ['carol'] } }, 'needs "clientId"'],
  [{ pin: { lax_search_agents: { query: { claim: 'team' } } } }, 'needs callers who sign in'],
  [{ upstreams: ['cerase'], cerase: { agentId: { claim: 'agent' } } }, 'needs callers who sign in'],
])('stops start-up in case %#', (options, message) => {
  expect(() => createHttpHandler({ sandbox: true, ...options })).toThrow(message);
});
