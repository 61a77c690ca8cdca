import { expect, it } from 'vitest';
import { app, serveForge } from './forge.js';

const toAlice = { pin: { 'pay*': { to: 'alice' } } };
const inAcme = { allowedValues: { '*': { owner: ['acme'] } } };
const project = { allowedValues: { search: { project: ['web', 'team-*'] } } };
const team = { allowedValues: { search: { project: ['team *'] } } };
const mail = { allowedValues: { mail: { 'message.to': ['*@acme.example'] } } };
const tmpOnly = {
  ...inAcme,
  unattended: true,
  rules: [{ decision: 'allow', tools: 'promoteUser', when: 'args.name.startsWith("tmp-")' }],
};
const [PINNED, UNALLOWED] = ['ARGUMENT_PINNED', 'VALUE_NOT_ALLOWED'];

it.each([
  [toAlice, 'pay', { amount: 1 }, 'ok'],
  [toAlice, 'payEither', { body: { to: 'alice', amount: 1 } }, 'ok'],
  [toAlice, 'payEither', { body: { to: 'bob', amount: 1 } }, PINNED],
  [toAlice, 'payEither', { body: { amount: 1 } }, PINNED],
  [toAlice, 'payEither', { body: '{"to":"bob","amount":1}' }, PINNED],
  [toAlice, 'payMany', { body: [{ to: 'alice' }, { to: 'alice' }] }, 'ok'],
  [toAlice, 'payMany', { body: [{ to: 'alice' }, { to: 'bob' }] }, PINNED],
  [toAlice, 'payMany', { body: [{ to: 'alice', TO: 'bob' }] }, PINNED],
  [inAcme, 'editRepo', { ...app, metadata: { owner: 'acme' } }, 'ok'],
  [inAcme, 'editRepo', { ...app, metadata: { a: [{ Owner: 'prod' }] } }, UNALLOWED],
  [inAcme, 'patchRepo', { ...app, body: [{ op: 'replace', path: '/title', value: 'prod' }] }, 'ok'],
  [inAcme, 'patchRepo', { ...app, body: [{ op: 'replace', path: '/metadata/owner', value: 'prod' }] }, UNALLOWED],
  [inAcme, 'patchRepo', { ...app, body: [{ op: 'move', from: '/title', path: '/owner' }] }, UNALLOWED],
  [inAcme, 'promoteUser', { name: 'prod' }, 'WRITE_BLOCKED'],
  [{ ...inAcme, rules: [{ decision: 'allow', tools: 'promote*' }] }, 'promoteUser', { name: 'a' }, 'WRITE_BLOCKED'],
  [{ ...inAcme, rules: [{ decision: 'allow', tools: 'promoteUser' }] }, 'promoteUser', { name: 'a' }, 'ok'],
  [
    { ...inAcme, rules: [{ decision: 'ask', tools: 'promoteUser' }] },
    'promoteUser',
    { name: 'a' },
    'APPROVAL_REQUIRED',
  ],
  [tmpOnly, 'promoteUser', { name: 'tmp-1' }, 'ok'],
  [tmpOnly, 'promoteUser', { name: 'prod' }, 'WRITE_BLOCKED'],
  [inAcme, 'editRepo', { ...app, metadata: { 'owner[0]': 'acme', 'owner.txt': 'prod' } }, 'ok'],
  [inAcme, 'editRepo', { ...app, metadata: { 'repo.owner': 'prod' } }, UNALLOWED],
  [inAcme, 'editRepo', { ...app, metadata: { 'owner.0': 'prod' } }, UNALLOWED],
  [inAcme, 'editRepo', { ...app, metadata: { 'owner[]': 'prod' } }, UNALLOWED],
  [inAcme, 'editRepo', { ...app, metadata: { 'a[0][owner]': 'prod' } }, UNALLOWED],
  [inAcme, 'editRepo', { ...app, metadata: { ' owner': 'prod' } }, UNALLOWED],
  [inAcme, 'applyRepo', { ...app, body: 'title: prod' }, 'ok'],
  [inAcme, 'applyRepo', { ...app, body: 'owner: prod' }, UNALLOWED],
  [inAcme, 'applyRepo', { ...app, body: '? "ow\\\n  ner"\n: prod' }, UNALLOWED],
  [inAcme, 'applyRepo', { ...app, body: '!<tag:yaml.org,2002:binary> b3duZXI=: prod' }, UNALLOWED],
  [inAcme, 'search', {}, 'ok'],
  [project, 'search', { project: ['web', 'team-a'] }, 'ok'],
  [project, 'search', {}, UNALLOWED],
  [project, 'search', { project: null }, UNALLOWED],
  [project, 'search', { project: [] }, UNALLOWED],
  [project, 'search', { project: ['web', 'api'] }, UNALLOWED],
  [project, 'search', { project: ['team-a,api'] }, UNALLOWED],
  [mail, 'mail', { message: { to: 'alice@acme.example', text: 'Hello' } }, 'ok'],
  [mail, 'mail', { message: { to: 'alice@acme.example', To: 'bob@else.example' } }, UNALLOWED],
  [mail, 'mail', { message: { to: 'alice@acme.example', bcc: 'bob@else.example' } }, UNALLOWED],
  [mail, 'mail', { message: { to: 'bob@else.example alice@acme.example' } }, UNALLOWED],
  [mail, 'mail', { message: { text: 'To whom?' } }, UNALLOWED],
  [mail, 'mail', {}, UNALLOWED],
  [mail, 'mail', { message: { to: 'bob@else.example@acme.example' } }, UNALLOWED],
  [mail, 'mail', { message: { to: '<bob>@acme.example' } }, UNALLOWED],
  [team, 'search', { project: ['team a'] }, 'ok'],
  [team, 'search', { project: ['team a api'] }, UNALLOWED],
])('under %j, %s %j is %s', async (policy, tool, args, outcome) => {
  const { run, sent } = serveForge(policy);
  expect([await run(tool, args), sent.length]).toEqual([outcome, outcome === 'ok' ? 1 : 0]);
});

it('lists an argument with allowed values as required, and no write that a glob leaves unlimited', () => {
  expect(serveForge(project).tools.find(({ name }) => name === 'search').inputSchema.required).toEqual(['project']);
  expect(serveForge(inAcme).names).not.toContain('promoteUser');
});

it('tells the model how to give a body that it cannot check as text', async () => {
  expect(await serveForge(inAcme).say('applyRepo', { ...app, body: 'owner: acme' })).toMatch(
    /Give "body" as an object/,
  );
});

it('shows a write that only a condition lets through as denied otherwise', () => {
  const { services, names } = serveForge(tmpOnly);
  expect(names).toContain('promoteUser');
  expect(services.policy.explain(services.registry.find('promoteUser'))).toMatchObject({
    decision: 'deny',
    dependsOn: [expect.stringMatching(/^allow when/)],
  });
});
