import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, connectStdio } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { useGitea } from './support/gitea.js';
import { useKubernetes } from './support/kubernetes.js';
import { usePostgres } from './support/postgres.js';

function serveSpec(spec: object, baseUrl: string, tool: string, env: Record<string, string>) {
  const file = join(scratchFolder({ 'api.json': JSON.stringify(spec) }), 'api.json');
  return connectStdio(['serve', '--spec', file, '--base-url', baseUrl, '--tools', tool], { env });
}

test('a tool reads an issue from a private repository on Gitea', async () => {
  const { http, specUrl, baseUrl, admin, seedOrganisation } = await useGitea();
  const repository = await seedOrganisation({ issues: 2 });
  const env = { SPECGATE_AUTH_AUTHORIZATIONHEADERTOKEN: `token ${admin.token}` };
  const client = await serveSpec(await http.get(specUrl), baseUrl, 'issueGetIssue', env);

  const { data, text } = await call(client, 'issueGetIssue', { ...repository, index: 2 });
  expect(data, text).toMatchObject({ number: 2, title: 'Bug 2' });
});

test('a tool reads a lease from Kubernetes, over TLS with its own CA', async () => {
  const { http, url, token, caFile, seedNamespace } = await useKubernetes();
  const [group, namespace] = ['/apis/coordination.k8s.io/v1', await seedNamespace()];
  const lease = { metadata: { name: 'leader' }, spec: { holderIdentity: 'node-1' } };
  await http.post(`${group}/namespaces/${namespace}/leases`, lease);
  const spec = { ...(await http.get(`/openapi/v3${group}`)), security: [{ BearerToken: [] }] };
  const env = { SPECGATE_AUTH_BEARERTOKEN: `Bearer ${token}`, NODE_EXTRA_CA_CERTS: caFile };
  const client = await serveSpec(spec, url, 'readCoordinationV1NamespacedLease', env);

  const { data, text } = await call(client, 'readCoordinationV1NamespacedLease', { namespace, name: 'leader' });
  expect(data, text).toMatchObject(lease);
});

test('each database on PostgreSQL starts empty and keeps its own rows', async () => {
  const { createDatabase } = await usePostgres();
  const [one, other] = [await createDatabase(), await createDatabase()];
  expect(await one.query('create table bees as select 7 as count; table bees')).toBe('7');
  await expect(other.query('table bees')).rejects.toThrow('relation "bees" does not exist');
});
