import { join } from 'node:path';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { document, operation } from '../overlays/spec/serve-spec.js';
import { call, connectStdio, runCli, toolNames } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { startUpstream } from '../support/upstream.js';

const spec = document({ '/items': { get: operation('list'), post: operation('add') } });

function policyFile(policy) {
  const text = typeof policy === 'string' ? policy : stringify(policy);
  return join(scratchFolder({ 'policy.yaml': text, 'api.json': JSON.stringify(spec) }), 'policy.yaml');
}

it('serves each API from its own server, with its own settings', async () => {
  const [shop, crm] = [await startUpstream(), await startUpstream()];
  const config = policyFile({
    apis: {
      shop: { spec: 'api.json', baseUrl: shop.url, allowWrites: true },
      crm: { spec: 'api.json', baseUrl: crm.url },
    },
  });
  const client = await connectStdio(['serve', '--config', config]);
  expect(await toolNames(client)).toEqual(['shop_list', 'shop_add', 'crm_list']);
  await call(client, 'shop_add');
  await call(client, 'crm_list');
  expect([shop, crm].map(({ requests }) => requests.map(({ method }) => method))).toEqual([['POST'], ['GET']]);

  expect(await toolNames(await connectStdio(['serve', 'crm', '--config', config]))).toEqual(['list']);
  const beside = await toolNames(await connectStdio(['serve', 'lax', '--config', config]));
  expect(beside).toEqual(expect.arrayContaining(['lax_list_jobs', 'shop_list', 'crm_list']));
});

it.each([
  ['apis:\n  shop:\n    spec: api.json\n    baseURL: x', /policy.yaml:4: "baseURL".*"baseUrl"/],
  ['apis:\n  shop:\n    allowWrites: true', /policy.yaml:2: an API needs "spec"/],
  ['apis:\n  shop:\n    spec: api.json\n    scope:', /policy.yaml:4: "scope" has no value/],
  ['apis:\n  my shop:\n    spec: api.json', /policy.yaml:2: a name is a letter/],
  ['apis:\n  lax:\n    spec: api.json', /policy.yaml:2: the name "lax" is taken/],
  ['allowWrites: true\napis:\n  shop:\n    spec: api.json', /policy.yaml:1 goes with --spec/],
  ['ca: ca.pem\napis:\n  a: { spec: api.json }\n  b: { spec: api.json }', /policy.yaml:1 is for one upstream/],
])('refuses %j', async (policy, cause) => {
  const { code, stderr } = await runCli(['tools', '--config', policyFile(policy)]);
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(cause) });
});
