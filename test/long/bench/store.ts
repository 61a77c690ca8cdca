/** What reads and writes the store, beside many earlier entries: payments, and the console. */
import assert from 'node:assert';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { LOCAL_CALLER } from '../../../src/common/caller.js';
import { fingerprint } from '../../../src/common/fingerprint.js';
import { confirmedPair } from '../../../src/payments/confirmed-pair.js';
import { reserve, settle } from '../../../src/payments/ledger.js';
import { insertRows } from '../../../src/store/database.js';
import { openStore, type Store } from '../../../src/store/store.js';
import { createPlainHttp } from '../../real/support/plain-http.js';
import { startPostgres } from '../../real/support/postgres.js';
import { openHttp, specgate } from './contenders.js';
import type { Measure, Report } from './report.js';
import { figure, milliseconds, repeat, timed } from './sampling.js';

const SIZES = [2000, 20_000];
const CONSOLE_TOKEN = 'the-console-token-of-the-benchmark';
const budget = { name: 'orders', currency: { symbol: 'USD', decimals: 2 }, perDay: 10n ** 9n };
const offer = { amount: '1', summary: ['One order'], details: {}, order: {} };
const paid = { status: 'paid', result: { done: true } } as const;

/** Copies of one real payment, a millisecond apart and all within the last day. */
async function fillLedger(store: Store, size: number) {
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

async function fillActivity(store: Store, size: number) {
  await store.transact((transaction) => {
    const rows = Array.from({ length: size }, (_, at) => {
      const call = { tool: at % 100 === 0 ? 'deleteOrder' : 'createOrder', caller: 'local', outcome: 'success' };
      const event = { ...call, callId: randomUUID(), effect: 'write', method: 'POST', path: '/orders', durationMs: 1 };
      return { ...call, id: event.callId, time: transaction.now - at, event: JSON.stringify(event) };
    });
    return insertRows(transaction, 'activity', rows);
  });
}

const describeSize = (size: number) => `${size.toLocaleString('en')} entries`;

/** With an upstream that costs nothing. */
async function timePayments(report: Report, engine: string, store: Store, size: number) {
  const context = {
    store: await fillLedger(store, size),
    caller: LOCAL_CALLER,
    notice() {},
    progress() {},
    recordPayment() {},
  };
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
  await repeat(40, payment);
  report.time(`Preview a payment, on ${engine}`, describeSize(size), await timed(20, preview));
  report.time(`Reserve and record a payment, on ${engine}`, describeSize(size), await repeat(20, payment));
}

export const ledger: Measure = async ({ workshop, report }) => {
  for (const size of SIZES) {
    await timePayments(
      report,
      'SQLite',
      openStore({ stateDir: join(workshop.home, `ledger-${size}`), sandbox: true }),
      size,
    );
  }
};

export const postgres: Measure = async ({ workshop, report, rounds }) => {
  const { url } = await startPostgres(workshop.openWorkspace('postgres'), { fsync: 'on' });
  // Rehearsals have a schema of their own, so one database holds both ledgers.
  const connect = (sandbox: boolean) => openStore({ stateDir: workshop.home, sandbox, databaseUrl: url });
  for (const size of SIZES) await timePayments(report, 'PostgreSQL', connect(size === SIZES[0]), size);

  const replicas = [1, 2, 3].map(() => connect(true));
  let requests = 0;
  /** Each is then settled, off the clock. */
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
  await reserveMany();
  report.add(
    ['Replicas', 'Reservations a second'],
    [String(replicas.length), figure(await repeat(rounds, reserveMany))],
  );
};

export const consoleApi: Measure = async ({ workshop, report }) => {
  for (const size of SIZES) {
    const stateDir = join(workshop.home, `console-${size}`);
    await fillActivity(await fillLedger(openStore({ stateDir, sandbox: false }), size), size);
    const env = { SPECGATE_STATE_DIR: stateDir, SPECGATE_CONSOLE_TOKEN: CONSOLE_TOKEN };
    const { url, close } = await openHttp(workshop, { ...specgate('--spec', workshop.spec, '--allow-writes'), env });
    const connect = (headers: Record<string, string>) =>
      createPlainHttp({ baseUrl: `${url}/console/api`, headers: { origin: url, ...headers } });
    const { key } = await connect({}).post('/session', { proof: CONSOLE_TOKEN });
    const { get } = connect({ authorization: `Bearer ${key}` });
    const midnights = Array.from({ length: 30 }, (_, day) => Date.now() - (day + 1) * 86_400_000);
    const pages = {
      'the latest 100 calls': ['/activity?store=live&limit=100', 'createOrder'],
      "one tool's calls": ['/activity?store=live&limit=100&tool=delete*', 'deleteOrder'],
      'a month of spending': [`/spending?store=live&limit=100&midnights=${midnights}`, 'One order'],
    };
    for (const [name, [path, expected]] of Object.entries(pages)) {
      const load = async () => assert(JSON.stringify(await get(path)).includes(expected));
      await timed(5, load);
      report.time(`The console's API: ${name}`, describeSize(size), await timed(10, load));
    }
    await close();
  }
};
