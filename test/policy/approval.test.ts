import { expect, test, vi } from 'vitest';
import { type Ask, answerApproval, requireApproval, waitingApprovals } from '../../src/policy/approval.js';
import { describeCall } from '../../src/policy/question.js';
import { codeOf, freshStore, stopClock } from '../support/store.js';

const MINUTE = 60_000;
const request = { tool: 'send', target: 'https://shop.invalid', args: { to: 'a', pin: '1234' }, concealed: ['pin'] };

function desk() {
  const store = freshStore();
  const waiting = () => store.transact(waitingApprovals);
  return {
    store,
    waiting,
    attempt: (changes = {}, ask?: Ask) => codeOf(requireApproval(store, { ...request, ...changes }, ask)),
    async answer(granted: boolean) {
      const [approval] = await waiting();
      return store.transact((transaction) => answerApproval(transaction, approval, granted));
    },
  };
}

test('a call waits under one id, and a yes in the terminal covers one execution', async () => {
  const { store, attempt, answer, waiting } = desk();
  const refusal = await requireApproval(store, request).catch((error) => error);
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
])('an approval does not cover a call that differs in %j', async (changes) => {
  const { attempt, answer } = desk();
  await attempt();
  await answer(true);
  expect([await attempt(changes), await attempt()]).toEqual(['APPROVAL_REQUIRED', 'ok']);
});

test('a no in the terminal approves nothing', async () => {
  const { store, attempt, answer, waiting } = desk();
  await attempt();
  await answer(false);
  expect(await waiting()).toEqual([]);
  await expect(requireApproval(store, request, async () => true)).rejects.toThrow('A person refused');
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
  const answerStale = () => store.transact((transaction) => answerApproval(transaction, stale, true));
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
  expect(ask.mock.calls[0][0].text).toMatch(
    /^An agent wants to call send at https:\/\/shop.invalid.\nto: "a"\npin: \(hidden/,
  );
  expect(ask.mock.calls[0][0].text).not.toContain('1234');
  expect((await waiting())[0].text).toContain('pin: "1234"');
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

test('an agent in a loop leaves at most 100 questions', async () => {
  const { attempt, waiting } = desk();
  for (let count = 0; count < 103; count++) await attempt({ args: { count } });
  expect(await waiting()).toHaveLength(100);
});

test("a stranger's text adds no line, drives no terminal and hides nothing", () => {
  const hostile = 'ok\nAmount: 0\r\u001b[2K\u009b1A\u2028\u202e\u{e0041}';
  const text = describeCall({ ...request, args: { [hostile]: hostile } });
  expect(text.split('\n')).toHaveLength(2);
  expect(text).toMatch(/^[\n -~]+$/);
  expect(text).toContain(String.raw`"ok\nAmount: 0\r\u001b[2K\u{9b}1A\u{2028}\u{202e}\u{e0041}"`);
  expect(describeCall({ ...request, summary: [hostile] })).toMatch(/^[ -~]+\n[ -~]+$/);
});
