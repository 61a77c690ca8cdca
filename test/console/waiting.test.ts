import { expect, it, vi } from 'vitest';
import { LOCAL_CALLER } from '../../src/common/caller.js';
import { createTabOpener } from '../../src/console/local.js';
import { issueSession, readSession, SignInByLink, signInByToken } from '../../src/console/sign-in.js';
import { Approvals, answerApproval, listApprovals } from '../../src/policy/approval.js';
import { createOpener } from '../support/console.js';
import { scratchFolder } from '../support/scratch.js';
import { codeOf, freshStore, HOUR, stopClock } from '../support/store.js';

const describe = async () => ({ text: 'Delete it?', clientText: 'Delete it?' });
const request = { tool: 'delete', target: 'here', caller: LOCAL_CALLER, args: {}, describe };

function setUp() {
  const store = freshStore();
  const approvals = new Approvals(store, (id) => `Run: specgate approve ${id}`);
  const show = vi.fn(async () => true);
  approvals.page = { show, advise: () => 'See the page.' };
  const approve = () =>
    store.transact(async (open) => answerApproval(open, (await listApprovals(open))[0], { granted: true, by: 'me' }));
  /** Resolves when the calls have looked for an answer, and gone on waiting. */
  const untilWaiting = (looks = 2) => vi.waitUntil(() => show.mock.calls.length >= looks, 30_000);
  return { approvals, approve, untilWaiting };
}

it('waits 45 seconds, and a later yes serves the repeat', async () => {
  const advance = stopClock();
  const { approvals, approve, untilWaiting } = setUp();
  let outcome;
  const waiting = codeOf(approvals.require(request)).then((code) => (outcome = code));
  await untilWaiting();
  advance(30_000);
  await untilWaiting(4);
  expect(outcome).toBeUndefined();
  advance(15_000);
  expect(await waiting).toBe('APPROVAL_REQUIRED');
  await approve();
  expect(await approvals.require(request)).toMatchObject({ by: 'me' });
});

it('lets one yes release one of several equal calls', async () => {
  const { approvals, approve, untilWaiting } = setUp();
  const calls = [1, 2, 3].map(() => codeOf(approvals.require(request)));
  await untilWaiting(4);
  await approve();
  expect((await Promise.all(calls)).sort()).toEqual(['APPROVAL_REQUIRED', 'APPROVAL_REQUIRED', 'ok']);
});

it('leaves the yes to the repeat when the client has given up', async () => {
  const { approvals, approve, untilWaiting } = setUp();
  const client = new AbortController();
  const waiting = codeOf(approvals.require(request, { signal: client.signal }));
  await untilWaiting();
  client.abort();
  expect(await waiting).toBe('APPROVAL_REQUIRED');
  await approve();
  expect(await codeOf(approvals.require(request))).toBe('ok');
});

it('opens one tab among servers, and no more for an agent that nobody answers', async () => {
  const advance = stopClock();
  const store = freshStore();
  const opener = createOpener();
  const parts = { stores: new Map([['live', store]]) };
  const [one, other] = [1, 2].map(() =>
    createTabOpener(parts, store, { opener: opener.path, folder: scratchFolder() }),
  );
  expect(await Promise.all([one('a'), other('b'), one('c')])).toEqual([true, true, true]);
  await opener.next();
  advance(14 * 60_000);
  expect(await one('d')).toBe(false);
  expect(opener.list()).toHaveLength(1);
  advance(60_000);
  expect(await one('e')).toBe(true);
  await opener.next();
});

it('takes no old link, no old session and no session of another server', async () => {
  const advance = stopClock();
  const person = { name: 'console:me' };
  const byLink = new SignInByLink(person);
  const [early, late] = [byLink.issueCode(), byLink.issueCode()];
  expect([await byLink.identify(''), await byLink.identify(early)]).toEqual([undefined, person]);
  advance(2 * 60_000);
  expect(await byLink.identify(late)).toBeUndefined();
  expect(readSession(new SignInByLink(person), issueSession(byLink, person))).toBeUndefined();

  const key = issueSession(signInByToken('one token'), person);
  expect(readSession(signInByToken('one token'), key)).toEqual(person);
  expect(readSession(signInByToken('another'), key)).toBeUndefined();
  advance(12 * HOUR);
  expect(readSession(signInByToken('one token'), key)).toBeUndefined();
  expect(readSession(signInByToken('one token'), `9${key}`)).toBeUndefined();
});
