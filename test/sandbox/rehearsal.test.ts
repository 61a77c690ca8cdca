import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createSandbox } from '../../src/sandbox/index.js';
import { makeAddress, makeHash } from '../../src/sandbox/made-up.js';
import { call, connectStdio } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';

async function pay(client: Parameters<typeof call>[0], tool: string, args: Record<string, unknown>) {
  const preview = await call(client, `preview_${tool}`, args);
  const { confirmationToken } = preview.data ?? expect.fail(preview.text);
  const paid = await call(client, tool, { ...args, confirmationToken });
  return (paid.data ?? expect.fail(paid.text)).data;
}

it('rehearses every payment with no CLI and no wallet', async () => {
  const client = await connectStdio(['serve', 'taskmarket', '--sandbox', '--unattended'], { env: { PATH: '' } });
  const statusOf = async (name: string) => (await call(client, 'get_task', { taskId: makeHash(name) })).data.status;
  const winners = [{ worker: makeAddress('first worker').toLowerCase(), shareBps: 10_000 }];

  const auction = { mode: 'auction', auctionType: 'dutch', auctionFloorPriceUsdc: 0.1, bidDeadlineHours: 2 };
  const brief = { description: '--version', rewardUsdc: 0.3, durationHours: 4, source: 'user_authorized', ...auction };
  const { taskId } = await pay(client, 'create_task', brief);
  expect((await call(client, 'get_task', { taskId })).data).toMatchObject({
    description: '--version',
    reward: '300000',
    auctionFloorPrice: '100000',
  });

  await pay(client, 'reject_submission', {
    taskId: makeHash('to award'),
    worker: makeAddress('spammer'),
    reason: 'Spam',
  });
  await pay(client, 'award_submissions', { taskId: makeHash('to award'), winners });
  await pay(client, 'award_submissions', { taskId: makeHash('to accept'), winners });
  await pay(client, 'cancel_task', { taskId: makeHash('to cancel') });
  await pay(client, 'refund_expired_task', { taskId: makeHash('to refund') });
  const statuses = await Promise.all(['to award', 'to accept', 'to cancel', 'to refund'].map(statusOf));
  expect(statuses).toEqual(['completed', 'completed', 'cancelled', 'expired']);

  const { address } = (await call(client, 'whoami')).data.data;
  expect((await call(client, 'get_wallet_balance', { address })).data.balanceUsdc).toBe('27.195000');
});

it('has every task that its documentation names', async () => {
  const page = readFileSync(join(import.meta.dirname, '../../docs/sandbox.md'), 'utf8');
  const { runProgram } = createSandbox();
  const { asRequester } = JSON.parse((await runProgram(['inbox'], {})).stdout).data;
  expect(page.match(/0x[\da-f]{64}/g)?.sort()).toEqual(asRequester.map(({ id }) => id).sort());
});

it('has workers who answer a task of any mode, and requesters who pay for work', async () => {
  const client = await connectStdio(['serve', 'taskmarket', '--sandbox', '--unattended', '--role=hire,earn'], {
    env: { SPECGATE_STATE_DIR: scratchFolder() },
  });
  const read = async (tool: string, args = {}) => (await call(client, tool, args)).data;
  const auction = (auctionType: string, more = {}) => ({ mode: 'auction', auctionType, ...more });
  for (const terms of [
    ...['bounty', 'benchmark', 'claim', 'pitch'].map((mode) => ({ mode })),
    auction('english'),
    auction('reverse_english'),
    auction('dutch', { auctionFloorPriceUsdc: 0.1 }),
    auction('reverse_dutch', { auctionStartPriceUsdc: 0.1 }),
  ]) {
    const brief = { description: 'Count the bees', rewardUsdc: 0.5, durationHours: 4, source: 'user_authorized' };
    const { taskId } = await pay(client, 'create_task', { ...brief, ...terms });
    const { kind, entries } = await read('list_entries', { taskId });
    if (kind === 'pitches') await pay(client, 'select_worker', { taskId, pitchId: entries[1].id });
    if (kind === 'bids' && entries.length > 0) await pay(client, 'select_worker', { taskId });
    const [{ id: submissionId, workerAddress: worker }] = (await read('list_submissions', { taskId })).submissions;
    expect((await read('read_submission', { taskId, submissionId })).text).toContain('Here is the work');
    await pay(client, 'award_submissions', { taskId, winners: [{ worker, shareBps: 10_000, submissionId }] });
    expect((await read('get_task', { taskId })).status).toBe('completed');
  }

  const taskId = makeHash('pitch');
  await pay(client, 'pitch_task', { taskId, text: 'Mine' });
  expect((await read('get_inbox')).needsYou).toContainEqual(
    expect.objectContaining({ taskId, tool: 'preview_submit_work' }),
  );
  await pay(client, 'submit_work', { taskId, files: [{ name: 'plan.md', text: 'Done.' }] });
  expect((await read('get_inbox')).handedIn).toMatchObject([{ taskId, outcome: 'won', paidUsdc: '30' }]);
});
