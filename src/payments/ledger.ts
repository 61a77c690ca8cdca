/** Every payment, from before it is sent. A payment is `held` until it is known to be `paid` or `released`. */
import { randomUUID } from 'node:crypto';
import { CallError } from '../common/errors.js';
import { fingerprint } from '../common/fingerprint.js';
import type { JsonObject } from '../common/json.js';
import { parseColumn, StoreFault } from '../store/fault.js';
import type { Transaction } from '../store/store.js';
import type { PaymentRow } from '../store/tables.js';
import { addCharge, type Budget, isCounted, recordBudget, refuseOverCap } from './budget.js';
import type { Currency } from './money.js';

/** What a preview found out, and what a person approves. It is stored as JSON. */
export interface Offer<Order = unknown> {
  /** In base units. */
  readonly amount: string;
  /** Who gets how much, in plain words. The first line stands for it in lists. */
  readonly summary: readonly string[];
  /**
   * More fields for the preview's result. The history shows `title`, and counts `refundBaseUnits` as money back to the
   * budget that `refundBudget` names, or else to this payment's own.
   */
  readonly details: JsonObject;
  /** All that it takes to make the payment. */
  readonly order: Order;
}

export interface Payment<Order = unknown> extends Offer<Order> {
  /** Also the idempotency key of every attempt. */
  readonly id: string;
  /** The same for every payment that asks for the same thing. */
  readonly request: string;
  readonly budget: string;
  readonly currency: Currency;
  readonly status: 'held' | 'paid' | 'released';
  readonly createdAt: number;
  readonly attempts: number;
  /** The attempt that has not reported back: when it last renewed its lease, and when it has surely ended. */
  readonly running?: { readonly renewedAt: number; readonly until: number };
  readonly settledAt?: number;
  readonly result?: JsonObject;
}

type Settlement = { readonly status: 'paid'; readonly result: JsonObject } | { readonly status: 'released' };

type Terms<Order> = Pick<Payment<Order>, 'currency' | 'summary' | 'details' | 'order'>;

/** An attempt that has not renewed its lease for this long is taken to have lost its process. */
export const LEASE_MS = 4000;

export async function findPayment<Order>({ db }: Transaction, id: string): Promise<Payment<Order> | undefined> {
  const row = await db.selectFrom('payments').selectAll().where('id', '=', id).executeTakeFirst();
  return row && fromRow(row);
}

/** The payment that stands in the way of paying for `request` anew: one that is held, or was paid in the last day. */
export async function earlierPayment<Order>(
  transaction: Transaction,
  request: string,
): Promise<Payment<Order> | undefined> {
  const row = await transaction.db
    .selectFrom('requests')
    .innerJoin('payments', 'payments.id', 'requests.paymentId')
    .selectAll('payments')
    .where('requests.request', '=', request)
    .executeTakeFirst();
  if (!row || row.status === 'released') return undefined;
  const stands = row.status === 'held' || (await isCounted(transaction, row.budget, row.settledAt ?? 0));
  return stands ? fromRow(row) : undefined;
}

interface Attempt {
  readonly request: string;
  readonly budget: Budget;
  readonly attemptMs: number;
  /** No key protects it, so it may begin only once the last attempt has surely ended. */
  readonly isKeyless?: boolean;
}

/** Begins an attempt that ends within `attemptMs`, unless the request is paid already. A held one keeps its key. */
export async function reserve<Order>(
  transaction: Transaction,
  { request, budget, attemptMs, isKeyless }: Attempt,
  offer: Offer<Order>,
): Promise<Payment<Order>> {
  const { db, now } = transaction;
  const running = { renewedAt: now, until: now + Math.ceil(attemptMs) };
  const earlier = await earlierPayment<Order>(transaction, request);
  if (earlier?.status === 'paid') return earlier;
  if (earlier) {
    const isSame = fingerprint([earlier.amount, earlier.order]) === fingerprint([offer.amount, offer.order]);
    const waitMs = isKeyless ? measureTimeLeft(earlier, now) : 0;
    if (isRunning(earlier, now) || waitMs > 0 || !isSame) {
      const cause = `The same request is under way or unresolved, as payment ${earlier.id}. Nothing more was sent.`;
      const wait = waitMs > 0 ? `${Math.ceil(waitMs / 1000)} seconds` : 'a minute';
      throw new CallError('OUTCOME_UNKNOWN', `${cause} Wait ${wait}, then preview it again to learn its outcome.`);
    }
    await refuseOverCap(transaction, budget, BigInt(offer.amount), { isHeld: true });
    return update(transaction, { ...earlier, attempts: earlier.attempts + 1, running });
  }

  await refuseOverCap(transaction, budget, BigInt(offer.amount));
  await recordBudget(transaction, budget);
  const { name, currency } = budget;
  const id = randomUUID();
  const payment: Payment<Order> = {
    ...offer,
    id,
    request,
    budget: name,
    currency,
    status: 'held',
    createdAt: now,
    attempts: 1,
    running,
  };
  await db.insertInto('payments').values(toRow(payment)).execute();
  await db
    .insertInto('requests')
    .values({ request, paymentId: id })
    .onConflict((conflict) => conflict.column('request').doUpdateSet({ paymentId: id }))
    .execute();
  return payment;
}

/** Says that the attempt still runs. It does nothing once the attempt has ended, or another has taken over. */
export async function renewLease({ db, now }: Transaction, { id, attempts }: Payment): Promise<void> {
  await db
    .updateTable('payments')
    .set({ renewedAt: now })
    .where('id', '=', id)
    .where('attempts', '=', attempts)
    .where('runsUntil', '>', now)
    .execute();
}

/** Records how an attempt ended. Without a settlement its outcome is unknown, and the money stays held. */
export async function endAttempt(
  transaction: Transaction,
  attempt: Payment,
  settlement: Settlement | undefined,
): Promise<Payment> {
  const payment = await reread(transaction, attempt);
  // That a later attempt was not charged says nothing of the first.
  if (settlement?.status === 'paid' || (settlement && payment.attempts === 1)) {
    return applySettlement(transaction, payment, settlement);
  }
  return payment.attempts === attempt.attempts ? update(transaction, { ...payment, running: undefined }) : payment;
}

export async function settle<Order>(
  transaction: Transaction,
  known: Payment<Order>,
  settlement: Settlement,
): Promise<Payment<Order>> {
  return applySettlement(transaction, await reread(transaction, known), settlement);
}

/** Lets the request of a paid payment be paid for once more. */
export async function allowRepeat(transaction: Transaction, { id, request }: Payment): Promise<void> {
  const earlier = await earlierPayment(transaction, request);
  if (earlier?.id !== id || earlier.status !== 'paid') return;
  await transaction.db.deleteFrom('requests').where('request', '=', request).execute();
}

/** Oldest first. */
export async function unresolvedPayments<Order>({ db }: Transaction): Promise<Payment<Order>[]> {
  const rows = await db
    .selectFrom('payments')
    .selectAll()
    .where('status', '=', 'held')
    .orderBy('createdAt')
    .orderBy('id')
    .execute();
  return rows.map(fromRow<Order>);
}

/** Newest first. */
export async function latestPayments<Order>({ db }: Transaction, limit: number): Promise<Payment<Order>[]> {
  const rows = await db
    .selectFrom('payments')
    .selectAll()
    .orderBy('createdAt', 'desc')
    .orderBy('id', 'desc')
    .limit(limit)
    .execute();
  return rows.map(fromRow<Order>);
}

/** Those begun at `time` or later, newest first. */
export async function paymentsSince<Order>({ db }: Transaction, time: number): Promise<Payment<Order>[]> {
  const rows = await db
    .selectFrom('payments')
    .selectAll()
    .where('createdAt', '>=', time)
    .orderBy('createdAt', 'desc')
    .orderBy('id', 'desc')
    .execute();
  return rows.map(fromRow<Order>);
}

/** Whether some process, on any machine, holds the lease and will still record this payment's outcome. */
export function isRunning(payment: Payment, now: number): boolean {
  return measureTimeLeft(payment, now) > 0 && now - (payment.running?.renewedAt ?? 0) < LEASE_MS;
}

/** How long an attempt may still take, even one whose server has died. A fast clock's dates are not waited for. */
export function measureTimeLeft({ running }: Payment, now: number): number {
  return running && running.renewedAt - now < LEASE_MS ? Math.max(running.until - now, 0) : 0;
}

export async function reread<Order>(transaction: Transaction, { id }: Payment<Order>): Promise<Payment<Order>> {
  const payment = await findPayment<Order>(transaction, id);
  if (!payment) throw new StoreFault(`it has lost payment ${id}`);
  return payment;
}

/** Paid is final. Proof of payment counts even after a release, since the money is gone. */
async function applySettlement<Order>(
  transaction: Transaction,
  payment: Payment<Order>,
  settlement: Settlement,
): Promise<Payment<Order>> {
  if (payment.status === 'paid' || payment.status === settlement.status) return payment;
  if (settlement.status === 'paid') await addCharge(transaction, payment.budget, BigInt(payment.amount));
  return update(transaction, { ...payment, ...settlement, running: undefined, settledAt: transaction.now });
}

async function update<Order>({ db }: Transaction, payment: Payment<Order>): Promise<Payment<Order>> {
  await db.updateTable('payments').set(toProgress(payment)).where('id', '=', payment.id).execute();
  return payment;
}

/** The columns that change in a payment's life. */
function toProgress({
  status,
  attempts,
  running,
  settledAt,
  result,
}: Payment): Omit<PaymentRow, 'id' | 'request' | 'budget' | 'amount' | 'createdAt' | 'terms'> {
  return {
    status,
    attempts,
    renewedAt: running?.renewedAt ?? null,
    runsUntil: running?.until ?? null,
    settledAt: settledAt ?? null,
    result: result === undefined ? null : JSON.stringify(result),
  };
}

function toRow(payment: Payment): PaymentRow {
  const { id, request, budget, amount, createdAt, currency, summary, details, order } = payment;
  const terms = JSON.stringify({ currency, summary, details, order } satisfies Terms<unknown>);
  return { id, request, budget, amount: String(amount), createdAt, terms, ...toProgress(payment) };
}

function fromRow<Order>({ renewedAt, runsUntil, settledAt, terms, result, ...columns }: PaymentRow): Payment<Order> {
  return {
    ...parseColumn<Terms<Order>>(terms),
    ...columns,
    ...(renewedAt !== null && runsUntil !== null && { running: { renewedAt, until: runsUntil } }),
    ...(settledAt !== null && { settledAt }),
    ...(result !== null && { result: parseColumn<JsonObject>(result) }),
  };
}
