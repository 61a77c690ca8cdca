import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { operation, parameter } from '../overlays/spec/serve-spec.js';
import { call, runCli } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { startUpstream } from '../support/upstream.js';
import { built, loadApi, secured, serveApi } from './serve-api.js';

const spec = secured(
  {
    '/me': {
      get: operation('getMe', { parameters: [parameter('header', 'X-Tenant', undefined, { required: true })] }),
    },
    '/open': { get: operation('open', { security: [{ token: [] }] }) },
  },
  {
    token: { type: 'http', scheme: 'Token', description: 'From the settings page.' },
    basic: { type: 'http', scheme: 'basic' },
    sudo: { type: 'apiKey', in: 'header', name: 'Sudo' },
    unused: { type: 'apiKey', in: 'header', name: 'X-Unused' },
  },
  { security: [{ token: [] }, { basic: [] }, { sudo: [] }] },
);
const tenant = { 'X-Tenant': 'acme' };
const echo = ({ headers }) => ({ said: Object.values(headers).join(' ') });
const unexpanded = ['$', '{SHOP_TOKEN}'].join('');

describe('extra headers', () => {
  it('go with every request, and only the secret ones are masked', async () => {
    const { client, requests } = await serveApi(spec, {
      respond: echo,
      env: { SHOP_REGION: 'north-east', SPECGATE_AUTH_SUDO: 'robert' },
      headers: { ...tenant, 'X-Api-Key': 'written-out', 'X-Region': { env: 'SHOP_REGION', prefix: 'r=' } },
    });
    const { text } = await call(client, 'getMe');
    expect(requests[0].headers).toMatchObject({
      'x-tenant': 'acme',
      'x-api-key': 'written-out',
      'x-region': 'r=north-east',
      sudo: 'robert',
    });
    expect(text).toMatch(/robert.*acme/);
    expect(text).not.toMatch(/written-out|north-east/);
    expect((await call(client, 'getMe', { 'X-Tenant': 'other' })).code).toBe('INVALID_ARGUMENTS');
    expect(requests).toHaveLength(1);
  });

  it('follow a file as it changes, and mask its old and new values', async () => {
    const file = join(scratchFolder({ token: '\uFEFFfirst-value\r\n' }), 'token');
    const { client, requests } = await serveApi(spec, {
      respond: () => ({ said: requests.map(({ headers }) => headers['x-pass']).join(' ') }),
      headers: { ...tenant, 'X-Pass': { file } },
    });
    await call(client, 'getMe');
    writeFileSync(file, 'other-value');
    expect((await call(client, 'getMe')).data.said).toBe('[REDACTED] [REDACTED]');
    rmSync(file);
    expect((await call(client, 'getMe')).code).toBe('BAD_CONFIG');
    expect(requests.map(({ headers }) => headers['x-pass'])).toEqual(['first-value', 'other-value']);
  });

  it('come from flags beside those of the policy file, and "doctor" and "config" print no secret', async () => {
    const { url, requests } = await startUpstream();
    const cwd = scratchFolder({
      'api.json': JSON.stringify(spec),
      'policy.yaml': `spec: api.json\nbaseUrl: ${url}\nheaders: { X-Tenant: acme, X-Version: 1.10, X-Shop: { env: SHOP } }`,
    });
    const flags = [
      '--config',
      'policy.yaml',
      '--header',
      'x-tenant: other',
      '--header',
      'Authorization: Token hidden-1',
    ];
    const options = { cwd, env: { SHOP: 'hidden-2' } };
    const [doctor, config] = [
      await runCli(['doctor', ...flags], options),
      await runCli(['config', 'cursor', ...flags], options),
    ];
    expect(requests).toMatchObject([
      { headers: { 'x-tenant': 'other', 'x-version': '1.10', authorization: 'Token hidden-1' } },
    ]);
    expect(doctor.stdout).toMatch(
      /answers getMe, which carried .*SHOP \(header x-shop\) and --header \(header authorization\)/,
    );
    expect(config.stdout).toMatch(/x-tenant: other.*"Authorization: ".*SHOP/s);
    expect(JSON.stringify([doctor, config])).not.toContain('hidden');
  });
});

it("says on a 401 what was carried, and passes on the scheme's description", async () => {
  const respond = () => new Response(null, { status: 401 });
  const { client, requests } = await serveApi(spec, { respond, env: { SPECGATE_AUTH_API_TOKEN: 'wrong' } });
  expect((await call(client, 'open')).text).toMatch(/carried SPECGATE_AUTH_API_TOKEN .*From the settings page/s);
  expect(requests).toMatchObject([{ headers: { authorization: 'Token wrong' } }]);
});

it.each([
  [{ env: { SPECGATE_AUTH_TOKN: 'x' } }, /SPECGATE_AUTH_TOKN is set.*"SPECGATE_AUTH_TOKEN"/],
  [{ env: { SPECGATE_AUTH_UNUSED: 'x' } }, /SPECGATE_AUTH_UNUSED would never be sent/],
  [{ env: { SPECGATE_AUTH_TOKEN: 'x', SPECGATE_AUTH_BASIC: 'a:b' } }, /both fill the header authorization/],
  [{ env: { SPECGATE_AUTH_TOKEN: 'x' }, headers: { authorization: 'y' } }, /both fill the header authorization/],
  [{ env: { SPECGATE_AUTH_BASIC: 'nobody' } }, /SPECGATE_AUTH_BASIC has no colon/],
  [{ env: { SPECGATE_AUTH_TOKEN: unexpanded } }, /SPECGATE_AUTH_TOKEN holds .*did not expand/],
  [{ env: { SPECGATE_AUTH_TOKEN: 'Token %SHOP_TOKEN%' } }, /did not expand/],
  [{ headers: { Authorization: `Bearer ${unexpanded}` } }, /did not expand/],
  [{ env: { SHOP: '$SHOP_TOKEN' }, headers: { A: { env: 'SHOP' } } }, /SHOP holds .*did not expand/],
  [{ headers: { A: { env: 'SHOP' } } }, /needs SHOP, which is empty or not set/],
  [{ headers: { A: { file: 'missing.txt' } } }, /cannot be read/],
  [{ headers: { A: { env: 'SHOP', file: 'a' } } }, /option headers\.A: expected text/],
  [{ headers: { A: 'one\r\nB: two' } }, /line break/],
  [{ headers: { Host: 'example.com' } }, /Host cannot be set/],
  [{ ca: import.meta.filename }, /holds no certificate/],
  [{ tokenUrl: 'https://id.invalid/token' }, /tokenUrl has no client/],
])('stops start-up for %j', async (options, message) => {
  await expect(serveApi(spec, options)).rejects.toMatchObject({
    code: 'BAD_CONFIG',
    message: expect.stringMatching(message),
  });
});

it('stops start-up for an id that the client did not expand', async () => {
  const { code, stderr } = await runCli(['tools', 'taskmarket'], { env: { TASKMARKET_API_URL: unexpanded } });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/TASKMARKET_API_URL holds .*did not expand/)]);
});

it('serves no secret header to the public', async () => {
  const { overlay } = await loadApi(spec, { headers: { Authorization: 'Token x' } });
  expect(() => built.createHttpHandler({ overlays: [overlay], public: true })).toThrow(/let anyone read/);
});
