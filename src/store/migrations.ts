/** The schema, as the steps that build it. Each runs on SQLite and on PostgreSQL, under the store's lock. */
import type { ColumnDefinitionBuilder, Kysely } from 'kysely';
import { StoreFault } from './fault.js';
import type { Transaction } from './store.js';
import type { StoreRow, Tables } from './tables.js';

type Migration = (db: Kysely<Tables>) => Promise<void>;

/** To change the schema, append a step and update tables.ts. A step that has been released never changes. */
const MIGRATIONS: readonly Migration[] = [
  createLedger,
  createTokens,
  createApprovals,
  createMoves,
  createPolicyState,
  createConsoleState,
];

/** Format 1 was an LMDB file, and each step makes the next format. */
const FORMAT = 1 + MIGRATIONS.length;

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();
const key = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull().primaryKey();

/** Brings the schema up to date, and says whether the store is new. */
export async function migrate({ db }: Transaction): Promise<{ readonly isNew: boolean }> {
  await db.schema.createTable('store').ifNotExists().addColumn('format', 'integer', required).execute();
  const found = await db.selectFrom('store').select('format').executeTakeFirst();
  if (!found) await db.insertInto('store').values({ format: 1 }).execute();
  const steps = MIGRATIONS.slice((found?.format ?? 1) - 1);
  for (const step of steps) await step(db);
  if (steps.length > 0) await db.updateTable('store').set({ format: FORMAT }).execute();
  return { isNew: !found };
}

/** A later release may migrate the store while this one runs, so every transaction asks. */
export async function requireFormat({ db }: Transaction): Promise<StoreRow> {
  const found = await db.selectFrom('store').selectAll().executeTakeFirst();
  if (found?.format === FORMAT) return found;
  const cure = found && found.format > FORMAT ? 'The operator should upgrade specgate.' : undefined;
  throw new StoreFault(`its format is ${found?.format ?? 'unknown'}, and this specgate reads ${FORMAT}`, cure);
}

async function createLedger({ schema }: Kysely<Tables>): Promise<void> {
  await schema
    .createTable('payments')
    .addColumn('id', 'text', key)
    .addColumn('request', 'text', required)
    .addColumn('budget', 'text', required)
    .addColumn('status', 'text', required)
    .addColumn('amount', 'text', required)
    .addColumn('createdAt', 'bigint', required)
    .addColumn('attempts', 'integer', required)
    .addColumn('renewedAt', 'bigint')
    .addColumn('runsUntil', 'bigint')
    .addColumn('settledAt', 'bigint')
    .addColumn('terms', 'text', required)
    .addColumn('result', 'text')
    .execute();
  await schema.createIndex('paymentsByTime').on('payments').columns(['createdAt', 'id']).execute();
  await schema.createIndex('paymentsByStatus').on('payments').columns(['status', 'budget']).execute();
  await schema
    .createTable('requests')
    .addColumn('request', 'text', key)
    .addColumn('paymentId', 'text', required)
    .execute();
  await schema
    .createTable('charges')
    .addColumn('budget', 'text', required)
    .addColumn('at', 'bigint', required)
    .addColumn('amount', 'text', required)
    .addColumn('total', 'text', required)
    .addColumn('noticedAt', 'bigint')
    .addPrimaryKeyConstraint('chargesKey', ['budget', 'at'])
    .execute();
  await schema
    .createTable('carried')
    .addColumn('budget', 'text', required)
    .addColumn('period', 'text', required)
    .addColumn('total', 'text', required)
    .addPrimaryKeyConstraint('carriedKey', ['budget', 'period'])
    .execute();
}

async function createTokens({ schema }: Kysely<Tables>): Promise<void> {
  await schema
    .createTable('tokens')
    .addColumn('digest', 'text', key)
    .addColumn('caller', 'text', required)
    .addColumn('action', 'text', required)
    .addColumn('call', 'text', required)
    .addColumn('issuedAt', 'bigint', required)
    .addColumn('expiresAt', 'bigint', required)
    .addColumn('presented', 'integer', required)
    .addColumn('bytes', 'integer', required)
    .addColumn('payload', 'text', required)
    .execute();
}

async function createApprovals({ schema }: Kysely<Tables>): Promise<void> {
  await schema
    .createTable('approvals')
    .addColumn('call', 'text', key)
    .addColumn('id', 'text', required)
    .addColumn('expiresAt', 'bigint', required)
    .addColumn('status', 'text', required)
    .addColumn('tool', 'text', required)
    .addColumn('caller', 'text', required)
    .addColumn('subject', 'text', required)
    .addColumn('declined', 'integer', required)
    .addColumn('answeredBy', 'text')
    .addColumn('note', 'text')
    .addColumn('outline', 'text')
    .addColumn('details', 'text')
    .addColumn('text', 'text', required)
    .execute();
}

async function createMoves({ schema }: Kysely<Tables>): Promise<void> {
  await schema.alterTable('store').addColumn('movedTo', 'text').execute();
  await schema.alterTable('store').addColumn('moveId', 'text').execute();
  await schema.createTable('moves').addColumn('id', 'text', key).execute();
}

async function createPolicyState({ schema }: Kysely<Tables>): Promise<void> {
  await schema
    .createTable('callMarks')
    .addColumn('key', 'text', key)
    .addColumn('expiresAt', 'bigint', required)
    .execute();
  await schema
    .createTable('limitUses')
    .addColumn('id', 'text', required)
    .addColumn('key', 'text', required)
    .addColumn('expiresAt', 'bigint', required)
    .addPrimaryKeyConstraint('limitUsesKey', ['id', 'key'])
    .execute();
  await schema.createIndex('limitUsesByKey').on('limitUses').columns(['key', 'expiresAt']).execute();
  await schema.createIndex('limitUsesByTime').on('limitUses').column('expiresAt').execute();
  await schema
    .createTable('activity')
    .addColumn('id', 'text', key)
    .addColumn('time', 'bigint', required)
    .addColumn('tool', 'text', required)
    .addColumn('caller', 'text', required)
    .addColumn('outcome', 'text', required)
    .addColumn('event', 'text', required)
    .execute();
  await schema.createIndex('activityByTime').on('activity').column('time').execute();
}

async function createConsoleState({ schema }: Kysely<Tables>): Promise<void> {
  await schema
    .createTable('consoleTabs')
    .addColumn('id', 'text', key)
    .addColumn('expiresAt', 'bigint', required)
    .execute();
  await schema
    .createTable('budgets')
    .addColumn('name', 'text', key)
    .addColumn('symbol', 'text', required)
    .addColumn('decimals', 'integer', required)
    .addColumn('perDay', 'text', required)
    .addColumn('perPayment', 'text')
    .execute();
}
