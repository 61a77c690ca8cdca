import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createSandbox } from '../../src/sandbox/index.js';
import { makeAddress, makeHash } from '../../src/sandbox/made-up.js';
import { call, connectStdio } from '../support/executable.js';

it('rehearses every payment with no CLI and no wallet', async () => {
  const client = await connectStdio(['serve', 'taskmarket', '--sandbox', '--unattended'], { env: { PATH: '' } });
  async function pay(tool: string, args: Record<string, unknown>) {
    const preview = await call(client, `preview_${tool}`, args);
    const { confirmationToken } = preview.data ?? expect.fail(preview.text);
    const paid = await call(client, tool, { ...args, confirmationToken });
    return (paid.data ?? expect.fail(paid.text)).data;
  }
  const statusOf = async (name: string) => (await call(client, 'get_task', { taskId: makeHash(name) })).data.status;
  const winners = [{ worker: makeAddress('first worker').toLowerCase(), shareBps: 10_000 }];

  const auction = { mode: 'auction', auctionType: 'dutch', auctionFloorPriceUsdc: 0.1, bidDeadlineHours: 2 };
  const brief = { description: '--version', rewardUsdc: 0.3, durationHours: 4, source: 'user_authorized', ...auction };
  const { taskId } = await pay('create_task', brief);
  expect((await call(client, 'get_task', { taskId })).data).toMatchObject({
    description: '--version',
    reward: '300000',
    auctionFloorPrice: '100000',
  });

  await pay('reject_submission', { taskId: makeHash('to award'), worker: makeAddress('spammer'), reason: 'Spam' });
  await pay('award_submissions', { taskId: makeHash('to award'), winners });
  await pay('award_submissions', { taskId: makeHash('to accept'), winners });
  await pay('cancel_task', { taskId: makeHash('to cancel') });
  await pay('refund_expired_task', { taskId: makeHash('to refund') });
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
