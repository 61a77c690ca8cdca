/** An agent edits what real servers hold. It sees no secret, and nothing but its change happens. */
import { expect, test } from 'vitest';
import { MASK } from '../../src/privacy/mask.js';
import { specFile } from '../overlays/spec/serve-spec.js';
import { RANDOM, toBase64 } from '../privacy/samples.js';
import { call, connectStdio } from '../support/executable.js';
import { useGitea } from './support/gitea.js';
import { useKubernetes } from './support/kubernetes.js';

async function serve(spec: object, baseUrl: string, tools: string[], env: Record<string, string>) {
  const flags = ['--base-url', baseUrl, '--tools', tools.join(), '--allow-writes', '--unattended'];
  const client = await connectStdio(['serve', '--spec', specFile(spec), ...flags], { env });
  return async (tool: string, args: object) => {
    const { code, text, data: { _specgate, ...data } = {} } = await call(client, tool, args);
    expect(text).not.toMatch(new RegExp(`tuliprose|${toBase64('tuliprose')}|${RANDOM}`));
    return { code, text, data };
  };
}

test('Gitea: one line of a .env and of a CRLF file, and the events of a hook', async () => {
  const { http, specUrl, baseUrl, admin, seedOrganisation } = await useGitea();
  const repository = await seedOrganisation();
  const path = `/repos/${repository.owner}/${repository.repo}`;
  const tools = ['repoGetContents', 'repoUpdateFile', 'repoGetHook', 'repoEditHook'];
  const env = { SPECGATE_AUTH_BASICAUTH: `${admin.name}:${admin.password}` };
  const use = await serve(await http.get(specUrl), baseUrl, tools, env);

  for (const [filepath, file] of [
    ['.env', `MODE=slow\nDB_PASSWORD=tuliprose\nCACHE=redis://app:${RANDOM}@cache/0\n`],
    ['config/app.ini', '\uFEFF[db]\r\nMODE=slow\r\npassword=tuliprose\r\n\f\r\none\rtwo ภาษา\u200Bไทย'],
  ]) {
    await http.post(`${path}/contents/${filepath}`, { content: toBase64(file) });
    const { content, sha } = (await use('repoGetContents', { ...repository, filepath })).data;
    expect(content).toContain(MASK);
    const update = { ...repository, filepath, sha, branch: 'main', content: content.replace('slow', 'fast') };
    const { code, text } = await use('repoUpdateFile', update);
    expect(code, text).toBeUndefined();
    expect((await use('repoUpdateFile', update)).text).toMatch(/^MASKED_VALUE: .*"sha" names another version/);
    expect((await http.get(`${path}/contents/${filepath}`)).content).toBe(toBase64(file.replace('slow', 'fast')));
  }

  const config = { url: 'http://127.0.0.1:9/hook', content_type: 'json' };
  const hook = { type: 'gitea', active: false, config, events: ['push'], authorization_header: 'Bearer tuliprose' };
  const { id } = await http.post(`${path}/hooks`, hook);
  const { authorization_header } = (await use('repoGetHook', { ...repository, id })).data;
  await use('repoEditHook', { ...repository, id, config, authorization_header, events: ['create'] });
  expect(await http.get(`${path}/hooks/${id}`)).toMatchObject({ ...hook, events: ['create'] });
});

test('Kubernetes: a label on a Secret and on a Pod', async () => {
  const { http, url, specUrl, token, caFile, seedNamespace } = await useKubernetes();
  const namespace = await seedNamespace();
  const path = `/api/v1/namespaces/${namespace}`;
  const metadata = { name: 'app', labels: { tier: 'old' } };
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata, stringData: { word: 'tuliprose', other: RANDOM } };
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': `${JSON.stringify(secret)}\n` };
  const env = [
    { name: 'DB_PASSWORD', value: RANDOM },
    { name: 'MODE', value: 'fast' },
  ];
  const spec = { containers: [{ name: 'app', image: 'app', env }] };
  const resources = {
    Secret: await http.post(`${path}/secrets`, { ...secret, metadata: { ...metadata, annotations } }),
    Pod: await http.post(`${path}/pods`, { metadata, spec }),
  };
  const use = await serve(
    { ...(await http.get(specUrl)), security: [{ BearerToken: [] }] },
    url,
    Object.keys(resources).flatMap((kind) => [`readCoreV1Namespaced${kind}`, `replaceCoreV1Namespaced${kind}`]),
    { SPECGATE_AUTH_BEARERTOKEN: `Bearer ${token}`, NODE_EXTRA_CA_CERTS: caFile },
  );

  for (const [kind, before] of Object.entries(resources)) {
    const { data, text } = await use(`readCoreV1Namespaced${kind}`, { namespace, name: 'app' });
    expect(text).toContain(MASK);
    data.metadata.labels.tier = 'new';
    const replace = () => use(`replaceCoreV1Namespaced${kind}`, { namespace, name: 'app', ...data });
    const answer = await replace();
    expect(answer.code, answer.text).toBeUndefined();
    expect((await replace()).text).toMatch(/^MASKED_VALUE: .*"resourceVersion" names another version/);

    const after = await http.get(`${path}/${kind.toLowerCase()}s/app`);
    const { resourceVersion, managedFields } = after.metadata;
    const labels = { tier: 'new' };
    expect(after).toEqual({ ...before, metadata: { ...before.metadata, labels, resourceVersion, managedFields } });
  }
});
