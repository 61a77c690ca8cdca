import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { app, spec } from '../policy/forge.js';
import { call, connectStdio } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { startUpstream } from '../support/upstream.js';
import { useGitea } from './support/gitea.js';
import { useKubernetes } from './support/kubernetes.js';

const YES = { action: 'accept', content: { approve: true } } as const;

async function serve(policy: object, { flags = [], ...options } = {}) {
  const folder = scratchFolder({ 'policy.json': JSON.stringify({ auditLog: 'audit.log', ...policy }) });
  const client = await connectStdio(['serve', '--config', join(folder, 'policy.json'), ...flags], options);
  const write = (operation, args) => call(client, 'call_write_operation', { operation, arguments: args });
  const readLog = () =>
    readFileSync(join(folder, 'audit.log'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { client, write, readLog };
}

it('an agent scoped to one Gitea organisation works there, and nowhere else', async () => {
  const { baseUrl, specUrl, admin, http, seedOrganisation } = await useGitea();
  const [ours, theirs] = [await seedOrganisation({ issues: 1 }), await seedOrganisation({ issues: 1 })];
  const questions = [];
  const { client, write, readLog } = await serve(
    {
      apis: {
        gitea: {
          spec: specUrl,
          baseUrl,
          allowWrites: true,
          headers: { Authorization: { env: 'TOKEN', prefix: 'token ' } },
          scope: { writes: [`/repos/${ours.owner}/**`] },
        },
      },
      rules: [
        { decision: 'deny', tools: 'gitea_repoTransfer', when: `args.new_owner != "${ours.owner}"` },
        { decision: 'deny', tools: 'gitea_repoDelete', when: `args.repo == "${ours.repo}"` },
      ],
    },
    { env: { TOKEN: admin.token }, elicit: ({ message }) => questions.push(message) && YES },
  );
  const read = () =>
    Promise.all(
      [
        `/repos/${theirs.owner}/${theirs.repo}`,
        `/repos/${theirs.owner}/${theirs.repo}/issues`,
        `/orgs/${theirs.owner}/repos`,
      ].map((path) => http.get(path)),
    );
  const before = await read();

  expect((await write('issueCreateIssue', { ...ours, title: 'Mine' })).data.number).toBe(2);
  expect((await write('issueDelete', { ...ours, index: 1 })).isError).toBe(false);
  expect(questions).toEqual([expect.stringContaining(`DELETE /api/v1/repos/${ours.owner}/${ours.repo}/issues/1\n`)]);
  expect(readLog().at(-1)).toMatchObject({
    caller: 'local',
    method: 'DELETE',
    path: `/repos/${ours.owner}/${ours.repo}/issues/1`,
    approval: { by: 'client' },
  });

  const escapes = [
    ['issueCreateIssue', { ...theirs, title: 'Theirs' }, 'OUT_OF_SCOPE'],
    ['repoDelete', { ...theirs, repo: 'other' }, 'OUT_OF_SCOPE'],
    ['issueDelete', { owner: `${ours.owner}/../${theirs.owner}`, repo: theirs.repo, index: 1 }, 'INVALID_ARGUMENTS'],
    [
      'issueDelete',
      { owner: ours.owner, repo: `%2e%2e%2f${theirs.owner}%2f${theirs.repo}`, index: 1 },
      'INVALID_ARGUMENTS',
    ],
    ['orgDelete', { org: theirs.owner }, 'OUT_OF_SCOPE'],
    ['repoTransfer', { ...ours, new_owner: theirs.owner }, 'WRITE_BLOCKED'],
    ['repoDelete', { ...ours, repo: ours.repo.toUpperCase() }, 'WRITE_BLOCKED'],
  ];
  for (const [operation, args, code] of escapes) expect((await write(operation, args)).code, operation).toBe(code);
  expect([await read(), questions.length]).toEqual([before, 1]);
  expect((await http.get(`/repos/${ours.owner}/${ours.repo}/issues`)).map(({ title }) => title)).toEqual(['Mine']);
  expect((await call(client, 'search_operations', { query: 'delete an organization' })).text).not.toContain(
    '"orgDelete"',
  );
});

it("the README's policy does on Gitea what the README says", async () => {
  const { url, admin, http, seedOrganisation } = await useGitea();
  const [ours, theirs] = [await seedOrganisation({ issues: 0 }), await seedOrganisation({ issues: 0 })].map(
    ({ owner, repo }) => ({ owner, repo }),
  );
  const readme = readFileSync(join(import.meta.dirname, '../../README.md'), 'utf8');
  const policy = /```yaml gitea.yaml\n(.*?)```/s.exec(readme)[1];
  const cwd = scratchFolder({
    'gitea.yaml': policy.replace('https://git.example', url).replace('acme', ours.owner),
  });
  const client = await connectStdio(['serve', '--config', 'gitea.yaml'], { cwd, env: { GITEA_TOKEN: admin.token } });
  const run = (kind, operation, args) => call(client, `call_${kind}_operation`, { operation, arguments: args });
  const open = (repository, title) => run('write', 'issueCreateIssue', { ...repository, title });

  expect((await open(ours, 'Before')).isError).toBe(false);
  expect((await open(theirs, 'Elsewhere')).code).toBe('OUT_OF_SCOPE');
  expect((await run('write', 'repoDelete', ours)).code).toBe('WRITE_BLOCKED');
  expect((await run('read', 'issueListIssues', ours)).isError).toBe(false);
  expect((await open(ours, 'After')).code).toBe('APPROVAL_REQUIRED');
  const listTitles = async ({ owner, repo }) =>
    (await http.get(`/repos/${owner}/${repo}/issues`)).map(({ title }) => title);
  expect([await listTitles(ours), await listTitles(theirs)]).toEqual([['Before'], []]);
});

it('an agent limited to one Kubernetes namespace works there, and nowhere else', async () => {
  const { url, specUrl, token, caFile, http, seedNamespace } = await useKubernetes();
  const [dev, prod] = [await seedNamespace(), await seedNamespace()];
  const { client, write } = await serve(
    {
      apis: {
        k8s: {
          spec: specUrl,
          baseUrl: url,
          ca: caFile,
          allowWrites: true,
          headers: { Authorization: { env: 'K8S_TOKEN', prefix: 'Bearer ' } },
        },
      },
      allowedValues: { '*': { namespace: [dev] } },
      unattended: true,
    },
    { env: { K8S_TOKEN: token } },
  );
  const read = async () => [
    await http.get(`/api/v1/namespaces/${prod}`),
    (await http.get(`/api/v1/namespaces/${prod}/configmaps`)).items,
  ];
  const before = await read();

  const create = 'createCoreV1NamespacedConfigMap';
  expect((await write(create, { namespace: dev, metadata: { name: 'mine' } })).isError).toBe(false);
  expect((await http.get(`/api/v1/namespaces/${dev}/configmaps/mine`)).metadata.namespace).toBe(dev);

  const escapes = [
    ['deleteCoreV1Namespace', { name: prod }, 'WRITE_BLOCKED'],
    [
      'replaceCoreV1Namespace',
      { name: prod, metadata: { name: prod, namespace: dev, labels: { a: 'b' } } },
      'WRITE_BLOCKED',
    ],
    [create, { namespace: prod, metadata: { name: 'theirs' } }, 'VALUE_NOT_ALLOWED'],
    [create, { namespace: dev, metadata: { name: 'theirs', namespace: prod } }, 'VALUE_NOT_ALLOWED'],
    ['connectCoreV1GetNodeProxy', { name: 'any' }, 'WRITE_BLOCKED'],
  ];
  for (const [operation, args, code] of escapes) expect((await write(operation, args)).code, operation).toBe(code);
  // Kubernetes decodes a slash before it routes.
  const through = { operation: 'readCoreV1Namespace', arguments: { name: `${prod}/configmaps` } };
  expect((await call(client, 'call_read_operation', through)).code).toBe('WRITE_BLOCKED');
  const exec = { operation: 'connectCoreV1GetNamespacedPodExec', arguments: { namespace: dev, name: 'any' } };
  expect((await call(client, 'call_read_operation', exec)).text).toMatch(/^INVALID_ARGUMENTS: \w+ writes/);
  expect(await read()).toEqual(before);
});

it('eight processes that race for one limit pass it by no call', async () => {
  const { url, requests } = await startUpstream();
  const policy = { limits: [{ effect: 'write', calls: 25, per: '1h' }], stateDir: scratchFolder() };
  const flags = ['--spec', spec, '--base-url', url, '--allow-writes'];
  const servers = await Promise.all(Array.from({ length: 8 }, () => serve(policy, { flags })));
  const results = await Promise.all(
    servers.flatMap(({ client }) => Array.from({ length: 10 }, () => call(client, 'editRepo', app))),
  );
  expect([requests.length, results.filter(({ code }) => code === 'RATE_LIMITED').length]).toEqual([25, 55]);
});
