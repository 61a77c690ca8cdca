import { expect, test } from 'vitest';
import { call, connectStdio } from '../../support/executable.js';
import { useKubernetes } from '../support/kubernetes.js';

const { http, url, token, caFile, seedNamespace } = await useKubernetes();

async function serve(specPath: string, tools: string) {
  const flags = ['--spec', url + specPath, '--ca', caFile, '--header', `Authorization: Bearer ${token}`];
  return connectStdio(['serve', ...flags, '--allow-writes', '--tools', tools]);
}

test.each(['/openapi/v3/api/v1', '/openapi/v2'])('%s: every kind of patch, and a numeric port', async (specPath) => {
  const client = await serve(specPath, 'patchCoreV1NamespacedConfigMap,createCoreV1NamespacedService');
  const namespace = await seedNamespace();
  const base = `/api/v1/namespaces/${namespace}`;
  await http.post(`${base}/configmaps`, { metadata: { name: 'app' }, data: { a: '1', gone: 'x' } });
  const head = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'app' } };
  const patches = [
    { body: { data: { a: '2', gone: null } } },
    { body: [{ op: 'add', path: '/data/b', value: '3' }] },
    { body: { data: { c: '4' } }, contentType: 'application/strategic-merge-patch+json' },
    { body: { ...head, data: { d: '5' } }, contentType: 'application/apply-patch+yaml', fieldManager: 'one' },
    { body: 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: app }\ndata: { e: "6" }', fieldManager: 'two' },
  ];
  for (const patch of patches) {
    const { isError, text } = await call(client, 'patchCoreV1NamespacedConfigMap', {
      namespace,
      name: 'app',
      ...patch,
    });
    expect(isError, text).toBe(false);
  }
  expect((await http.get(`${base}/configmaps/app`)).data).toEqual({ a: '2', b: '3', c: '4', d: '5', e: '6' });

  const ports = [
    { name: 'a', port: 80, targetPort: 8080 },
    { name: 'b', port: 81, targetPort: 'http' },
  ];
  const service = { namespace, metadata: { name: 'web' }, spec: { ports } };
  const { isError, text } = await call(client, 'createCoreV1NamespacedService', service);
  expect(isError, text).toBe(false);
  expect((await http.get(`${base}/services/web`)).spec.ports).toMatchObject(ports);
});
