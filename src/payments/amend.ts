/** What the operator may say of a payment: that it was made, that it was not, or that its request may be paid again. */
import { ConfigError } from '../common/errors.js';
import type { Store, Transaction } from '../store/store.js';
import { allowRepeat, findPayment, measureTimeLeft, type Payment, settle } from './ledger.js';

export const AMENDMENTS = ['paid', 'unpaid', 'repeat'] as const;
export type Amendment = (typeof AMENDMENTS)[number];

interface Change {
  /** The status that a payment must have. */
  readonly from: Payment['status'];
  apply(transaction: Transaction, payment: Payment): Promise<unknown>;
}

const CHANGES: Readonly<Record<Amendment, Change>> = {
  paid: {
    from: 'held',
    apply: (transaction, payment) =>
      settle(transaction, payment, { status: 'paid', result: { note: 'The operator recorded this as paid.' } }),
  },
  unpaid: {
    from: 'held',
    async apply(transaction, payment) {
      // A payment can outlive the server that began it.
      const seconds = Math.ceil(measureTimeLeft(payment, transaction.now) / 1000);
      if (seconds > 0) throw new ConfigError(`It may still be under way. Wait ${seconds} seconds, then check again.`);
      await settle(transaction, payment, { status: 'released' });
    },
  },
  repeat: { from: 'paid', apply: allowRepeat },
};

/** Throws a `ConfigError` when there is no such payment, or the amendment does not fit it. */
export function findAmendable(store: Store, id: string, amendment: Amendment): Promise<Payment> {
  return store.transact((transaction) => find(transaction, store, id, amendment));
}

export async function amendPayment(store: Store, id: string, amendment: Amendment): Promise<void> {
  await store.transact(async (transaction) =>
    CHANGES[amendment].apply(transaction, await find(transaction, store, id, amendment)),
  );
}

async function find(transaction: Transaction, { location }: Store, id: string, amendment: Amendment): Promise<Payment> {
  const { from } = CHANGES[amendment];
  const payment = await findPayment(transaction, id.toLowerCase());
  if (!payment) throw new ConfigError(`There is no payment ${id} in ${location}. "specgate spend" lists them.`);
  if (payment.status !== from)
    throw new ConfigError(`Payment ${id} is ${payment.status}, and this is for one that is ${from}.`);
  return payment;
}
