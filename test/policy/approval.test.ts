import { expect, test, vi } from 'vitest';
import { LOCAL_CALLER } from '../../src/common/caller.js';
import { Approvals, answerApproval, listApprovals } from '../../src/policy/approval.js';
import type { Ask } from '../../src/tools/tool-server.js';
import { codeOf, freshStore, stopClock } from '../support/store.js';

const MINUTE = 60_000;
const request = {
  tool: 'send',
  target: 'https://shop.invalid',
  args: { to: 'a', pin: '1234' },
  caller: LOCAL_CALLER,
  describe: async () => ({ text: 'In full', clientText: 'For the client' }),
};

function desk() {
  const store = freshStore();
  const waiting = () => store.transact(listApprovals);
  const approvals = new Approvals(store, (id) => `Run: specgate approve ${id}`);
  return {
    approvals,
    store,
    waiting,
    attempt: (changes = {}, ask?: Ask) => codeOf(approvals.require({ ...request, ...changes }, { ask })),
    async answer(granted: boolean) {
      const [approval] = await waiting();
      return store.transact((transaction) => answerApproval(transaction, approval, { granted, by: 'terminal:me' }));
    },
  };
}

test('a call waits under one id, and a yes in the terminal covers one execution', async () => {
  const { approvals, attempt, answer, waiting } = desk();
  const refusal = await approvals.require(request).catch((error) => error);
  expect([refusal.code, await attempt()]).toEqual(['APPROVAL_REQUIRED', 'APPROVAL_REQUIRED']);
  const [{ id }, another] = await waiting();
  expect([refusal.message, another]).toEqual([expect.stringContaining(`specgate approve ${id}`), undefined]);

  await answer(true);
  expect(await waiting()).toEqual([]);
  expect(await Promise.all([attempt({ args: { pin: '1234', to: 'a' } }), attempt()])).toEqual([
    'ok',
    'APPROVAL_REQUIRED',
  ]);
  expect((await waiting())[0].id).not.toBe(id);
});

test.each([
  { tool: 'delete' },
  { target: 'https://other.invalid' },
  { args: { to: 'a', pin: '9' } },
  { summary: ['More.'] },
  { prepared: { to: 'b' } },
  { caller: { ...LOCAL_CALLER, id: 'bob' } },
])('an approval does not cover a call that differs in %j', async (changes) => {
  const { attempt, answer } = desk();
  await attempt();
  await answer(true);
  expect([await attempt(changes), await attempt()]).toEqual(['APPROVAL_REQUIRED', 'ok']);
});

test('a no in the terminal approves nothing, and lasts', async () => {
  const wait = stopClock();
  const { approvals, attempt, answer, waiting } = desk();
  await attempt();
  await answer(false);
  expect(await waiting()).toEqual([]);
  await expect(approvals.require(request, { ask: async () => true })).rejects.toThrow('A person refused');
  expect([await attempt(), await waiting()]).toEqual(['APPROVAL_REQUIRED', []]);
  wait(15 * MINUTE);
  expect([await attempt(), (await waiting()).length]).toEqual(['APPROVAL_REQUIRED', 1]);
});

test.each([
  [15 * MINUTE - 1, 'ok'],
  [15 * MINUTE, 'APPROVAL_REQUIRED'],
])('%i ms after a yes, the call is %s', async (ms, code) => {
  const wait = stopClock();
  const { attempt, answer } = desk();
  await attempt();
  wait(10 * MINUTE);
  await answer(true);
  wait(ms);
  expect(await attempt()).toBe(code);
});

test('a yes to a question that has expired counts for nothing, nor for its successor', async () => {
  const wait = stopClock();
  const { store, attempt, waiting } = desk();
  await attempt();
  const [stale] = await waiting();
  const answerStale = () =>
    store.transact((transaction) => answerApproval(transaction, stale, { granted: true, by: 'terminal:me' }));
  wait(15 * MINUTE);
  expect([await answerStale(), await waiting()]).toEqual([false, []]);
  expect(await store.transact(({ db }) => db.selectFrom('approvals').selectAll().execute())).toEqual([]);
  await attempt();
  expect([await answerStale(), await attempt()]).toEqual([false, 'APPROVAL_REQUIRED']);
  const slowYes = async () => {
    wait(15 * MINUTE);
    return true;
  };
  expect(await attempt({}, slowYes)).toBe('APPROVAL_REQUIRED');
});

test('a yes that a fast clock dated does not outlive the correction', async () => {
  const wait = stopClock();
  const { attempt, answer } = desk();
  await attempt();
  await answer(true);
  wait(-60 * MINUTE);
  expect(await attempt()).toBe('APPROVAL_REQUIRED');
});

test("the client's yes is used up at once, and it is not shown concealed values", async () => {
  const { attempt, waiting } = desk();
  const ask = vi.fn<Ask>(async () => true);
  expect([await attempt({}, ask), await waiting(), await attempt()]).toEqual(['ok', [], 'APPROVAL_REQUIRED']);
  expect([ask.mock.calls[0][0].text, (await waiting())[0].text]).toEqual(['For the client', 'In full']);
});

test.each<[string, Ask]>([
  ['declines', async () => false],
  ['fails', () => Promise.reject(new Error('gone'))],
])('when the client %s, the terminal can still approve', async (_, ask) => {
  const { attempt, answer } = desk();
  expect(await attempt({}, ask)).toBe('APPROVAL_REQUIRED');
  await answer(true);
  expect(await attempt({}, ask)).toBe('ok');
});

test('a client that declines is asked once, however the call is repeated', async () => {
  const { attempt } = desk();
  const ask = vi.fn<Ask>(async () => false);
  const payment = (token) => ({ args: { token }, summary: ['Pay 5.'] });
  await Promise.all(Array.from({ length: 20 }, () => attempt(payment(0), ask)));
  for (let token = 0; token < 5; token++) expect(await attempt(payment(token), ask)).toBe('APPROVAL_REQUIRED');
  expect(ask).toHaveBeenCalledOnce();
});

test('a refused payment stays refused under a new token', async () => {
  const { approvals, attempt, answer } = desk();
  await attempt({ args: { token: 1 }, summary: ['Pay 5.'] });
  await answer(false);
  await expect(
    approvals.require({ ...request, args: { token: 2 }, summary: ['Pay 5.'] }, { ask: async () => true }),
  ).rejects.toThrow('A person refused');
});

test('a flood is refused, and evicts no call that waits', async () => {
  const { attempt, waiting } = desk();
  await attempt();
  const [real] = await waiting();
  const codes = [];
  for (let count = 0; count < 103; count++) codes.push(await attempt({ args: { count } }));
  expect(codes.filter((code) => code === 'RATE_LIMITED')).toHaveLength(84);
  expect(await waiting()).toContainEqual(real);
  expect([await attempt({ tool: 'other' }), await attempt({ caller: { ...LOCAL_CALLER, id: 'bob' } })]).toEqual([
    'APPROVAL_REQUIRED',
    'APPROVAL_REQUIRED',
  ]);
});
