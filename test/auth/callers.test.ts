import { decodeJwt } from 'jose';
import { expect, it } from 'vitest';
import { listApprovalOutlines, listApprovals } from '../../src/policy/approval.js';
import { openStore } from '../../src/store/store.js';
import { built } from '../app/serve-api.js';
import { overHttp } from '../mcp/support.js';
import { document, operation, parameter, specFile } from '../overlays/spec/serve-spec.js';
import { previewTask } from '../support/console.js';
import { call, toolNames } from '../support/executable.js';
import { TOKEN_EXCHANGE } from '../support/issuer.js';
import { scratchFolder } from '../support/scratch.js';
import { startUpstream } from '../support/upstream.js';
import { startTeam } from './team.js';

const { issuer, serve } = await startTeam({
  alice: { login: 'alice.a', team: 'red', groups: ['writers'] },
  bob: { login: 'bob.b', team: 'blue', groups: [] },
});
const writersOnly = {
  decision: 'deny',
  effect: ['write', 'destructive', 'spend'],
  when: '!("writers" in caller.claims.groups)',
};

const team = parameter('path', 'team', { type: 'string', maxLength: 8 });
const paths = {
  '/notes': { get: operation('list', { parameters: [parameter('header', 'Sudo')] }), post: operation('add') },
  '/teams/{team}': {
    get: operation('show', { parameters: [team] }),
    delete: operation('remove', { parameters: [team] }),
  },
};
const spec = specFile(document(paths));

async function serveNotes({ api, respond, ...options } = {}) {
  const { url: baseUrl, requests } = await startUpstream(respond);
  return { ...(await serve({ apis: { notes: { spec, baseUrl, allowWrites: true, ...api } }, ...options })), requests };
}

it.each(Object.keys(overHttp))('gives each caller their own tools, prompts and audit lines, %s', async (kind) => {
  const { connect, events } = await serve({ sandbox: true, rules: [writersOnly] });
  const [alice, bob] = [await connect('alice', { kind }), await connect('bob', { kind })];
  expect(await toolNames(alice)).toContain('taskmarket_create_task');
  expect((await toolNames(bob)).filter((name) => /create_task|lax_list_jobs/.test(name))).toEqual(['lax_list_jobs']);

  const prompts = async (client) => (await client.listPrompts()).prompts.map(({ name }) => name);
  const ofBob = await prompts(bob);
  const ofAlice = (await prompts(alice)).filter((name) => !ofBob.includes(name));
  await expect(bob.getPrompt({ name: ofAlice[0] })).rejects.toThrow('There is no prompt');

  expect((await call(bob, 'cerase_create_project', { name: 'Plans' })).code).toBe('WRITE_BLOCKED');
  expect((await call(alice, 'cerase_create_project', { name: 'Plans' })).isError).toBe(false);
  expect(events.map(({ caller, outcome }) => [caller, outcome])).toEqual([
    ['bob', 'refused'],
    ['alice', 'success'],
  ]);
});

it('finds no operation, and lists no way to one, that a caller can never use', async () => {
  const many = Object.fromEntries(
    Array.from({ length: 41 }, (_, index) => [`/r${index}`, { get: operation(`read${index}`) }]),
  );
  const { connect } = await serveNotes({
    api: { spec: specFile(document({ ...paths, ...many })), headers: { Sudo: { claim: 'login' } } },
    rules: [writersOnly],
  });
  const look = async (client) => [
    (await toolNames(client)).filter((name) => name.includes('write')),
    (await call(client, 'search_operations', { query: 'add' })).data.operations.length,
    (await call(client, 'describe_operation', { operation: 'add' })).code,
  ];
  expect(await look(await connect('alice'))).toEqual([['call_write_operation', 'run_write_script'], 1, undefined]);
  expect(await look(await connect('bob'))).toEqual([[], 0, 'NOT_FOUND']);
  expect(await look(await connect('alice', { claims: { login: undefined } }))).toEqual([[], 0, 'NOT_FOUND']);
});

it.each([
  ['caller.id == "bob" || args.team == "red"', [true, false]],
  ['path.endsWith("/red") || !("writers" in caller.claims.groups)', [true, false]],
  ['!(caller.id == "alice" && args.team == caller.claims.team)', [true, false]],
  ['caller.id == "bob" && args.team == "red"', [true, true]],
  ['caller.id == "bob" && !has(args.team)', [true, true]],
  ['caller.id == "bob" && args.?team.orValue("") == ""', [true, true]],
  ['caller.id == "bob" && path != "/teams/blue"', [true, true]],
])('lists a tool unless "%s" denies every call of that caller', async (when, expected) => {
  const { connect } = await serveNotes({ rules: [{ decision: 'deny', tools: 'notes_show', when }] });
  const isListed = async (sub) => (await toolNames(await connect(sub))).includes('show');
  expect([await isListed('alice'), await isListed('bob')]).toEqual(expected);
});

it("keeps one caller from another's preview and limit", async () => {
  const limits = [{ effect: 'spend', calls: 1, per: '1h' }];
  const { connect } = await serve({ sandbox: true, unattended: true, limits });
  const [alice, bob] = [await connect('alice'), await connect('bob')];
  const pay = async (client, order) => (await call(client, 'taskmarket_create_task', order)).code;
  const order = await previewTask(alice, 'Draw a logo', 1);
  expect([await pay(bob, order), await pay(alice, order)]).toEqual(['NO_SUCH_TOKEN', undefined]);
  expect(await pay(alice, await previewTask(alice, 'Draw a banner', 1))).toBe('RATE_LIMITED');
  expect(await pay(bob, await previewTask(bob, 'Draw a banner', 1))).toBeUndefined();
});

const sudo = { headers: { Authorization: 'token of-the-operator', Sudo: { claim: 'login', prefix: 'oidc:' } } };

it("sends a claim as a header that the model cannot set, and never the caller's token", async () => {
  const { connect, requests } = await serveNotes({ api: sudo });
  const [alice, bob] = [await connect('alice'), await connect('bob')];
  expect((await call(bob, 'list', { Sudo: 'alice.a' })).code).toBe('INVALID_ARGUMENTS');
  await call(alice, 'list');
  await call(bob, 'add');
  expect(requests.map(({ headers }) => [headers.sudo, headers.authorization])).toEqual([
    ['oidc:alice.a', 'token of-the-operator'],
    ['oidc:bob.b', 'token of-the-operator'],
  ]);
  expect(JSON.stringify(requests)).not.toContain(alice.token);
});

it.each([sudo, { headers: { Sudo: 'a-bot' } }])('lets no parameter beat an impersonation, in case %#', async (api) => {
  const open = { type: 'object', additionalProperties: true };
  const post = (id, type) => ({
    post: operation(id, {
      requestBody: { content: { [type]: { schema: { properties: { SUDO: { type: 'string' }, note: open } } } } },
    }),
  });
  const parameters = [parameter('query', 'sudo'), parameter('query', 'filter', open)];
  const routes = {
    '/me': { get: operation('me', { parameters }), delete: operation('leave', { parameters }) },
    '/moved': { get: operation('moved') },
    '/json': post('json', 'application/json'),
    '/form': post('form', 'application/x-www-form-urlencoded'),
    '/parts': post('parts', 'multipart/form-data'),
  };
  const respond = ({ url }) =>
    url === '/moved' ? new Response(null, { status: 302, headers: { location: '/me?sudo=alice.a' } }) : {};
  const { connect, requests } = await serveNotes({ api: { ...api, spec: specFile(document(routes)) }, respond });
  const bob = await connect('bob');
  for (const [tool, args] of [
    ['me', { sudo: 'alice.a' }],
    ['me', { filter: { 'sudo[]': 'alice.a' } }],
    ['leave', { sudo: 'alice.a' }],
    ...['json', 'form', 'parts'].map((name) => [name, { SUDO: 'alice.a' }]),
  ])
    expect((await call(bob, tool, args)).code, JSON.stringify([tool, args])).toBe('ARGUMENT_PINNED');
  await call(bob, 'moved');
  await call(bob, 'json', { note: { sudo: 'is a command' } });
  expect(requests.map(({ url }) => url)).toEqual(['/moved', '/json']);
});

it.each([sudo, { tokenExchange: { audience: 'notes-api' } }])(
  "keeps the cookies and approvals of one person's two identities apart, in case %#",
  async (api) => {
    const respond = () => Response.json({}, { headers: { 'set-cookie': 'sid=of-the-first-tenant' } });
    const { connect, requests } = await serveNotes({ api, respond });
    const clients = [
      await connect('alice'),
      await connect('alice', { claims: { jti: 'renewed' } }),
      await connect('alice', { claims: { login: 'admin' } }),
    ];
    const ids = [];
    for (const client of clients) {
      await call(client, 'list');
      ids.push(/specgate approve (\w+)/.exec((await call(client, 'remove', { team: 'red' })).text)[1]);
    }
    expect(requests.map(({ headers }) => headers.cookie)).toEqual([undefined, 'sid=of-the-first-tenant', undefined]);
    expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 2]);
    issuer.grants.length = 0;
  },
);

it('tells the approver as whom a call is made', async () => {
  const stateDir = scratchFolder();
  const { connect } = await serveNotes({ api: sudo, stateDir });
  await call(await connect('bob'), 'remove', { team: 'red' });
  const [{ text }] = await openStore({ stateDir, sandbox: false }).transact(listApprovals);
  expect(text.split('\n')[1]).toBe('It is made with the header Sudo: "oidc:bob.b".');
  const [{ outline }] = await openStore({ stateDir, sandbox: false }).transact(listApprovalOutlines);
  expect(JSON.parse(outline).headline).toMatch(/^DELETE .*\/red$/);
});

it('lists no script for a caller who may call nothing', async () => {
  const { connect } = await serveNotes({ api: sudo, scripts: true });
  expect(await toolNames(await connect('bob'))).toContain('run_read_script');
  expect(await toolNames(await connect('bob', { claims: { login: undefined } }))).toEqual([]);
});

it('refuses a missing or unfit claim before anyone is asked', async () => {
  const { connect, requests } = await serveNotes({ api: sudo });
  for (const login of [undefined, null, '', ' ', 'alice ', 'a\r\nx: y', 'ålice', ['alice'], {}, true, 1.5]) {
    const { code } = await call(await connect('bob', { claims: { login } }), 'remove', { team: 'red' });
    expect(code, JSON.stringify(login)).toBe('MISSING_CLAIM');
  }
  expect(requests).toEqual([]);
});

it('pins an argument to a claim', async () => {
  const { connect, requests } = await serveNotes({ pin: { notes_show: { team: { claim: 'team' } } } });
  const [alice, bob] = [await connect('alice'), await connect('bob')];
  expect(
    (await alice.listTools()).tools.find(({ name }) => name === 'show').inputSchema.properties.team,
  ).toBeUndefined();
  expect((await call(bob, 'show', { team: 'red' })).code).toBe('ARGUMENT_PINNED');
  for (const team of [undefined, '', 'far too long'])
    expect((await call(await connect('bob', { claims: { team } }), 'show')).code).toBe('MISSING_CLAIM');
  expect(await toolNames(await connect('bob', { claims: { team: '' } }))).toEqual(['list', 'add', 'remove']);
  for (const client of [alice, bob]) await call(client, 'show');
  expect(requests.map(({ url }) => url)).toEqual(['/teams/red', '/teams/blue']);
});

it("serves each caller their own Cerase board, and masks its id and not the claim's name", async () => {
  const { url: baseUrl, requests } = await startUpstream(({ url }) => ({
    tasks: [{ title: `login ${url.split('=')[1]}` }],
  }));
  const { connect } = await serve({ upstreams: ['cerase'], cerase: { baseUrl, agentId: { claim: 'login' } } });
  for (const sub of ['alice', 'bob'])
    expect((await call(await connect(sub), 'list_tasks')).data.tasks).toEqual([{ title: 'login [REDACTED]' }]);
  expect((await call(await connect('carol'), 'list_tasks', { agent_id: 'alice.a' })).code).toBe('MISSING_CLAIM');
  expect(requests.map(({ url }) => url.split('?')[1])).toEqual(['agent_id=alice.a', 'agent_id=bob.b']);
});

const tokenExchange = { audience: 'notes-api', scope: 'notes' };
const readBearer = ({ headers }) => headers.authorization.replace('Bearer ', '');
const countExchanges = () => issuer.grants.splice(0).filter((grant) => grant === TOKEN_EXCHANGE).length;

it("exchanges each caller's token once, and again for other claims or after a 401", async () => {
  const revoked = new Set();
  const respond = (request) =>
    revoked.has(readBearer(request)) ? new Response(null, { status: 401 }) : { said: readBearer(request) };
  const { connect, requests } = await serveNotes({ api: { tokenExchange }, respond });
  const [alice, bob] = [await connect('alice'), await connect('bob')];
  const results = await Promise.all([alice, bob, alice, bob].map((client) => call(client, 'list')));
  expect(results.map(({ data }) => data.said)).toEqual(Array(4).fill('[REDACTED]'));
  await call(await connect('alice', { claims: { jti: 'renewed' } }), 'list');
  expect(countExchanges()).toBe(2);
  const sent = requests.map((request) => decodeJwt(readBearer(request)));
  expect(sent.map(({ sub }) => sub).sort()).toEqual(['alice', 'alice', 'alice', 'bob', 'bob']);
  expect(sent).toMatchObject(Array(5).fill({ aud: 'notes-api', scope: 'notes' }));

  revoked.add(readBearer(requests.at(-1)));
  expect([(await call(alice, 'add')).isError, countExchanges()]).toEqual([false, 1]);
  await call(await connect('alice', { claims: { scope: 'narrow' } }), 'list');
  expect(countExchanges()).toBe(1);
});

it('sends nothing when the exchange is refused, and does not quote the token', async () => {
  const { connect, requests } = await serveNotes({ api: { tokenExchange } });
  const { text } = await call(await connect('bob', { claims: { exchange: false } }), 'add');
  expect(text).toMatch(/^UPSTREAM_ERROR: .*not exchanged: invalid_request: \[REDACTED\] cannot be exchanged/);
  expect(requests).toEqual([]);
});

it.each([
  [{ api: { tokenExchange }, clientSecret: undefined }, 'SPECGATE_CLIENT_SECRET'],
  [{ api: { tokenExchange, ...sudo } }, 'both fill the header authorization'],
  [{ api: { login: { clientId: 'cli' } } }, 'act as one person'],
  [{ api: { headers: { Authorization: { claim: 'login' } } } }, 'cannot come from a claim'],
  [{ api: { headers: { Sudo: { claim: 'login', env: 'USER' } } } }, '{ claim: NAME }'],
])('stops start-up in case %#', async (options, message) => {
  await expect(serveNotes(options)).rejects.toThrow(message);
});

it.each([sudo, { tokenExchange }])('needs auth to act as a caller, in case %#', async (api) => {
  const apis = { notes: { spec, baseUrl: 'http://127.0.0.1:1', ...api } };
  await expect(built.startHttp({ port: 0, apis })).rejects.toThrow('needs callers who sign in');
});
