/** No secret that a real server gives is seen, and what describes it is. */
import { expect, test } from 'vitest';
import { MASK } from '../../src/privacy/mask.js';
import { specFile } from '../overlays/spec/serve-spec.js';
import { RANDOM, toBase64 } from '../privacy/samples.js';
import { call, connectStdio } from '../support/executable.js';
import { useGitea } from './support/gitea.js';
import { useKubernetes } from './support/kubernetes.js';

function serve(spec: object, baseUrl: string, tools: string[], env: Record<string, string>) {
  const flags = ['--base-url', baseUrl, '--tools', tools.join(), '--allow-writes', '--unattended'];
  return connectStdio(['serve', '--spec', specFile(spec), ...flags], { env });
}

test("Gitea: a .env file, a hook's header and a new token", async () => {
  const { http, specUrl, baseUrl, admin, seedOrganisation } = await useGitea();
  const repository = await seedOrganisation();
  const path = `/repos/${repository.owner}/${repository.repo}`;
  const file = 'HOST=db\nDB_PASSWORD=tuliprose\n';
  const { content } = await http.post(`${path}/contents/.env`, { content: toBase64(file) });
  const config = { url: 'http://127.0.0.1:9/hook', content_type: 'json' };
  await http.post(`${path}/hooks`, { type: 'gitea', active: false, config, authorization_header: 'Bearer irislily' });
  const tools = ['repoGetContents', 'repoGetRawFile', 'repoListHooks', 'userCreateToken'];
  const env = { SPECGATE_AUTH_BASICAUTH: `${admin.name}:${admin.password}` };
  const client = await serve(await http.get(specUrl), baseUrl, tools, env);

  const encoded = await call(client, 'repoGetContents', { ...repository, filepath: '.env' });
  expect(encoded.data, encoded.text).toMatchObject({ sha: content.sha, content: expect.stringContaining(MASK) });
  expect(encoded.text).not.toMatch(new RegExp(`tuliprose|${toBase64(file).slice(28, 38)}`));
  const raw = await call(client, 'repoGetRawFile', { ...repository, filepath: '.env' });
  expect(raw.text).toContain(`HOST=db\\nDB_PASSWORD=${MASK}\\n`);
  const hooks = await call(client, 'repoListHooks', repository);
  expect(hooks.text).toContain(`"authorization_header":"${MASK}"`);
  expect(hooks.text).toContain(config.url);
  const token = await call(client, 'userCreateToken', {
    username: admin.name,
    name: repository.owner,
    scopes: ['read:user'],
  });
  expect(token.data, token.text).toMatchObject({ name: repository.owner, sha1: MASK });
});

test('Kubernetes: a Secret, alone and in a list, and a Pod', async () => {
  const { http, url, specUrl, token, caFile, seedNamespace } = await useKubernetes();
  const namespace = await seedNamespace();
  const path = `/api/v1/namespaces/${namespace}`;
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, stringData: { anything: 'tuliprose' } };
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': `${JSON.stringify(secret)}\n` };
  await http.post(`${path}/secrets`, { ...secret, metadata: { name: 'db', annotations } });
  const env = [
    { name: 'DB_PASSWORD', value: RANDOM },
    { name: 'MODE', value: 'fast' },
    { name: 'API_KEY', valueFrom: { secretKeyRef: { name: 'db', key: 'anything' } } },
  ];
  const spec = {
    containers: [{ name: 'app', image: 'app', env }],
    volumes: [{ name: 'db', secret: { secretName: 'db' } }],
  };
  const pod = await http.post(`${path}/pods`, { metadata: { name: 'app' }, spec });
  const [read, list, readPod] = ['readCoreV1NamespacedSecret', 'listCoreV1NamespacedSecret', 'readCoreV1NamespacedPod'];
  const credentials = { SPECGATE_AUTH_BEARERTOKEN: `Bearer ${token}`, NODE_EXTRA_CA_CERTS: caFile };
  const client = await serve(
    { ...(await http.get(specUrl)), security: [{ BearerToken: [] }] },
    url,
    [read, list, readPod],
    credentials,
  );

  for (const { text } of [
    await call(client, read, { namespace, name: 'db' }),
    await call(client, list, { namespace }),
  ]) {
    expect(text).toContain(`"data":{"anything":"${MASK}"}`);
    expect(text).not.toMatch(new RegExp(`tuliprose|${toBase64('tuliprose')}`));
  }
  const { _specgate, ...shown } = (await call(client, readPod, { namespace, name: 'app' })).data;
  expect(shown).toEqual(JSON.parse(JSON.stringify(pod).replace(RANDOM, MASK)));
});
