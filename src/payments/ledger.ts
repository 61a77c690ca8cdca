/** Every payment, from before it is sent. A payment is `held` until it is known to be `paid` or `released`. */
import { randomUUID } from 'node:crypto';
import { CallError } from '../common/errors.js';
import { fingerprint } from '../common/fingerprint.js';
import type { JsonObject } from '../common/json.js';
import type { Table, Transaction } from '../store/state.js';
import { addHeld, addPaid, type Budget, DAY_MS, refuseOverCap } from './budget.js';
import type { Currency } from './money.js';

/** What a preview found out, and what a person approves. It is stored as JSON. */
export interface Offer<Order = unknown> {
  /** In base units. */
  readonly amount: string;
  /** Who gets how much, in plain words. The first line stands for it in lists. */
  readonly summary: readonly string[];
  /** More fields for the preview's result. */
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
  /** The attempt that has not reported back: its process, and the time by which it has surely ended. */
  readonly running?: { readonly pid: number; readonly until: number };
  readonly settledAt?: number;
  readonly result?: JsonObject;
}

type Settlement = { readonly status: 'paid'; readonly result: JsonObject } | { readonly status: 'released' };

const payments = <Order>(transaction: Transaction): Table<Payment<Order>> => transaction.table('payments');
/** Each of these holds payment ids. */
const byRequest = (transaction: Transaction): Table<string> => transaction.table('requests');
const byTime = (transaction: Transaction): Table<string> => transaction.table('history');
const unresolved = (transaction: Transaction): Table<string> => transaction.table('unresolved');

export function findPayment<Order>(transaction: Transaction, id: string | undefined): Payment<Order> | undefined {
  return id === undefined ? undefined : payments<Order>(transaction).get([id]);
}

/** The payment that stands in the way of paying for `request` anew: one that is held, or was paid in the last day. */
export function earlierPayment<Order>(transaction: Transaction, request: string): Payment<Order> | undefined {
  const payment = findPayment<Order>(transaction, byRequest(transaction).get([request]));
  if (payment?.status === 'held') return payment;
  return payment?.status === 'paid' && transaction.now - (payment.settledAt ?? 0) < DAY_MS ? payment : undefined;
}

/** Begins an attempt that ends within `attemptMs`, unless the request is paid already. A held one keeps its key. */
export function reserve<Order>(
  transaction: Transaction,
  { request, budget, attemptMs }: { readonly request: string; readonly budget: Budget; readonly attemptMs: number },
  offer: Offer<Order>,
): Payment<Order> {
  const { now } = transaction;
  const running = { pid: process.pid, until: now + attemptMs };
  const earlier = earlierPayment<Order>(transaction, request);
  if (earlier?.status === 'paid') return earlier;
  if (earlier) {
    const isSame = fingerprint([earlier.amount, earlier.order]) === fingerprint([offer.amount, offer.order]);
    if (isRunning(earlier, now) || !isSame) {
      const cause = `The same request is under way or unresolved, as payment ${earlier.id}. Nothing more was sent.`;
      throw new CallError('OUTCOME_UNKNOWN', `${cause} Wait a minute, then preview it again to learn its outcome.`);
    }
    refuseOverCap(transaction, budget, BigInt(offer.amount), { isHeld: true });
    return save(transaction, { ...earlier, attempts: earlier.attempts + 1, running });
  }

  refuseOverCap(transaction, budget, BigInt(offer.amount));
  const id = randomUUID();
  addHeld(transaction, budget.name, BigInt(offer.amount));
  byRequest(transaction).put([request], id);
  byTime(transaction).put([now, id], id);
  unresolved(transaction).put([now, id], id);
  const { name, currency } = budget;
  return save(transaction, {
    ...offer,
    id,
    request,
    budget: name,
    currency,
    status: 'held',
    createdAt: now,
    attempts: 1,
    running,
  });
}

/** Records how an attempt ended. Without a settlement its outcome is unknown, and the money stays held. */
export function endAttempt(transaction: Transaction, attempt: Payment, settlement: Settlement | undefined): Payment {
  const payment = findPayment(transaction, attempt.id) ?? attempt;
  // That a later attempt was not charged says nothing of the first.
  if (settlement?.status === 'paid' || (settlement && payment.attempts === 1)) {
    return settle(transaction, payment, settlement);
  }
  return payment.attempts === attempt.attempts ? save(transaction, { ...payment, running: undefined }) : payment;
}

/** Paid is final. Proof of payment counts even after a release, since the money is gone. */
export function settle<Order>(transaction: Transaction, known: Payment<Order>, settlement: Settlement): Payment<Order> {
  const payment = findPayment<Order>(transaction, known.id) ?? known;
  if (payment.status === 'paid' || payment.status === settlement.status) return payment;
  if (payment.status === 'held') addHeld(transaction, payment.budget, -BigInt(payment.amount));
  if (settlement.status === 'paid') addPaid(transaction, payment.budget, BigInt(payment.amount));
  unresolved(transaction).remove([payment.createdAt, payment.id]);
  return save(transaction, { ...payment, ...settlement, running: undefined, settledAt: transaction.now });
}

/** Lets the request of a paid payment be paid for once more. */
export function allowRepeat(transaction: Transaction, { id, request }: Payment): void {
  const earlier = earlierPayment(transaction, request);
  if (earlier?.id === id && earlier.status === 'paid') byRequest(transaction).remove([request]);
}

/** Oldest first. */
export function unresolvedPayments<Order>(transaction: Transaction): Payment<Order>[] {
  return unresolved(transaction)
    .values()
    .flatMap((id) => findPayment<Order>(transaction, id) ?? []);
}

/** Newest first. */
export function latestPayments<Order>(transaction: Transaction, limit: number): Payment<Order>[] {
  return byTime(transaction)
    .values({ reverse: true, limit })
    .flatMap((id) => findPayment<Order>(transaction, id) ?? []);
}

/** Whether a living process will still record this payment's outcome. */
export function isRunning({ running }: Payment, now: number): boolean {
  if (!running || running.until <= now) return false;
  try {
    return process.kill(running.pid, 0);
  } catch {
    return false;
  }
}

function save<Order>(transaction: Transaction, payment: Payment<Order>): Payment<Order> {
  payments(transaction).put([payment.id], payment);
  return payment;
}
