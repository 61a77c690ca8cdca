import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { example } from '../docs/guide.js';
import { call, connectStdio, toolNames } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { startUpstream } from '../support/upstream.js';
import { useGitea } from './support/gitea.js';
import { useKubernetes } from './support/kubernetes.js';

const [gitea, kubernetes] = await Promise.all([useGitea(), useKubernetes()]);

test("the manual's policy file serves both at once, and neither credential reaches the other", async () => {
  const [{ owner, repo }, namespace] = await Promise.all([gitea.seedOrganisation(), kubernetes.seedNamespace()]);
  // In front of Gitea, to see all that it is sent.
  const front = await startUpstream(async ({ method, url, headers, body }) => {
    const passed = { authorization: headers.authorization, 'content-type': 'application/json' };
    const response = await fetch(gitea.url + url, { method, headers: passed, body: body || undefined });
    return Response.json(await response.json(), { status: response.status });
  });
  const policy = example('apis.yaml', 'connecting.md')
    .replaceAll('https://git.example', front.url)
    .replaceAll('https://cluster.example:6443', kubernetes.url)
    .replaceAll('acme', owner)
    .replaceAll('/staging', `/${namespace}`);
  const folder = scratchFolder({
    'apis.yaml': policy,
    'cluster/ca.crt': readFileSync(kubernetes.caFile),
    'cluster/token': `${kubernetes.token}\n`,
  });
  const env = { GITEA_TOKEN: gitea.admin.token };
  const client = await connectStdio(['serve', '--config', join(folder, 'apis.yaml')], { env });
  expect(await toolNames(client)).toEqual([
    'search_operations',
    'describe_operation',
    'call_read_operation',
    'call_write_operation',
    'run_read_script',
    'run_write_script',
  ]);

  const results = [
    await call(client, 'call_write_operation', {
      operation: 'gitea_issueCreateIssue',
      arguments: { owner, repo, title: 'Deployed' },
    }),
    await call(client, 'call_write_operation', {
      operation: 'k8s_createCoreV1NamespacedConfigMap',
      arguments: { namespace, metadata: { name: 'release' }, data: { version: '2' } },
    }),
    await call(client, 'call_read_operation', { operation: 'gitea_issueListIssues', arguments: { owner, repo } }),
  ];
  for (const { isError, text } of results) expect(isError, text).toBe(false);
  expect(results[2].data.items).toEqual([{ number: 1, title: 'Deployed', state: 'open', user: { login: 'alice' } }]);
  expect((await gitea.http.get(`/repos/${owner}/${repo}/issues/1`)).title).toBe('Deployed');
  expect((await kubernetes.http.get(`/api/v1/namespaces/${namespace}/configmaps/release`)).data).toEqual({
    version: '2',
  });

  // Kubernetes would have refused Gitea's token, which travels in the same header as its own.
  expect(new Set(front.requests.map(({ headers }) => headers.authorization))).toEqual(
    new Set([`token ${env.GITEA_TOKEN}`]),
  );
  expect(JSON.stringify(front.requests)).not.toContain(kubernetes.token);
});

test("the manual's second spec downloads a private repository's attachment under its name", async () => {
  const { owner, repo } = await gitea.seedOrganisation({ issues: 1 });
  const headers = { Authorization: { env: 'GITEA_TOKEN', prefix: 'token ' } };
  const apis = {
    gitea: { spec: gitea.specUrl, allowWrites: true, headers },
    files: { spec: 'attachments.yaml', baseUrl: gitea.url, headers },
  };
  const folder = scratchFolder({
    'apis.yaml': JSON.stringify({ apis }),
    'attachments.yaml': example('attachments.yaml', 'connecting.md'),
  });
  const tools = 'gitea_issueCreateIssueAttachment,files_*';
  const client = await connectStdio(['serve', '--config', join(folder, 'apis.yaml'), '--tools', tools], {
    env: { GITEA_TOKEN: gitea.admin.token },
  });
  const attachment = { filename: 'notes 1.txt', text: 'Grüße\r\n' };
  const { data } = await call(client, 'gitea_issueCreateIssueAttachment', { owner, repo, index: 1, attachment });
  expect((await call(client, 'files_downloadAttachment', { uuid: data.uuid })).data).toMatchObject({
    text: attachment.text,
    _specgate: { headers: { 'content-disposition': expect.stringContaining(attachment.filename) } },
  });
});
