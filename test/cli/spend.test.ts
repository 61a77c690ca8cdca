import { expect, test } from 'vitest';
import { readUsage } from '../../src/payments/budget.js';
import { earlierPayment, endAttempt, reserve } from '../../src/payments/ledger.js';
import { openStore } from '../../src/store/store.js';
import { connectStdio, runCli } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { budget, HOUR, offerOf } from '../support/store.js';
import { runInTerminal } from '../support/terminal.js';

async function heldPayment({ hasEnded = true } = {}) {
  const stateDir = scratchFolder();
  const { transact } = openStore({ stateDir, sandbox: false });
  const { id } = await transact(async (transaction) => {
    const payment = await reserve(transaction, { request: 'a', budget, attemptMs: HOUR }, offerOf(40));
    return hasEnded ? endAttempt(transaction, payment, undefined) : payment;
  });
  const env = { SPECGATE_STATE_DIR: stateDir };
  return {
    id,
    env,
    spend: (verb: string, answer = 'yes') => runInTerminal(['spend', verb, id], answer, env),
    standing: () =>
      transact(async (transaction) => [
        (await earlierPayment(transaction, 'a'))?.status,
        (await readUsage(transaction, budget)).remaining,
      ]),
  };
}

test('the history is a table for a person, JSON for a pipe, and apart for the sandbox', async () => {
  const { id, env } = await heldPayment();
  expect((await runInTerminal(['spend'], '', env)).stdout).toMatch(new RegExp(`held +0.00004 USDC +${id} +Pay 40.`));
  const listed = async (...flags: string[]) => JSON.parse((await runCli(['spend', ...flags], { env })).stdout).payments;
  expect([await listed(), await listed('--sandbox')]).toMatchObject([
    [{ id, status: 'held', amountBaseUnits: '40' }],
    [],
  ]);
});

test('a payment that is recorded as paid stays spent, even when its repeat is allowed', async () => {
  const { spend, standing } = await heldPayment();
  await spend('paid');
  expect([(await spend('unpaid')).stderr, await standing()]).toEqual([
    expect.stringContaining('is paid'),
    ['paid', 60n],
  ]);
  await spend('repeat');
  expect(await standing()).toEqual([undefined, 60n]);
});

test('only a yes in a terminal frees held money', async () => {
  const { id, env, spend, standing } = await heldPayment();
  expect((await runCli(['spend', 'unpaid', id], { env, input: 'yes\n' })).stderr).toContain('needs a terminal');
  expect([(await spend('unpaid', 'no')).code, await standing()]).toEqual([1, ['held', 60n]]);
  expect([(await spend('unpaid')).code, await standing()]).toEqual([0, [undefined, 100n]]);
});

test('a payment that may be under way cannot be freed', async () => {
  const { spend, standing } = await heldPayment({ hasEnded: false });
  expect([(await spend('unpaid')).stderr, await standing()]).toEqual([
    expect.stringContaining('under way'),
    ['held', 60n],
  ]);
});

test('--since gives a period, with its titles, refunds and totals', async () => {
  const stateDir = scratchFolder();
  const { transact } = openStore({ stateDir, sandbox: false });
  const pay = (request: string, amount: number, details: Record<string, string>, ageMs = 0) =>
    transact(async (present) => {
      const transaction = { ...present, now: present.now - ageMs };
      const payment = await reserve(transaction, { request, budget, attemptMs: HOUR }, { ...offerOf(amount), details });
      await endAttempt(transaction, payment, { status: 'paid', result: {} });
    });
  await pay('old', 5, {}, 72 * HOUR);
  await pay('post', 40, { title: 'Count the bees' }, HOUR);
  await pay('cancel', 1, { title: 'Count the bees', refundBaseUnits: '40' });
  const env = { SPECGATE_STATE_DIR: stateDir };
  const list = async (...flags: string[]) => JSON.parse((await runCli(['spend', ...flags], { env })).stdout);

  expect(await list('--since', '2d', '--limit', '1')).toMatchObject({
    payments: [{ title: 'Count the bees', refundBaseUnits: '40' }],
    totals: [{ paidBaseUnits: '41', heldBaseUnits: '0', refundedBaseUnits: '40' }],
  });
  expect((await list('--since', '2020-01-31')).totals[0].paidBaseUnits).toBe('46');
  expect((await runInTerminal(['spend'], '', env)).stdout).toMatch(
    /0.00004 USDC +\S+ +Count the bees.*TOTAL.*0.000046 USDC +0 USDC +0.00004 USDC/s,
  );
  expect((await runCli(['spend', '--since', '2027-02-31'], { env })).stderr).toContain('--since: expected a date');
});

test("a cancelled task's escrow is totalled with the rewards, and its fee with the fees", async () => {
  const env = { SPECGATE_STATE_DIR: scratchFolder() };
  const client = await connectStdio(['serve', 'taskmarket', '--sandbox', '--unattended'], { env });
  const taskId = '0x3e0c98639831f6789325cbed22f2c095bf5bdcc00fe324c7f729f7beef3e08a3';
  const preview = await client.callTool({ name: 'preview_cancel_task', arguments: { taskId } });
  const { confirmationToken, refundBaseUnits } = JSON.parse(preview.content[0].text);
  await client.callTool({ name: 'cancel_task', arguments: { taskId, confirmationToken } });
  expect(JSON.parse((await runCli(['spend', '--sandbox'], { env })).stdout).totals).toMatchObject([
    { budget: 'TaskMarket fees', paidBaseUnits: '1000', refundedBaseUnits: '0' },
    { budget: 'TaskMarket rewards', paidBaseUnits: '0', refundedBaseUnits: refundBaseUnits },
  ]);
});
