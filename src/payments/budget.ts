/** Caps, and the totals that they are held against. No step here reads more than a few entries. */
import { CallError } from '../common/errors.js';
import type { Table, Transaction } from '../store/state.js';
import { type Currency, formatMoney } from './money.js';

export interface Budget {
  /** Its name in the ledger, such as `shop orders`. Payments that share it share its caps. */
  readonly name: string;
  readonly currency: Currency;
  /** In base units. */
  readonly perPayment?: bigint;
  /** In base units, for any 24 hours. */
  readonly perDay: bigint;
  /** What another program's ledger says was spent: a total that only grows for as long as its `period` is the same. */
  spentElsewhere?(): { readonly period: string; readonly total: bigint } | undefined;
}

export interface Usage {
  /** Paid in the last 24 hours. */
  readonly spent: bigint;
  /** Reserved for payments whose outcome is not known, however old. */
  readonly held: bigint;
  readonly remaining: bigint;
}

/** All that a budget had paid by a time. The difference of two is what it paid in between. */
interface RunningTotal {
  readonly at: number;
  readonly total: string;
}

export const DAY_MS = 24 * 60 * 60_000;

const runningTotals = (transaction: Transaction): Table<RunningTotal> => transaction.table('paid');
const heldTotals = (transaction: Transaction): Table<string> => transaction.table('held');

export function readUsage(transaction: Transaction, budget: Budget): Usage {
  carryOver(transaction, budget);
  const before = totalBy(transaction, budget.name, transaction.now - DAY_MS);
  const spent = BigInt(totalBy(transaction, budget.name).total) - BigInt(before.total);
  const held = BigInt(heldTotals(transaction).get([budget.name]) ?? 0);
  const left = budget.perDay - spent - held;
  return { spent, held, remaining: left > 0n ? left : 0n };
}

/** With `isHeld`, the amount is among what is held already, and is not counted twice. */
export function refuseOverCap(transaction: Transaction, budget: Budget, amount: bigint, { isHeld = false } = {}): void {
  const money = (baseUnits: bigint): string => formatMoney(baseUnits, budget.currency);
  if (amount < 0n) throw new CallError('INVALID_ARGUMENTS', 'A payment cannot be negative. Nothing was paid.');
  if (budget.perPayment !== undefined && amount > budget.perPayment) {
    const cause = `${money(amount)} is over the cap of ${money(budget.perPayment)} for one payment.`;
    throw new CallError('TASK_CAP_EXCEEDED', `${cause} Nothing was paid. Only the operator can raise the cap.`);
  }
  const { spent, held, remaining } = readUsage(transaction, budget);
  if (isHeld ? spent + held <= budget.perDay : amount <= remaining) return;
  throw new CallError(
    'DAILY_CAP_EXCEEDED',
    `${money(amount)} is more than the ${money(remaining)} left for ${budget.name}: the cap is ${money(budget.perDay)} ` +
      `in any 24 hours, with ${money(spent)} spent and ${money(held)} held. Nothing was paid. Wait, or tell the user.`,
  );
}

export function addHeld(transaction: Transaction, budget: string, change: bigint): void {
  const table = heldTotals(transaction);
  table.put([budget], String(BigInt(table.get([budget]) ?? 0) + change));
}

export function addPaid(transaction: Transaction, budget: string, amount: bigint): void {
  const last = totalBy(transaction, budget);
  // Totals must stay in order even when the clock was set back.
  const at = Math.max(transaction.now, last.at);
  runningTotals(transaction).put([budget, at], { at, total: String(BigInt(last.total) + amount) });
}

function totalBy(transaction: Transaction, budget: string, time = Number.MAX_SAFE_INTEGER): RunningTotal {
  const [last] = runningTotals(transaction).values({ within: [budget], from: [time], reverse: true, limit: 1 });
  return last ?? { at: 0, total: '0' };
}

function carryOver(transaction: Transaction, budget: Budget): void {
  const elsewhere = budget.spentElsewhere?.();
  if (!elsewhere) return;
  const carried = transaction.table<string>('carried');
  const key = [budget.name, elsewhere.period];
  const more = elsewhere.total - BigInt(carried.get(key) ?? 0);
  if (more <= 0n) return;
  addPaid(transaction, budget.name, more);
  carried.put(key, String(elsewhere.total));
}
