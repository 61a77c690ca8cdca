/** The console's open tabs. They are known through the store, so that no server opens a second one. */
import type { Transaction } from '../store/store.js';

/** A tab renews its lease while it listens for questions. */
export const TAB_LEASE_MS = 9000;
/** Stands for a tab that a browser has been asked to open. */
const OPENING = 'opening';
const OPENING_LEASE_MS = 60_000;

export async function hasOpenTab({ db, now }: Transaction): Promise<boolean> {
  const tab = await db
    .selectFrom('consoleTabs')
    .select('id')
    .where('expiresAt', '>', now)
    .where('expiresAt', '<=', now + OPENING_LEASE_MS)
    .executeTakeFirst();
  return tab !== undefined;
}

export async function leaseTab({ db, now }: Transaction, id: string, leaseMs = TAB_LEASE_MS): Promise<void> {
  await db
    .deleteFrom('consoleTabs')
    .where((where) => where.or([where('id', 'in', [id, OPENING]), where('expiresAt', '<=', now)]))
    .execute();
  await db
    .insertInto('consoleTabs')
    .values({ id, expiresAt: now + leaseMs })
    .execute();
}

export function expectTab(transaction: Transaction, leaseMs = OPENING_LEASE_MS): Promise<void> {
  return leaseTab(transaction, OPENING, leaseMs);
}
