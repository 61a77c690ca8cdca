/** A preview and a payment beside many earlier ones, with an upstream that costs nothing. */
import assert from 'node:assert';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { fingerprint } from '../../../src/common/fingerprint.js';
import { confirmedPair } from '../../../src/payments/confirmed-pair.js';
import { reserve, settle } from '../../../src/payments/ledger.js';
import { insertRows } from '../../../src/store/database.js';
import { openStore } from '../../../src/store/store.js';
import { startPostgres } from '../../real/support/postgres.js';
import { createWorkspace } from '../../real/support/workspace.js';
import { milliseconds, type Row, repeat, row, timed } from './sampling.js';

const budget = { name: 'orders', currency: { symbol: 'USD', decimals: 2 }, perDay: 10n ** 9n };
const offer = { amount: '1', summary: ['One order'], details: {}, order: {} };
const paid = { status: 'paid', result: { done: true } } as const;

/** Copies of one real payment, a millisecond apart and all within the last day. */
async function fillLedger(stateDir: string, size: number) {
  const store = openStore({ stateDir, sandbox: true });
  await store.transact(async (transaction) => {
    const then = { ...transaction, now: transaction.now - size };
    await settle(then, await reserve(then, { request: 'first', budget, attemptMs: 1 }, offer), paid);
    const first = await then.db.selectFrom('payments').selectAll().executeTakeFirstOrThrow();
    const payments = Array.from({ length: size - 1 }, (_, index) => {
      const at = then.now + index + 1;
      return { ...first, id: randomUUID(), request: fingerprint(index), createdAt: at, settledAt: at };
    });
    const charges = payments.map(({ settledAt: at }, index) => ({
      budget: budget.name,
      at,
      amount: '1',
      total: String(index + 2),
      noticedAt: null,
    }));
    await insertRows(then, 'payments', payments);
    await insertRows(
      then,
      'requests',
      payments.map(({ request, id }) => ({ request, paymentId: id })),
    );
    await insertRows(then, 'charges', charges);
  });
  return store;
}

export async function ledgerRows(stateDir: string, rounds: number) {
  const context = { store: undefined, notice() {}, progress() {}, recordPayment() {} };
  const { preview_buy, buy } = confirmedPair({
    name: 'buy',
    description: 'Buy.',
    arguments: {},
    target: 'bench',
    tokenLifeMs: 60_000,
    attemptMs: 60_000,
    budget,
    offer: async () => offer,
    pay: async () => paid,
  });
  let orders = 0;
  const preview = () => preview_buy.run({ order: ++orders }, context);
  async function payment() {
    const { confirmationToken } = await preview();
    return milliseconds(async () => assert((await buy.run({ order: orders, confirmationToken }, context)).done));
  }

  const rows: Row[] = [];
  for (const size of [1000, 100_000]) {
    context.store = await fillLedger(join(stateDir, String(size)), size);
    await repeat(200, payment);
    const label = `${size.toLocaleString('en')} ledger entries`;
    rows.push(row('Preview a payment', label, await timed(rounds * 4, preview)));
    rows.push(row('Reserve and record a payment', label, await repeat(rounds * 4, payment)));
  }
  return rows.sort(([one], [other]) => one.localeCompare(other));
}

/** Reservations a second through three connections, as three replicas have. Each is then settled, off the clock. */
export async function postgresRows(rounds: number) {
  const workspace = createWorkspace('postgres');
  try {
    const { url } = await startPostgres(workspace, { fsync: 'on' });
    const replicas = [1, 2, 3].map(() => openStore({ stateDir: '', sandbox: true, databaseUrl: url }));
    let requests = 0;
    async function reserveMany() {
      const begun = Array.from({ length: 99 }, (_, at) => ({ store: replicas[at % 3], request: String(requests++) }));
      const started = performance.now();
      const held = await Promise.all(
        begun.map(({ store, request }) =>
          store.transact((transaction) => reserve(transaction, { request, budget, attemptMs: 60_000 }, offer)),
        ),
      );
      const rate = held.length / ((performance.now() - started) / 1000);
      await replicas[0].transact(async (transaction) => {
        for (const payment of held) assert.equal((await settle(transaction, payment, paid)).status, 'paid');
      });
      return rate;
    }
    await repeat(3, reserveMany);
    return [row('Reservations a second on PostgreSQL', '3 replicas', await repeat(rounds * 2, reserveMany))];
  } finally {
    await workspace.close();
  }
}
