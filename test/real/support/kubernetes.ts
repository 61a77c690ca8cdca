import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../../support/free-port.js';
import { createPlainHttp } from './plain-http.js';
import { makeUniqueName, requestServer } from './pool-client.js';
import type { Workspace } from './workspace.js';

const toFlags = (values: object) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);

function connectAsAdmin({ url, token, caFile }: { url: string; token: string; caFile: string }) {
  const headers = { authorization: `Bearer ${token}` };
  return createPlainHttp({ baseUrl: url, headers, ca: readFileSync(caFile, 'utf8') });
}

/** An API server and its etcd, with no nodes or controllers: objects are checked and stored, and nothing runs. */
export async function startKubernetes(workspace: Workspace) {
  const [port, clientPort, peerPort] = await Promise.all([freePort(), freePort(), freePort()]);
  const [etcdUrl, peerUrl] = [clientPort, peerPort].map((number) => `http://127.0.0.1:${number}`);
  const url = `https://127.0.0.1:${port}`;
  const token = randomBytes(20).toString('hex');
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const signingKey = workspace.write('signing.key', String(privateKey.export({ type: 'sec1', format: 'pem' })));

  await workspace.start(
    'etcd',
    toFlags({
      'data-dir': 'etcd',
      'unsafe-no-fsync': true,
      'listen-client-urls': etcdUrl,
      'advertise-client-urls': etcdUrl,
      'listen-peer-urls': peerUrl,
      'initial-advertise-peer-urls': peerUrl,
      'initial-cluster': `default=${peerUrl}`,
    }),
  );
  await workspace.start(
    'kube-apiserver',
    toFlags({
      'etcd-servers': etcdUrl,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      // The reconciler refuses to advertise a loopback address.
      'endpoint-reconciler-type': 'none',
      'secure-port': port,
      'cert-dir': 'certs',
      'token-auth-file': workspace.write('tokens.csv', `${token},admin,1,system:masters\n`),
      'authorization-mode': 'RBAC',
      'service-cluster-ip-range': '10.96.0.0/16',
      'service-account-issuer': url,
      'service-account-key-file': signingKey,
      'service-account-signing-key-file': signingKey,
      // No controller makes the default account that a Pod would need.
      'disable-admission-plugins': 'ServiceAccount',
    }),
  );

  const access = {
    url,
    specUrl: `${url}/openapi/v3/api/v1`,
    token,
    caFile: join(workspace.folder, 'certs/apiserver.crt'),
  };
  await workspace.waitUntil(() => connectAsAdmin(access).get('/readyz'));
  await workspace.waitUntil(() => connectAsAdmin(access).get(access.specUrl));
  return access;
}

/** The run's Kubernetes. `token` and `http` are the cluster administrator's, and `specUrl` describes the core group. */
export async function useKubernetes() {
  const kubernetes = await requestServer<Awaited<ReturnType<typeof startKubernetes>>>('kubernetes');
  const http = connectAsAdmin(kubernetes);

  async function seedNamespace() {
    const name = makeUniqueName('ns-');
    await http.post('/api/v1/namespaces', { metadata: { name } });
    return name;
  }

  return { ...kubernetes, http, seedNamespace };
}
