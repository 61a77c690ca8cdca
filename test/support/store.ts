import { onTestFinished, vi } from 'vitest';
import type { Budget } from '../../src/payments/budget.js';
import { openStore, type Store } from '../../src/store/store.js';
import { scratchFolder } from './scratch.js';

export const HOUR = 3_600_000;
export const currency = { symbol: 'USDC', decimals: 6 };
export const budget: Budget = { name: 'orders', currency, perPayment: 60n, perDay: 100n };

/** test/real/store/on-postgres.test.ts puts another engine here, and runs the same tests again. */
export const engine = { open: () => openStore({ stateDir: scratchFolder(), sandbox: false }) };

export const freshStore = () => engine.open();

/** Any one value, for tests of the store itself. */
export const putNote = (store: Store, paymentId: string) =>
  store.transact(async ({ db }) => {
    await db.deleteFrom('requests').execute();
    await db.insertInto('requests').values({ request: 'note', paymentId }).execute();
  });

export const getNote = (store: Store) =>
  store.transact(async ({ db }) => (await db.selectFrom('requests').selectAll().executeTakeFirst())?.paymentId);

export const offerOf = (amount: number, order: unknown = 'an order') => ({
  amount: String(amount),
  summary: [`Pay ${amount}.`],
  details: {},
  order,
});

/** Stops the clock for this test, and gives the way to move it. */
export function stopClock() {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => {
    vi.useRealTimers();
  });
  return (ms: number) => vi.setSystemTime(Date.now() + ms);
}

/** The code with which a promise is refused, or `ok`. */
export const codeOf = (promise: Promise<unknown>) =>
  promise.then(
    () => 'ok',
    (error) => error.code ?? error,
  );
