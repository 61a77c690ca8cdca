import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { fingerprint } from '../../../src/common/fingerprint.js';
import { readUsage } from '../../../src/payments/budget.js';
import { earlierPayment, latestPayments } from '../../../src/payments/ledger.js';
import { redeemToken } from '../../../src/payments/tokens.js';
import { Format1Rows } from '../../../src/store/format-1/rows.js';
import { openStore } from '../../../src/store/store.js';
import { runCli } from '../../support/executable.js';
import { currency, stopClock } from '../../support/store.js';
import { unpackFixture } from './fixture.js';

test("the release's ledger moves whole, and a copy of it is kept", async () => {
  const { env, facts, bytes, folder, stateDir } = unpackFixture();
  expect(JSON.parse((await runCli(['spend', '--json'], { env })).stdout).payments).toMatchObject(facts.payments);
  expect(readFileSync(join(folder, 'state.mdb.backup')).equals(bytes)).toBe(true);

  stopClock();
  vi.setSystemTime(facts.writtenAt);
  const store = openStore({ stateDir, sandbox: false });
  await store.transact(async (transaction) => {
    // 0.25 of what is spent was carried over from taskmarket-mcp, and is not carried again.
    const spentElsewhere = () => ({ period: new Date().toISOString().slice(0, 10), total: 250_000n });
    const rewards = { name: 'TaskMarket rewards', currency, perDay: 5_000_000n, spentElsewhere };
    expect(await readUsage(transaction, rewards)).toEqual({
      spent: 1_250_000n,
      held: 2_500_000n,
      remaining: 1_250_000n,
    });
    const guards = [];
    for (const { request } of await latestPayments(transaction, 9))
      guards.push((await earlierPayment(transaction, request))?.status);
    expect(guards).toEqual(['held', 'held', undefined, 'paid']);
    expect(await transaction.db.selectFrom('approvals').select(['id', 'status']).orderBy('status').execute()).toEqual([
      { id: facts.approvedId, status: 'granted' },
      { id: facts.waitingId, status: 'waiting' },
    ]);
  });
  const { confirmationToken, ...args } = facts.unused;
  const previewed = await redeemToken(store, confirmationToken, { action: 'create_task', target: facts.target, args });
  expect(previewed).toMatchObject({ offer: { amount: '200000' } });
});

test('a fingerprint is what the release made of the same value', () => {
  expect(fingerprint({ b: [2n ** 64n, undefined, 'é'], a: { 10: 1, 9: null, z: undefined } })).toBe(
    '6440d0099f69169b26b41bbd5c17e97bf5f56e68f98a5dbda6d068058a67a9cd',
  );
});

test.each<[string, (file: string, size: number) => void]>([
  ['is junk', (file, size) => writeFileSync(file, Buffer.alloc(size, 0xa5))],
  ['was emptied', (file) => truncateSync(file, 0)],
])('an old file that %s is refused, and migrates once it is restored', async (_, damage) => {
  const { env, facts, bytes, folder } = unpackFixture();
  damage(join(folder, 'state.mdb'), bytes.length);
  expect((await runCli(['spend'], { env })).stderr).toMatch(/cannot be used: state\.mdb/);
  writeFileSync(join(folder, 'state.mdb'), bytes);
  expect(JSON.parse((await runCli(['spend'], { env })).stdout).payments).toMatchObject(facts.payments);
});

function paidAt(id: string, amount: string, settledAt: number) {
  const payment = {
    id,
    request: id,
    budget: 'b',
    status: 'paid',
    amount,
    createdAt: settledAt,
    attempts: 1,
    settledAt,
  };
  return [
    { key: ['payments', id], value: payment },
    { key: ['history', settledAt, id], value: id },
  ];
}

test('a payment that format 1 had moved to the date of a fast clock gets its own date back', () => {
  const rows = new Format1Rows(0);
  const merged = { key: ['paid', 'b', 900], value: { at: 900, total: '401' } };
  for (const entry of [...paidAt('fast', '1', 900), ...paidAt('right', '400', 10), merged]) rows.add(entry);
  expect(rows.listCharges()).toMatchObject([
    { at: 10, amount: '400', total: '400' },
    { at: 900, amount: '1', total: '401' },
  ]);
});

test.each([
  { key: ['held', 'b'], value: '5' },
  { key: ['history', 2, 'lost'], value: 'lost' },
])('the entry $key shows that a payment is missing', (entry) => {
  const rows = new Format1Rows(0);
  for (const known of paidAt('kept', '1', 1)) rows.add(known);
  rows.refuseInconsistent();
  rows.add(entry);
  expect(() => rows.refuseInconsistent()).toThrow('totals disagree');
});
