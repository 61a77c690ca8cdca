/** Caps, and the totals that they are held against. No step here reads the history of payments. */
import { CallError } from '../common/errors.js';
import { Denial } from '../policy/denial.js';
import type { Transaction } from '../store/store.js';
import type { ChargeRow } from '../store/tables.js';
import { type Currency, formatMoney } from './money.js';

export interface Budget {
  /** Its name in the ledger, such as `shop orders`. Payments that share it share its caps. */
  readonly name: string;
  readonly currency: Currency;
  /** In base units. */
  readonly perPayment?: bigint;
  /** The code of a refusal for `perPayment`. Default: `PAYMENT_CAP_EXCEEDED`. */
  readonly perPaymentCode?: Uppercase<string>;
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

export const DAY_MS = 24 * 60 * 60_000;

export async function readUsage(transaction: Transaction, budget: Budget): Promise<Usage> {
  const { db, now } = transaction;
  await carryOver(transaction, budget);
  const lastDay =
    (await readTotal(transaction, budget.name, now)) - (await readTotal(transaction, budget.name, now - DAY_MS));
  const spent = lastDay + sum(await listChargesAhead(transaction, budget.name));
  const held = sum(
    await db
      .selectFrom('payments')
      .select('amount')
      .where('status', '=', 'held')
      .where('budget', '=', budget.name)
      .execute(),
  );
  const left = budget.perDay - spent - held;
  return { spent, held, remaining: left > 0n ? left : 0n };
}

/** For each budget in the ledger: all that it has ever paid, and what it holds now. */
export async function listTotals(transaction: Transaction): Promise<{ name: string; paid: bigint; held: bigint }[]> {
  const { db } = transaction;
  const charged = await db.selectFrom('charges').select('budget').distinct().execute();
  const held = await db.selectFrom('payments').select(['budget', 'amount']).where('status', '=', 'held').execute();
  const totals = [];
  for (const name of new Set([...charged, ...held].map(({ budget }) => budget))) {
    const paid = await readTotal(transaction, name, Number.MAX_SAFE_INTEGER);
    totals.push({ name, paid, held: sum(held.filter(({ budget }) => budget === name)) });
  }
  return totals;
}

/** With `isHeld`, the amount is among what is held already, and is not counted twice. */
export async function refuseOverCap(
  transaction: Transaction,
  budget: Budget,
  amount: bigint,
  { isHeld = false } = {},
): Promise<void> {
  const money = (baseUnits: bigint): string => formatMoney(baseUnits, budget.currency);
  if (amount < 0n) throw new CallError('INVALID_ARGUMENTS', 'A payment cannot be negative. Nothing was paid.');
  if (budget.perPayment !== undefined && amount > budget.perPayment) {
    const cause = `${money(amount)} is over the cap of ${money(budget.perPayment)} for one payment.`;
    throw new Denial(
      budget.perPaymentCode ?? 'PAYMENT_CAP_EXCEEDED',
      `${cause} Nothing was paid. Only the operator can raise the cap.`,
      `the cap for one payment of ${budget.name}`,
    );
  }
  const { spent, held, remaining } = await readUsage(transaction, budget);
  if (isHeld ? spent + held <= budget.perDay : amount <= remaining) return;
  throw new Denial(
    'DAILY_CAP_EXCEEDED',
    `${money(amount)} is more than the ${money(remaining)} left for ${budget.name}: the cap is ${money(budget.perDay)} ` +
      `in any 24 hours, with ${money(spent)} spent and ${money(held)} held. Nothing was paid. Wait, or tell the user.`,
    `the daily cap of ${budget.name}`,
  );
}

/** Notes the caps in force, so that a console with other settings can show them. */
export async function recordBudget({ db }: Transaction, { name, currency, perDay, perPayment }: Budget): Promise<void> {
  const { symbol, decimals } = currency;
  const caps = { symbol, decimals, perDay: String(perDay), perPayment: perPayment?.toString() ?? null };
  await db
    .insertInto('budgets')
    .values({ name, ...caps })
    .onConflict((conflict) => conflict.column('name').doUpdateSet(caps))
    .execute();
}

/** Those that have paid, the largest first. */
export async function listBudgets({ db }: Transaction): Promise<Budget[]> {
  const rows = await db.selectFrom('budgets').selectAll().orderBy('name').execute();
  return rows
    .map(({ name, symbol, decimals, perDay, perPayment }) => ({
      name,
      currency: { symbol, decimals },
      perDay: BigInt(perDay),
      perPayment: perPayment === null ? undefined : BigInt(perPayment),
    }))
    .sort((one, other) => Number(other.perDay - one.perDay));
}

export async function addCharge(transaction: Transaction, budget: string, amount: bigint): Promise<void> {
  const { db, now } = transaction;
  const charges = db.selectFrom('charges').select(['at', 'amount', 'total']).where('budget', '=', budget);
  // There are none, unless the clock was set back or two charges share a millisecond.
  const later = await charges.where('at', '>=', now).execute();
  if (!later.some(({ at }) => at === now)) {
    const total = String((await readTotal(transaction, budget, now)) + amount);
    await db
      .insertInto('charges')
      .values({ budget, at: now, amount: String(amount), total })
      .execute();
  }
  for (const charge of later) {
    const total = String(BigInt(charge.total) + amount);
    const changes = charge.at === now ? { total, amount: String(BigInt(charge.amount) + amount) } : { total };
    await db.updateTable('charges').set(changes).where('budget', '=', budget).where('at', '=', charge.at).execute();
  }
}

/** Whether the budget's charge of that time counts against its cap now. */
export async function isCounted(transaction: Transaction, budget: string, at: number): Promise<boolean> {
  if (at <= transaction.now) return transaction.now - at < DAY_MS;
  return (await listChargesAhead(transaction, budget)).some((charge) => charge.at === at);
}

/**
 * A charge lies in the future when the clock was fast then, or is slow now. Nothing says which, so it counts for a day
 * from when that is noticed, and again on the day of its date.
 */
async function listChargesAhead({ db, now }: Transaction, budget: string): Promise<ChargeRow[]> {
  const ahead = await db.selectFrom('charges').selectAll().where('budget', '=', budget).where('at', '>', now).execute();
  if (ahead.some(({ noticedAt }) => noticedAt === null || noticedAt > now)) {
    await db
      .updateTable('charges')
      .set({ noticedAt: now })
      .where('budget', '=', budget)
      .where('at', '>', now)
      .where((where) => where.or([where('noticedAt', 'is', null), where('noticedAt', '>', now)]))
      .execute();
  }
  return ahead.filter(({ noticedAt }) => now - (noticedAt ?? now) < DAY_MS);
}

/** All that the budget had paid by `time`. */
export async function readTotal({ db }: Transaction, budget: string, time: number): Promise<bigint> {
  const last = await db
    .selectFrom('charges')
    .select('total')
    .where('budget', '=', budget)
    .where('at', '<=', time)
    .orderBy('at', 'desc')
    .limit(1)
    .executeTakeFirst();
  return BigInt(last?.total ?? 0);
}

async function carryOver(transaction: Transaction, caps: Budget): Promise<void> {
  const elsewhere = caps.spentElsewhere?.();
  if (!elsewhere) return;
  const { db } = transaction;
  const { period } = elsewhere;
  const budget = caps.name;
  const carried = await db
    .selectFrom('carried')
    .select('total')
    .where('budget', '=', budget)
    .where('period', '=', period)
    .executeTakeFirst();
  const more = elsewhere.total - BigInt(carried?.total ?? 0);
  if (more <= 0n) return;
  await addCharge(transaction, budget, more);
  const total = String(elsewhere.total);
  await db
    .insertInto('carried')
    .values({ budget, period, total })
    .onConflict((conflict) => conflict.columns(['budget', 'period']).doUpdateSet({ total }))
    .execute();
}

/** Not in SQL, since SQLite's integers cannot hold ten coins of 18 decimals. */
function sum(rows: readonly { readonly amount: string }[]): bigint {
  return rows.reduce((total, { amount }) => total + BigInt(amount), 0n);
}
