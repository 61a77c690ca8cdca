import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Budget, readUsage } from '../../src/payments/budget.js';
import {
  allowRepeat,
  earlierPayment,
  endAttempt,
  isRunning,
  LEASE_MS,
  latestPayments,
  type Payment,
  renewLease,
  reread,
  reserve,
  settle,
  unresolvedPayments,
} from '../../src/payments/ledger.js';
import type { Transaction } from '../../src/store/store.js';
import { budget, codeOf, freshStore, HOUR, offerOf, stopClock } from '../support/store.js';

const DAY = 24 * HOUR;
const PAID = { status: 'paid', result: { done: true } } as const;
const RELEASED = { status: 'released' } as const;

function ledger(caps: Budget = budget) {
  const { transact } = freshStore();
  return {
    transact,
    begin: (request: string, amount: number, order?: unknown) =>
      transact((transaction) =>
        reserve(transaction, { request, budget: caps, attemptMs: HOUR }, offerOf(amount, order)),
      ),
    end: (payment: Payment, settlement?: typeof PAID | typeof RELEASED) =>
      transact((transaction) => endAttempt(transaction, payment, settlement)),
    usage: () => transact((transaction) => readUsage(transaction, caps)),
  };
}

test('the caps are exact, count what is held, and refuse a negative amount', async () => {
  const { begin, usage } = ledger();
  const codes = [];
  for (const amount of [61, -1, 60, 41, 40, 1]) codes.push(await codeOf(begin(String(amount), amount)));
  expect(codes).toEqual([
    'PAYMENT_CAP_EXCEEDED',
    'INVALID_ARGUMENTS',
    'ok',
    'DAILY_CAP_EXCEEDED',
    'ok',
    'DAILY_CAP_EXCEEDED',
  ]);
  expect(await usage()).toEqual({ spent: 0n, held: 100n, remaining: 0n });
});

test('paid money counts for 24 hours, and held money for ever', async () => {
  const wait = stopClock();
  const { begin, end, usage } = ledger();
  await end(await begin('a', 30), PAID);
  await end(await begin('b', 20));
  wait(DAY - 1);
  expect([await usage(), (await begin('a', 30)).status]).toEqual([{ spent: 30n, held: 20n, remaining: 50n }, 'paid']);
  wait(1);
  expect([await usage(), (await begin('a', 30)).status]).toEqual([{ spent: 0n, held: 20n, remaining: 80n }, 'held']);
});

test('setting the clock back frees nothing', async () => {
  const wait = stopClock();
  const { begin, end, usage } = ledger();
  await end(await begin('a', 30), PAID);
  wait(-3 * DAY);
  await end(await begin('b', 20), PAID);
  expect((await usage()).spent).toBe(50n);
});

test('after a fast clock is corrected, each payment counts for its own day', async () => {
  const wait = stopClock();
  const { begin, end, usage, transact } = ledger();
  const standing = async () => [
    (await usage()).spent,
    (await transact((transaction) => earlierPayment(transaction, 'a')))?.status,
  ];
  wait(365 * DAY);
  await end(await begin('a', 1), PAID);
  wait(-365 * DAY);
  await end(await begin('b', 40), PAID);
  const seen = [];
  for (const days of [0, 1, 199, 165, 1]) {
    wait(days * DAY);
    seen.push(await standing());
  }
  expect(seen).toEqual([
    [41n, 'paid'],
    [0n, undefined],
    [0n, undefined],
    [1n, 'paid'],
    [0n, undefined],
  ]);
});

test.each([-3 * DAY, 3 * DAY])('a clock that was wrong by %i ms for a moment frees nothing', async (ms) => {
  const wait = stopClock();
  const { begin, end, usage } = ledger();
  await end(await begin('a', 30), PAID);
  wait(ms);
  await usage();
  wait(-ms);
  expect((await usage()).spent).toBe(30n);
});

test('amounts past 64 bits stay exact', async () => {
  const perDay = 10n ** 30n;
  const { transact, usage } = ledger({ ...budget, perDay });
  await transact(async (transaction) => {
    const begin = (request: string) =>
      reserve(
        transaction,
        { request, budget: { ...budget, perPayment: perDay, perDay }, attemptMs: 1 },
        { ...offerOf(0), amount: String(2n ** 70n + 1n) },
      );
    await begin('a');
    await endAttempt(transaction, await begin('b'), PAID);
  });
  expect(await usage()).toMatchObject({ spent: 2n ** 70n + 1n, held: 2n ** 70n + 1n });
});

test('a held request goes again under its key, but not while it runs, nor with another order', async () => {
  const { begin, end, usage } = ledger();
  const first = await begin('a', 60);
  expect(await codeOf(begin('a', 60))).toBe('OUTCOME_UNKNOWN');
  await end(first);
  expect([await codeOf(begin('a', 60, 'another order')), await codeOf(begin('a', 59))]).toEqual([
    'OUTCOME_UNKNOWN',
    'OUTCOME_UNKNOWN',
  ]);
  const second = await begin('a', 60);
  expect([second.id, (await end(second, RELEASED)).status, (await usage()).held]).toEqual([first.id, 'held', 60n]);
});

test('a paid request is left as it is, whatever the new order says', async () => {
  const { begin, end } = ledger();
  const paid = await end(await begin('a', 60), PAID);
  expect(await begin('a', 60, 'another order')).toEqual(paid);
});

test('an attempt that outlived its time cannot release, or end, the one after it', async () => {
  const wait = stopClock();
  const { begin, end } = ledger();
  const slow = await begin('a', 10);
  wait(HOUR);
  await begin('a', 10);
  expect([(await end(slow, RELEASED)).status, await codeOf(begin('a', 10))]).toEqual(['held', 'OUTCOME_UNKNOWN']);
});

test('an attempt runs for as long as it renews its lease, and no longer than its time', async () => {
  const wait = stopClock();
  const { begin, transact } = ledger();
  const payment = await begin('a', 10);
  const runsAfter = (ms: number, { renews = false } = {}) => {
    wait(ms);
    return transact(async (transaction) => {
      if (renews) await renewLease(transaction, payment);
      return isRunning(await reread(transaction, payment), transaction.now);
    });
  };
  expect([await runsAfter(LEASE_MS - 1), await runsAfter(1), await runsAfter(0, { renews: true })]).toEqual([
    true,
    false,
    true,
  ]);
  expect([await runsAfter(-DAY), await runsAfter(DAY + HOUR, { renews: true })]).toEqual([false, false]);
});

test("another program's total is carried over once, and again as it grows", async () => {
  let total = 30n;
  const { usage } = ledger({ ...budget, spentElsewhere: () => ({ period: 'today', total }) });
  const spent = [];
  for (total of [30n, 30n, 45n, 10n, 145n]) spent.push((await usage()).spent);
  expect([spent, (await usage()).remaining]).toEqual([[30n, 30n, 45n, 45n, 145n], 0n]);
});

test('a reservation reads as few entries in a long ledger as in a short one', async () => {
  const wait = stopClock();
  const { transact } = freshStore();
  const wide = { ...budget, perDay: 10n ** 9n };
  const pay = async (transaction: Transaction, request: string) =>
    endAttempt(transaction, await reserve(transaction, { request, budget: wide, attemptMs: 1 }, offerOf(1)), PAID);
  const entriesRead = (request: string) =>
    transact(async ({ now, db }) => {
      let count = 0;
      const counting = db.withPlugin({
        transformQuery: ({ node }) => node,
        async transformResult({ result }) {
          count += result.rows.length;
          return result;
        },
      });
      await pay({ now, db: counting }, request);
      return count;
    });
  await transact((transaction) => pay(transaction, 'first'));
  wait(1);
  const few = await entriesRead('second');
  await transact(async ({ now, db }) => {
    for (let count = 0; count < 300; count++) await pay({ now: now + count, db }, String(count));
  });
  wait(1000);
  expect(await entriesRead('last')).toBe(few);
});

test('the ledger agrees with a plain list of payments, whatever happens in whatever order', async () => {
  const pick = fc.nat(20);
  const step = fc.oneof(
    { weight: 3, arbitrary: fc.record({ do: fc.constant('reserve'), amount: fc.constantFrom(1, 25, 40, 60, 61) }) },
    { weight: 4, arbitrary: fc.record({ do: fc.constantFrom('paid', 'released', 'repeat'), pick }) },
    { weight: 2, arbitrary: fc.record({ do: fc.constant('wait'), ms: fc.constantFrom(1, 12 * HOUR, DAY - 1, DAY) }) },
  );
  const store = freshStore();
  const agrees = (steps: fc.InferValue<typeof step>[]) =>
    store.transact(async ({ now, db }) => {
      for (const table of ['payments', 'requests', 'charges'] as const) await db.deleteFrom(table).execute();
      const transaction = { now, db };
      const model: { payment: Payment; amount: number; status: string; at: number; repeatable?: boolean }[] = [];
      const counts = (entry: (typeof model)[number]) =>
        entry.status === 'held' || (entry.status === 'paid' && transaction.now - entry.at < DAY);
      const sum = (status: string) =>
        model
          .filter((entry) => entry.status === status && counts(entry))
          .reduce((total, { amount }) => total + amount, 0);

      for (const next of steps) {
        if ('ms' in next) transaction.now += next.ms;
        else if ('amount' in next) {
          const { amount } = next;
          const last = model.findLast((entry) => entry.amount === amount);
          const earlier = last && counts(last) && !last.repeatable ? last : undefined;
          const attempt = () =>
            reserve(transaction, { request: String(amount), budget, attemptMs: 0 }, offerOf(amount));
          expect((await earlierPayment(transaction, String(amount)))?.id).toBe(earlier?.payment.id);
          if (earlier?.status === 'held' && sum('paid') + sum('held') > 100)
            await expect(attempt()).rejects.toThrow(/cap/);
          else if (earlier) expect(await attempt()).toMatchObject({ id: earlier.payment.id, status: earlier.status });
          else if (amount > 60 || sum('paid') + sum('held') + amount > 100)
            await expect(attempt()).rejects.toThrow(/cap/);
          else model.push({ payment: await attempt(), amount, status: 'held', at: 0 });
        } else {
          const entry = model[next.pick % model.length];
          if (entry && next.do === 'repeat') {
            await allowRepeat(transaction, entry.payment);
            entry.repeatable ||= entry.status === 'paid';
          } else if (entry) {
            await settle(transaction, entry.payment, next.do === 'paid' ? PAID : RELEASED);
            if (entry.status !== 'paid') Object.assign(entry, { status: next.do, at: transaction.now });
          }
        }
        expect(await readUsage(transaction, budget)).toMatchObject({
          spent: BigInt(sum('paid')),
          held: BigInt(sum('held')),
        });
      }
      const ids = (payments: Payment[]) => payments.map(({ id }) => id).sort();
      expect(ids(await latestPayments(transaction, 100))).toEqual(ids(model.map(({ payment }) => payment)));
      expect(ids(await unresolvedPayments(transaction))).toEqual(
        ids(model.filter(({ status }) => status === 'held').map(({ payment }) => payment)),
      );
    });
  await fc.assert(fc.asyncProperty(fc.array(step, { maxLength: 40, size: 'max' }), agrees), { numRuns: 100 });
});
