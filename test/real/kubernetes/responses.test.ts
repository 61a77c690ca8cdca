import { expect, test } from 'vitest';
import { specFile } from '../../overlays/spec/serve-spec.js';
import { call, connectStdio } from '../../support/executable.js';
import { useKubernetes } from '../support/kubernetes.js';

const { http, url, token, caFile, seedNamespace } = await useKubernetes();
const GROUP = '/apis/coordination.k8s.io/v1';
const [LIST, CREATE] = ['listCoordinationV1NamespacedLease', 'createCoordinationV1NamespacedLease'];

async function serve(trust: object = { NODE_EXTRA_CA_CERTS: caFile }) {
  const spec = specFile({ ...(await http.get(`/openapi/v3${GROUP}`)), security: [{ BearerToken: [] }] });
  const env = { SPECGATE_AUTH_BEARERTOKEN: `Bearer ${token}`, ...trust };
  return connectStdio(['serve', '--spec', spec, '--base-url', url, '--allow-writes'], { env });
}

test('nextPage follows continue to the end of a list', async () => {
  const namespace = await seedNamespace();
  for (const name of 'abcde') await http.post(`${GROUP}/namespaces/${namespace}/leases`, { metadata: { name } });
  const client = await serve();

  const pages: { items: { metadata: { name: string } }[]; _specgate: object }[] = [];
  for (let args = { namespace, limit: 2 }; args; ) {
    const { data } = await call(client, LIST, args);
    pages.push(data);
    args = data._specgate.nextPage;
  }
  expect(pages.map(({ items }) => items.map(({ metadata }) => metadata.name).join(''))).toEqual(['ab', 'cd', 'e']);
  expect(pages.map(({ _specgate }) => _specgate)).toMatchObject([
    { total: 5, hasMore: true },
    { hasMore: true },
    { hasMore: false },
  ]);
});

test('a refusal names the field', async () => {
  const args = { namespace: await seedNamespace(), metadata: { name: 'a' }, spec: { leaseDurationSeconds: -1 } };
  expect((await call(await serve(), CREATE, args)).text).toMatch(
    /^UPSTREAM_ERROR: HTTP 422.*spec\.leaseDurationSeconds/,
  );
});

test('without its CA, a write is known to have failed, and the cure is named', async () => {
  const namespace = await seedNamespace();
  const { text } = await call(await serve({}), CREATE, { namespace, metadata: { name: 'a' } });
  expect(text).toMatch(/^UPSTREAM_UNREACHABLE: .*No trusted authority.*--ca FILE/);
  expect((await http.get(`${GROUP}/namespaces/${namespace}/leases`)).items).toEqual([]);
});
