import { expect, test } from 'vitest';
import { specFile } from '../../overlays/spec/serve-spec.js';
import { call, connectStdio } from '../../support/executable.js';
import { useKubernetes } from '../support/kubernetes.js';

const { http, url, token, caFile, seedNamespace } = await useKubernetes();
const GROUP = '/apis/coordination.k8s.io/v1';
const [LIST, CREATE] = ['listCoordinationV1NamespacedLease', 'createCoordinationV1NamespacedLease'];

function serve() {
  const flags = ['--spec', `${url}/openapi/v3${GROUP}`, '--ca', caFile, '--header', `Authorization: Bearer ${token}`];
  return connectStdio(['serve', ...flags, '--allow-writes']);
}

/** The spec defines its scheme and names it nowhere. */
async function serveFromFile(...flags: string[]) {
  const spec = specFile(await http.get(`/openapi/v3${GROUP}`));
  const env = { SPECGATE_AUTH_BEARERTOKEN: `Bearer ${token}` };
  return connectStdio(['serve', '--spec', spec, '--base-url', url, '--allow-writes', ...flags], { env });
}

test('the credential of a scheme that no operation names is sent', async () => {
  const namespace = await seedNamespace();
  await call(await serveFromFile('--ca', caFile), CREATE, { namespace, metadata: { name: 'a' } });
  expect((await http.get(`${GROUP}/namespaces/${namespace}/leases`)).items).toHaveLength(1);
});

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
  const { text } = await call(await serveFromFile(), CREATE, { namespace, metadata: { name: 'a' } });
  expect(text).toMatch(/^UPSTREAM_UNREACHABLE: .*No trusted authority.*--ca FILE/);
  expect((await http.get(`${GROUP}/namespaces/${namespace}/leases`)).items).toEqual([]);
});
