/** Where the budgets stand, after asking TaskMarket about the payments whose outcome is unknown. */
import type { JsonObject } from '../../common/json.js';
import { type Budget, usageOf } from '../../policy/budget.js';
import { type Payment, unresolvedPayments } from '../../policy/ledger.js';
import { resolved } from '../../policy/pay-once.js';
import type { Transaction } from '../../policy/state.js';
import type { CallContext } from '../../tools/index.js';
import { usdcNumber } from './amounts.js';
import type { Budgets } from './budgets.js';
import type { Order } from './order.js';
import type { TaskmarketPayer } from './payer.js';

/** Each one takes a run of the CLI. */
const MOST_LOOKED_UP = 5;

export async function spendStatus(
  { rewards, fees }: Budgets,
  payer: TaskmarketPayer,
  context: CallContext,
): Promise<JsonObject> {
  const unresolved = (transaction: Transaction): Payment<Order>[] =>
    unresolvedPayments<Order>(transaction).filter(({ budget }) => budget === rewards.name || budget === fees.name);
  const latest = (await context.state.transact(unresolved)).slice(-MOST_LOOKED_UP);
  const lookedUp = await Promise.all(latest.map((payment) => resolved(payer, payment, context)));
  return context.state.transact((transaction) => ({
    rewards: { maxTaskUsdc: usdcNumber(rewards.perPayment), ...standingOf(transaction, rewards) },
    fees: standingOf(transaction, fees),
    unresolved: unresolved(transaction).map(rowOf),
    foundPaid: lookedUp.filter(({ status }) => status === 'paid').map(rowOf),
  }));
}

function standingOf(transaction: Transaction, budget: Budget): JsonObject {
  const { spent, held, remaining } = usageOf(transaction, budget);
  return {
    maxDailyUsdc: usdcNumber(budget.perDay),
    spentUsdc: usdcNumber(spent),
    heldUsdc: usdcNumber(held),
    remainingUsdc: usdcNumber(remaining),
  };
}

function rowOf({ id, amount, createdAt, summary, result }: Payment): JsonObject {
  return {
    id,
    amountUsdc: usdcNumber(BigInt(amount)),
    sentAt: new Date(createdAt).toISOString(),
    what: summary[0],
    result,
  };
}
