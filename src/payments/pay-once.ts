/** The life of one payment: look for an earlier one, verify, reserve, pay, record. */
import { setTimeout as sleep } from 'node:timers/promises';
import { CallError, getMessage } from '../common/errors.js';
import type { JsonObject } from '../common/json.js';
import type { Store, Work } from '../store/store.js';
import type { Budget } from './budget.js';
import {
  earlierPayment,
  endAttempt,
  isRunning,
  LEASE_MS,
  type Offer,
  type Payment,
  renewLease,
  reread,
  reserve,
  settle,
} from './ledger.js';

export type Outcome =
  | { readonly status: 'paid'; readonly result: JsonObject }
  /** This attempt surely cost nothing. */
  | { readonly status: 'released'; readonly error: CallError }
  /** With `isUnderWay` the upstream may still be at work on it, so the attempt counts as running until its time is up. */
  | { readonly status: 'held'; readonly reason: string; readonly isUnderWay?: boolean };

/** What is particular to one kind of payment. */
export interface Payer<Order, Context> {
  readonly budget: Budget;
  /** `pay` ends within this time. */
  readonly attemptMs: number;
  /** The upstream would carry out a repeat. `pay` must then make sure, from its second attempt, that none has landed. */
  readonly isKeyless?: boolean;
  /** A last check before money is reserved. It throws to refuse. */
  verify?(offer: Offer<Order>, context: Context): Promise<void>;
  /** Sends the payment with its `id` as the idempotency key, which the upstream must charge once at most. */
  pay(payment: Payment<Order>, context: Context): Promise<Outcome>;
  /** Reads the upstream, and gives the result if that proves that the payment was made. */
  findResult?(payment: Payment<Order>, context: Context): Promise<JsonObject | undefined>;
}

interface PaymentContext {
  readonly store: Store;
  notice(text: string): void;
  progress(message: string): void;
  recordPayment(payment: { readonly ledgerId: string; readonly amountBaseUnits: string }): void;
}

const ALREADY_PAID =
  'This request was paid already, so nothing was paid now: this is the first result, which may since have been ' +
  'cancelled or undone: read it before you rely on it. "specgate spend" lets the operator allow a repeat.';
const PROGRESS_EVERY_MS = 5000;
const RENEW_EVERY_MS = LEASE_MS / 4;
const WATCH_EVERY_MS = 200;
const RECORD_EVERY_MS = 2000;
const RECORD_TRIES = 300;

export async function payOnce<Order, Context extends PaymentContext>(
  payer: Payer<Order, Context>,
  request: string,
  offer: Offer<Order>,
  context: Context,
): Promise<JsonObject> {
  const progress = setInterval(() => context.progress('Waiting for the payment to settle'), PROGRESS_EVERY_MS).unref();
  try {
    const earlier = await resolvedEarlier(payer, request, context);
    if (earlier?.result) return repeated(earlier.result, context);
    const payment = await begin(payer, request, offer, context).catch((error) => {
      // This attempt sent nothing, which says nothing of the first.
      throw earlier ? outcomeUnknown(earlier, error) : error;
    });
    return payment.result ? repeated(payment.result, context) : await attempt(payer, payment, context);
  } finally {
    clearInterval(progress);
  }
}

/** The held or lately paid payment for `request`, after asking the upstream about a held one. */
export async function resolvedEarlier<Order, Context extends PaymentContext>(
  payer: Payer<Order, Context>,
  request: string,
  context: Context,
): Promise<Payment<Order> | undefined> {
  const earlier = await context.store.transact((transaction) => earlierPayment<Order>(transaction, request));
  return earlier && resolved(payer, earlier, context);
}

/** A held payment becomes paid when the upstream shows it. No read can prove that it was not made. */
export async function resolved<Order, Context extends PaymentContext>(
  payer: Pick<Payer<Order, Context>, 'findResult'>,
  known: Payment<Order>,
  context: Context,
): Promise<Payment<Order>> {
  if (known.status !== 'held') return known;
  const { payment, isAlive } = await watchLease(context.store, known);
  if (payment.status !== 'held' || isAlive) return payment;
  const result = await payer.findResult?.(payment, context).catch(() => undefined);
  if (!result) return payment;
  return context.store.transact((transaction) => settle(transaction, payment, { status: 'paid', result }));
}

/** A lease outlasts a killed server by a few seconds. This waits to see whether it is renewed or runs out. */
async function watchLease<Order>(
  store: Store,
  known: Payment<Order>,
): Promise<{ payment: Payment<Order>; isAlive: boolean }> {
  for (;;) {
    const seen = await store.transact(async (transaction) => {
      const payment = await reread(transaction, known);
      return { payment, isAlive: isRunning(payment, transaction.now) };
    });
    if (!seen.isAlive || seen.payment.running?.renewedAt !== known.running?.renewedAt) return seen;
    await sleep(WATCH_EVERY_MS);
  }
}

/** Renews the attempt's lease until `work` ends. */
async function holdLease<Result>(store: Store, payment: Payment, work: Promise<Result>): Promise<Result> {
  let hasEnded = false;
  async function renew(): Promise<void> {
    if (hasEnded) return;
    // A lease that lapses lets another attempt begin, under the same key, so nothing is paid twice.
    await store.transact((transaction) => renewLease(transaction, payment)).catch(() => undefined);
    setTimeout(renew, RENEW_EVERY_MS).unref();
  }
  setTimeout(renew, RENEW_EVERY_MS).unref();
  return work.finally(() => {
    hasEnded = true;
  });
}

async function begin<Order, Context extends PaymentContext>(
  payer: Payer<Order, Context>,
  request: string,
  offer: Offer<Order>,
  context: Context,
): Promise<Payment<Order>> {
  await payer.verify?.(offer, context);
  const { budget, attemptMs, isKeyless } = payer;
  return context.store.transact((transaction) =>
    reserve(transaction, { request, budget, attemptMs, isKeyless }, offer),
  );
}

async function attempt<Order, Context extends PaymentContext>(
  payer: Payer<Order, Context>,
  payment: Payment<Order>,
  context: Context,
): Promise<JsonObject> {
  context.recordPayment({ ledgerId: payment.id, amountBaseUnits: payment.amount });
  context.progress('Sending the payment');
  const outcome = await holdLease(context.store, payment, payer.pay(payment, context)).catch(
    (error): Outcome => ({ status: 'held', reason: getMessage(error) }),
  );
  if (outcome.status === 'held' && outcome.isUnderWay && payer.isKeyless) throw outcomeUnknown(payment, outcome.reason);
  const settlement =
    outcome.status === 'paid' ? outcome : outcome.status === 'released' ? { status: outcome.status } : undefined;
  const record: Work<Payment> = (transaction) => endAttempt(transaction, payment, settlement);
  // When the ledger fails now, the money stays held, and the caller must still hear what happened to it.
  const recorded = await context.store.transact(record).catch((error) => {
    context.notice(`The outcome is not on record yet, so the money stays held. ${getMessage(error)}`);
    if (settlement) recordLater(context.store, record, RECORD_TRIES);
    return payment;
  });

  if (outcome.status === 'paid') return outcome.result;
  if (outcome.status === 'released' && recorded.status === 'released') throw outcome.error;
  throw outcomeUnknown(payment, outcome.status === 'held' ? outcome.reason : outcome.error);
}

/** A database that restarts, or a disk that is freed, then costs the operator no payment to settle by hand. */
function recordLater(store: Store, record: Work<Payment>, tries: number): void {
  if (tries === 0) return;
  setTimeout(() => store.transact(record).catch(() => recordLater(store, record, tries - 1)), RECORD_EVERY_MS).unref();
}

export function outcomeUnknown({ id }: Payment, cause: unknown): CallError {
  return new CallError(
    'OUTCOME_UNKNOWN',
    `Payment ${id} may have been made, so its money stays held. Do not reword the request. Preview it again ` +
      'unchanged: that finds the outcome, and never pays twice. The operator can settle it with "specgate spend".\n' +
      `Cause: ${getMessage(cause).replaceAll('Nothing was paid.', 'This attempt paid nothing.')}`,
  );
}

export function repeated(result: JsonObject, context: PaymentContext): JsonObject {
  context.notice(ALREADY_PAID);
  return result;
}
