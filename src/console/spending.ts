/** The Spending page: each budget against its caps, and the payments. */
import { type Budget, listBudgets, readTotal, readUsage } from '../payments/budget.js';
import { isRunning, latestPayments, type Payment, unresolvedPayments } from '../payments/ledger.js';
import { toDecimal } from '../payments/money.js';
import { oneLine } from '../privacy/invisible.js';
import type { Transaction } from '../store/store.js';
import type { BudgetView, PaymentView, SpendingView } from './views.js';

/** `midnights` bound the chart's days. They come from the page, which knows the person's time zone. */
export async function readSpending(
  transaction: Transaction,
  midnights: readonly number[],
  limit: number,
): Promise<SpendingView> {
  const budgets: BudgetView[] = [];
  for (const budget of await listBudgets(transaction)) budgets.push(await readBudget(transaction, budget, midnights));
  const latest = await latestPayments(transaction, limit + 1);
  // A held payment is listed however old it is.
  const all = [...latest.slice(0, limit), ...(await unresolvedPayments(transaction)).reverse()];
  const payments = [...new Map(all.map((payment) => [payment.id, payment])).values()];
  return {
    budgets,
    payments: payments.map((payment) => toPaymentView(payment, transaction.now)),
    hasMore: latest.length > limit,
  };
}

async function readBudget(transaction: Transaction, budget: Budget, midnights: readonly number[]): Promise<BudgetView> {
  const { name, currency, perDay, perPayment } = budget;
  const format = (baseUnits: bigint): string => toDecimal(baseUnits, currency);
  const { spent, held, remaining } = await readUsage(transaction, budget);
  const totals: bigint[] = [];
  for (const midnight of midnights) totals.push(await readTotal(transaction, name, midnight - 1));
  return {
    name,
    symbol: currency.symbol,
    perDay: format(perDay),
    perPayment: perPayment === undefined ? undefined : format(perPayment),
    spent: format(spent),
    held: format(held),
    remaining: format(remaining),
    days: totals.slice(1).map((total, index) => format(total - (totals[index] ?? 0n))),
  };
}

export function toPaymentView(payment: Payment, now: number): PaymentView {
  const { id, status, createdAt, budget, amount, currency, summary, details } = payment;
  return {
    id,
    status,
    createdAt,
    budget,
    amount: toDecimal(BigInt(amount), currency),
    symbol: currency.symbol,
    title: oneLine(typeof details.title === 'string' ? details.title : (summary[0] ?? '')),
    summary: summary.map(oneLine),
    isRunning: isRunning(payment, now),
  };
}
