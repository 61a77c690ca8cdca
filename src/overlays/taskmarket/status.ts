/** Where the budgets stand, after asking TaskMarket about the payments whose outcome is unknown. */
import type { JsonObject } from '../../common/json.js';
import { type Budget, readUsage } from '../../payments/budget.js';
import { type Payment, unresolvedPayments } from '../../payments/ledger.js';
import { resolved } from '../../payments/pay-once.js';
import type { Transaction } from '../../store/store.js';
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
  const unresolved = async (transaction: Transaction): Promise<Payment<Order>[]> =>
    (await unresolvedPayments<Order>(transaction)).filter(
      ({ budget }) => budget === rewards.name || budget === fees.name,
    );
  const latest = (await context.store.transact(unresolved)).slice(-MOST_LOOKED_UP);
  const lookedUp = await Promise.all(latest.map((payment) => resolved(payer, payment, context)));
  return context.store.transact(async (transaction) => ({
    rewards: { maxTaskUsdc: usdcNumber(rewards.perPayment), ...(await describeBudget(transaction, rewards)) },
    fees: await describeBudget(transaction, fees),
    unresolved: (await unresolved(transaction)).map(toRow),
    foundPaid: lookedUp.filter(({ status }) => status === 'paid').map(toRow),
  }));
}

async function describeBudget(transaction: Transaction, budget: Budget): Promise<JsonObject> {
  const { spent, held, remaining } = await readUsage(transaction, budget);
  return {
    maxDailyUsdc: usdcNumber(budget.perDay),
    spentUsdc: usdcNumber(spent),
    heldUsdc: usdcNumber(held),
    remainingUsdc: usdcNumber(remaining),
  };
}

function toRow({ id, amount, createdAt, summary, result }: Payment): JsonObject {
  return {
    id,
    amountUsdc: usdcNumber(BigInt(amount)),
    sentAt: new Date(createdAt).toISOString(),
    what: summary[0],
    result,
  };
}
