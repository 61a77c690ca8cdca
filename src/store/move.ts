/** Moves an embedded store into a shared one. A move that was cut short is finished by running it again. */
import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import { ConfigError } from '../common/errors.js';
import { insertRows, ROWS_AT_ONCE } from './database.js';
import { openStore, type Store, type StoreOptions, type Transaction } from './store.js';
import type { ChargeRow, PaymentRow, Tables } from './tables.js';

export interface Move {
  readonly from: string;
  readonly to: string;
  /** Nothing when an earlier run had moved them. */
  readonly payments?: number;
}

/** These describe one store, or need more than a copy. Every other table is copied, whichever migration made it. */
const NOT_COPIED: readonly string[] = ['store', 'moves', 'payments', 'requests', 'charges'] satisfies (keyof Tables)[];

export async function moveStore(options: StoreOptions & { readonly databaseUrl: string }): Promise<Move> {
  const target = openStore(options);
  const source = target.replaced;
  if (!source?.exists())
    throw new ConfigError(
      `There is no ledger in ${source?.location}. Give its --state-dir, or --sandbox for rehearsals.`,
    );
  // A database that cannot be used must not leave the ledger fenced.
  await target.transact(() => undefined);
  const id = await source.transact((transaction) => fence(transaction, target.location));
  const payments = await source.transact((from) => target.transact((to) => copyOnce(id, from, to)));
  return { from: source.location, to: target.location, payments };
}

/** Whether the folder holds a payment that the database knows nothing of, and that is held or was paid after `since`. */
export async function needsMove({ replaced, transact }: Store, since = 0): Promise<boolean> {
  if (!replaced?.exists()) return false;
  const { moveId, payment } = await replaced.transact(async ({ db }) => ({
    ...(await db.selectFrom('store').select('moveId').executeTakeFirstOrThrow()),
    payment: await db
      .selectFrom('payments')
      .select('id')
      .where((is) => is('status', '=', 'held').or(is('status', '=', 'paid').and('settledAt', '>', since)))
      .limit(1)
      .executeTakeFirst(),
  }));
  if (!payment || moveId === null) return payment !== undefined;
  return !(await transact((transaction) => hasArrived(transaction, moveId)));
}

async function hasArrived({ db }: Transaction, id: string): Promise<boolean> {
  return (await db.selectFrom('moves').select('id').where('id', '=', id).executeTakeFirst()) !== undefined;
}

/** This commits before anything is copied, so that there is never a moment when both stores can pay. */
async function fence({ db }: Transaction, location: string): Promise<string> {
  const { movedTo, moveId } = await db.selectFrom('store').selectAll().executeTakeFirstOrThrow();
  if (movedTo !== null && movedTo !== location) throw new ConfigError(`This ledger was moved to ${movedTo} already.`);
  const id = moveId ?? randomUUID();
  await db.updateTable('store').set({ movedTo: location, moveId: id }).execute();
  return id;
}

async function copyOnce(id: string, from: Transaction, to: Transaction): Promise<number | undefined> {
  if (await hasArrived(to, id)) return undefined;
  await to.db.insertInto('moves').values({ id }).execute();
  const { read, added } = await copyTable('payments', from, to);
  if (added < read)
    throw new ConfigError('The database holds payments of this ledger already, from another copy of it.');
  await mergeRequests(from, to);
  await mergeCharges(from, to);
  const { rows } = await sql<{ name: keyof Tables }>`select name from sqlite_schema where type = 'table'`.execute(
    from.db,
  );
  for (const { name } of rows) if (!NOT_COPIED.includes(name)) await copyTable(name, from, to);
  return added;
}

/** Where both have a row with one key, the target's stands. */
async function copyTable(
  table: keyof Tables,
  from: Transaction,
  to: Transaction,
): Promise<{ read: number; added: number }> {
  const counts = { read: 0, added: 0 };
  for (let last = 0; ; ) {
    const { rows } = await sql<Tables[keyof Tables] & { position: number }>`
      select rowid as position, * from ${sql.table(table)} where rowid > ${last} order by rowid limit ${ROWS_AT_ONCE}
    `.execute(from.db);
    if (rows.length === 0) return counts;
    const { numInsertedOrUpdatedRows } = await to.db
      .insertInto(table)
      .values(rows.map(({ position: _, ...row }) => row))
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirstOrThrow();
    counts.read += rows.length;
    counts.added += Number(numInsertedOrUpdatedRows);
    last = rows.at(-1)?.position ?? last;
  }
}

/** Where both stores know a request, the payment that guards it longer stands: a held one, or the later paid one. */
async function mergeRequests(from: Transaction, to: Transaction): Promise<void> {
  const both = await Promise.all(
    [from, to].map(({ db }) =>
      db
        .selectFrom('requests')
        .innerJoin('payments', 'payments.id', 'requests.paymentId')
        .select(['requests.request', 'paymentId', 'settledAt'])
        .where('status', '!=', 'released')
        .execute(),
    ),
  );
  const rank = ({ settledAt }: Pick<PaymentRow, 'settledAt'>): number => settledAt ?? Number.MAX_SAFE_INTEGER;
  const ranked = both.flat().sort((one, other) => rank(one) - rank(other));
  const merged = new Map(ranked.map(({ request, paymentId }) => [request, { request, paymentId }]));
  await to.db.deleteFrom('requests').execute();
  await insertRows(to, 'requests', [...merged.values()]);
}

/** Each store kept running totals of its own, so they are summed afresh. */
async function mergeCharges(from: Transaction, to: Transaction): Promise<void> {
  const both = await Promise.all([from, to].map(({ db }) => db.selectFrom('charges').selectAll().execute()));
  const byBudget = new Map<string, ChargeRow[]>();
  for (const charge of both.flat().sort((one, other) => one.at - other.at)) {
    const merged = byBudget.get(charge.budget) ?? [];
    const total = BigInt(merged.at(-1)?.total ?? 0) + BigInt(charge.amount);
    const twin = merged.at(-1)?.at === charge.at ? merged.pop() : undefined;
    merged.push({ ...charge, amount: String(BigInt(twin?.amount ?? 0) + BigInt(charge.amount)), total: String(total) });
    byBudget.set(charge.budget, merged);
  }
  await to.db.deleteFrom('charges').execute();
  await insertRows(to, 'charges', [...byBudget.values()].flat());
}
