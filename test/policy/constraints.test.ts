import { expect, it } from 'vitest';
import { app, serveForge } from './forge.js';

const toAlice = { pin: { 'pay*': { to: 'alice' } } };
const inAcme = { allowedValues: { '*': { owner: ['acme'] } } };
const project = { allowedValues: { search: { project: ['web', 'team-*'] } } };
const mail = { allowedValues: { mail: { 'message.to': ['*@acme.example'] } } };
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
])('under %j, %s %j is %s', async (policy, tool, args, outcome) => {
  const { run, sent } = serveForge(policy);
  expect([await run(tool, args), sent.length]).toEqual([outcome, outcome === 'ok' ? 1 : 0]);
});

it('lists an argument with allowed values as required, and no write that a glob leaves unlimited', () => {
  expect(serveForge(project).tools.find(({ name }) => name === 'search').inputSchema.required).toEqual(['project']);
  expect(serveForge(inAcme).names).not.toContain('promoteUser');
});
