/** A team's deployment of the built executable: a real OpenID provider, PostgreSQL, Gitea, Kubernetes and Chromium. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as modern from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { UnsecuredJWT } from 'jose';
import { chromium } from 'playwright-core';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { hasOpenTab } from '../../src/console/tabs.js';
import { openStore } from '../../src/store/store.js';
import { INFO, overHttp, send, spawnCli, toolCall, until } from '../mcp/support.js';
import { previewTask } from '../support/console.js';
import { call, runCli, toolNames } from '../support/executable.js';
import { freePort } from '../support/free-port.js';
import { startIssuer } from '../support/issuer.js';
import { scratchFolder } from '../support/scratch.js';
import { useGitea } from './support/gitea.js';
import { useKubernetes } from './support/kubernetes.js';
import { usePostgres } from './support/postgres.js';
import { findChromium } from './support/programs.js';

const [gitea, postgres, port] = await Promise.all([useGitea(), usePostgres(), freePort()]);
const url = `http://127.0.0.1:${port}/mcp`;
const SECRET = 'the-secret-of-the-gate';
const issuer = await startIssuer({
  people: {
    'id-alice': { gitea_login: gitea.admin.name, groups: ['leads'] },
    'id-bob': { gitea_login: gitea.user.name, groups: [] },
    'id-carol': { groups: ['leads'] },
  },
  clients: [{ client_id: 'specgate', client_secret: SECRET, redirect_uris: [new URL('console', url).href] }],
});
afterAll(issuer.stop);

const auth = {
  issuer: issuer.url,
  audience: url,
  scopes: ['mcp'],
  clientId: 'specgate',
  approvers: [{ claim: 'groups', value: 'leads' }],
  selfApproval: false,
};

async function deploy(policy) {
  const folder = scratchFolder({ 'policy.json': JSON.stringify({ auth, auditLog: 'audit.jsonl', ...policy }) });
  const database = await postgres.createDatabase();
  const env = { SPECGATE_DATABASE_URL: database.url, SPECGATE_CLIENT_SECRET: SECRET, GITEA_TOKEN: gitea.admin.token };
  const flags = ['--config', join(folder, 'policy.json')];
  async function startReplica(ownPort) {
    const replica = spawnCli(['serve', '--http', '--port', String(ownPort), ...flags], env);
    await until(() => expect(replica.stderr.join()).toContain('listening on'));
    return replica;
  }
  const readAudit = () => readFileSync(join(folder, 'audit.jsonl'), 'utf8');
  return {
    ...(await startReplica(port)),
    startReplica,
    readAudit,
    database,
    doctor: () => runCli(['doctor', ...flags], { env }),
  };
}

const SDKS = {
  '1.x': [() => new Client(INFO), StreamableHTTPClientTransport],
  SSE: [() => new Client(INFO), SSEClientTransport],
  '2.x': [
    () => new modern.Client(INFO, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    modern.StreamableHTTPClientTransport,
  ],
};

/** The official client is given the server's address alone. It finds the issuer, registers there, and signs in. */
async function signIn(person, sdk = '2.x') {
  const [createClient, Transport] = SDKS[sdk];
  const address = new URL(sdk === 'SSE' ? 'sse' : 'mcp', url);
  const kept = {};
  const keep = (name) => (value) => void Object.assign(kept, { [name]: value });
  const redirectUrl = 'http://127.0.0.1:1/callback';
  const authProvider = {
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl], token_endpoint_auth_method: 'none', application_type: 'native' },
    clientInformation: () => kept.client,
    saveClientInformation: keep('client'),
    tokens: () => kept.tokens,
    saveTokens: keep('tokens'),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep('verifier'),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep('discovery'),
    redirectToAuthorization: keep('address'),
  };
  const first = new Transport(address, { authProvider });
  await expect(createClient().connect(first)).rejects.toThrow();
  const { searchParams } = await issuer.signIn(kept.address, person);
  await first.finishAuth(sdk === '2.x' ? searchParams : searchParams.get('code'));
  const client = createClient();
  onTestFinished(() => client.close());
  await client.connect(new Transport(address, { authProvider }));
  return Object.assign(client, { token: kept.tokens.access_token });
}

it('gives two people different tools, and their own names and snapshots on Gitea', async () => {
  const { owner, repo } = await gitea.seedOrganisation({ issues: 4 });
  await gitea.http.send('PUT', `/repos/${owner}/${repo}/collaborators/${gitea.user.name}`, { permission: 'write' });
  const headers = { Authorization: { env: 'GITEA_TOKEN', prefix: 'token ' }, Sudo: { claim: 'gitea_login' } };
  const { readAudit, stderr, doctor } = await deploy({
    apis: { gitea: { spec: gitea.specUrl, baseUrl: gitea.baseUrl, allowWrites: true, headers } },
    tools: ['gitea_issueCreateIssue', 'gitea_issueListIssues', 'gitea_repoDelete', 'gitea_userGetCurrent'],
    rules: [{ decision: 'deny', effect: 'destructive', when: '!("leads" in caller.claims.groups)' }],
    maxResultBytes: 2500,
  });
  const [alice, bob, carol] = [await signIn('id-alice'), await signIn('id-bob', '1.x'), await signIn('id-carol')];
  const ofBob = await toolNames(bob);
  expect((await toolNames(alice)).filter((name) => !ofBob.includes(name))).toEqual(['repoDelete']);
  expect((await call(bob, 'repoDelete', { owner, repo })).code).toBe('WRITE_BLOCKED');

  const list = (client, more = {}) => call(client, 'issueListIssues', { owner, repo, ...more });
  const [{ part }] = (await list(alice)).data._specgate.omitted;
  const create = (client, title, more = {}) => call(client, 'issueCreateIssue', { owner, repo, title, ...more });
  for (const [client, title] of [
    [alice, 'By alice'],
    [bob, 'By bob'],
  ])
    expect((await create(client, title)).isError).toBe(false);
  expect((await list(bob, { part })).text).toContain('read anew');
  expect((await list(alice, { part })).text).toContain('from the result of the earlier call');

  expect((await create(carol, 'By nobody')).code).toBe('MISSING_CLAIM');
  expect((await create(bob, 'As alice', { sudo: gitea.admin.name })).code).toBe('INVALID_ARGUMENTS');
  const good = { sub: 'id-alice', aud: url, scope: 'mcp' };
  for (const token of [
    await issuer.sign({ ...good, aud: gitea.baseUrl }),
    await issuer.sign({ ...good, iss: gitea.url }),
    await issuer.sign({ ...good, exp: 1 }),
    new UnsecuredJWT({ ...good, iss: issuer.url }).setExpirationTime('1h').encode(),
  ]) {
    const forged = toolCall('issueCreateIssue', { owner, repo, title: 'Forged' });
    expect((await send(url, forged, { headers: { authorization: `Bearer ${token}` } })).status).toBe(401);
  }

  const issues = await gitea.http.get(`/repos/${owner}/${repo}/issues`);
  const made = issues.filter(({ title }) => !title.startsWith('Bug')).map(({ title, user }) => [title, user.login]);
  expect(made.sort()).toEqual([
    ['By alice', gitea.admin.name],
    ['By bob', gitea.user.name],
  ]);
  expect(readAudit()).toMatch(/"caller":"id-bob","tool":"issueCreateIssue".*"outcome":"success"/);
  for (const { token } of [alice, bob]) expect(readAudit() + stderr).not.toContain(token);
  const { code, stdout } = await doctor();
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/ok +issuer.*1 key.*skipped +gitea +it is called in each caller/s),
  ]);
});

it("leaves it to Kubernetes' own roles what each person may read", async () => {
  const { url: baseUrl, specUrl, token, caFile: ca, http, seedNamespace } = await useKubernetes();
  const namespace = await seedNamespace();
  const group = 'rbac.authorization.k8s.io';
  await http.post(`/apis/${group}/v1/namespaces/${namespace}/rolebindings`, {
    metadata: { name: 'alice' },
    roleRef: { apiGroup: group, kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: [{ kind: 'User', name: 'oidc:id-alice' }],
  });
  const headers = { Authorization: `Bearer ${token}`, 'Impersonate-User': { claim: 'sub', prefix: 'oidc:' } };
  await deploy({
    apis: { k8s: { spec: specUrl, baseUrl, ca, headers } },
    tools: ['k8s_listCoreV1NamespacedConfigMap'],
  });
  const list = async (person) =>
    (await call(await signIn(person), 'listCoreV1NamespacedConfigMap', { namespace })).text;
  expect(await list('id-alice')).toContain('ConfigMapList');
  expect(await list('id-bob')).toMatch(/^UPSTREAM_ERROR: HTTP 403.*oidc:id-bob/s);
});

it("signs in a client of either transport when the audience is the server's root", async () => {
  await deploy({ sandbox: true, auth: { ...auth, audience: new URL('/', url).href } });
  for (const sdk of ['SSE', '2.x'])
    expect((await call(await signIn('id-bob', sdk), 'lax_list_jobs')).isError).toBe(false);
});

it("lets nobody use another's preview or approval, and only another approver say yes", async () => {
  const { startReplica, readAudit, database } = await deploy({ sandbox: true });
  const otherPort = await freePort();
  await startReplica(otherPort);
  const [alice, bob] = [await signIn('id-alice'), await signIn('id-bob')];
  const pay = (client, order) => call(client, 'taskmarket_create_task', order);
  const order = await previewTask(alice, 'Draw a logo');
  expect((await pay(bob, order)).code).toBe('NO_SUCH_TOKEN');
  const [, id] = /specgate approve (\w+)/.exec((await pay(alice, order)).text);

  const browser = await chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'] });
  onTestFinished(() => browser.close());
  for (const [person, mayAnswer, sees] of [
    ['id-bob', false, 'does not name you as an approver'],
    ['id-alice', true, 'another approver must approve it'],
    ['id-carol', true, /Approved/],
  ]) {
    const page = await browser.newPage();
    await page.goto(new URL(`console#approvals/${id}`, url).href);
    await page.getByRole('button', { name: 'Sign in' }).click();
    await page.locator('[name=login]').fill(person);
    await page.getByRole('button', { name: 'Sign in' }).click();
    if (mayAnswer) await page.getByRole('button', { name: 'Approve once' }).click();
    await page.getByText(sees).first().waitFor();
    expect(page.url()).toBe(new URL(`console#approvals/${id}`, url).href);
    await page.close();
  }
  // While a tab is open, a call would wait for its answer.
  const store = openStore({ stateDir: scratchFolder(), sandbox: true, databaseUrl: database.url });
  await until(async () => expect(await store.transact(hasOpenTab)).toBe(false));

  expect([(await pay(bob, order)).code, (await pay(bob, await previewTask(bob, 'Draw a logo'))).code]).toEqual([
    'NO_SUCH_TOKEN',
    'APPROVAL_REQUIRED',
  ]);
  const elsewhere = await overHttp['2.x over HTTP'](`http://127.0.0.1:${otherPort}/mcp`, undefined, {
    token: alice.token,
  });
  expect((await pay(elsewhere, order)).isError).toBe(false);
  expect(readAudit()).toMatch(/"caller":"id-alice".*"outcome":"success".*"by":"console:id-carol"/);
});
