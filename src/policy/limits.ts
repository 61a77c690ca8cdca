/** Calls in any period of a given length, for each caller. The store makes the count exact across processes. */
import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Caller } from '../common/caller.js';
import { formatDuration } from '../common/duration.js';
import { fingerprint } from '../common/fingerprint.js';
import type { Store, Transaction } from '../store/store.js';
import { Denial } from './denial.js';
import type { Selection } from './selector.js';

export interface Limit extends Selection {
  readonly calls: number;
  readonly periodMs: number;
}

/** Other processes wait for the store meanwhile. */
const MOST_IN_BATCH = 64;

export function describeLimit({ calls, periodMs }: Limit): string {
  return `${calls} ${calls === 1 ? 'call' : 'calls'} in any ${formatDuration(periodMs)}`;
}

/** Throws `RATE_LIMITED` unless every limit has room for one more call. */
export async function requireRoom(transaction: Transaction, limits: readonly Limit[], caller: Caller): Promise<void> {
  await transaction.db.deleteFrom('limitUses').where('expiresAt', '<=', transaction.now).execute();
  let worst: { limit: Limit; freeAt: number } | undefined;
  for (const limit of limits) {
    const freeAt = await findFreeTime(transaction, limit, formatKey(limit, caller));
    if (freeAt > (worst?.freeAt ?? 0)) worst = { limit, freeAt };
  }
  if (!worst) return;
  const { limit, freeAt } = worst;
  const wait = `${Math.ceil((freeAt - transaction.now) / 1000)} seconds, at ${new Date(freeAt).toISOString()}`;
  throw new Denial(
    'RATE_LIMITED',
    `The operator allows ${describeLimit(limit)} here (${limit.origin}). Nothing was sent. Try again in ${wait}.`,
    limit.origin,
  );
}

type Count = (transaction: Transaction) => Promise<string | Denial>;

/** Calls that are counted in one transaction, because its sync to disk is most of the cost. */
interface Batch {
  readonly counts: Count[];
  readonly outcomes: Promise<(string | Denial)[]>;
}

const openBatches = new WeakMap<Store, Batch>();

/** Counts one call against all the limits, or against none. Gives the id by which it can be given back. */
export async function takeRoom(store: Store, limits: readonly Limit[], caller: Caller): Promise<string> {
  const { counts, outcomes } = openBatches.get(store) ?? openBatch(store);
  const length = counts.push((transaction) =>
    countCall(transaction, limits, caller).catch((error) => (error instanceof Denial ? error : Promise.reject(error))),
  );
  if (length === MOST_IN_BATCH) openBatches.delete(store);
  const outcome = (await outcomes)[length - 1];
  if (typeof outcome !== 'string') throw outcome;
  return outcome;
}

/** It takes the calls that arrive in this turn of the event loop. */
function openBatch(store: Store): Batch {
  const counts: Count[] = [];
  const outcomes = nextTurn().then(() => {
    if (openBatches.get(store)?.counts === counts) openBatches.delete(store);
    return store.transact(async (transaction) => {
      const counted: (string | Denial)[] = [];
      for (const count of counts) counted.push(await count(transaction));
      return counted;
    });
  });
  const batch = { counts, outcomes };
  openBatches.set(store, batch);
  return batch;
}

async function countCall(transaction: Transaction, limits: readonly Limit[], caller: Caller): Promise<string> {
  await requireRoom(transaction, limits, caller);
  const id = randomUUID();
  const periods = new Map(limits.map((limit) => [formatKey(limit, caller), limit.periodMs]));
  const rows = [...periods].map(([key, periodMs]) => ({ id, key, expiresAt: transaction.now + periodMs }));
  await transaction.db.insertInto('limitUses').values(rows).execute();
  return id;
}

export async function giveBackRoom({ db }: Transaction, id: string): Promise<void> {
  await db.deleteFrom('limitUses').where('id', '=', id).execute();
}

/** Without the number of calls, so that the operator can change that and keep the count. */
function formatKey({ tools, tags, effects, periodMs }: Limit, { id }: Caller): string {
  return fingerprint([id, periodMs, ...[tools?.patterns, tags?.patterns, effects].map((names) => names?.toSorted())]);
}

/** When the limit has room again, or 0 if it has room now. */
async function findFreeTime({ db, now }: Transaction, { calls, periodMs }: Limit, key: string): Promise<number> {
  // A call that a fast clock dated counts for one period from now.
  const latest = now + periodMs;
  await db
    .updateTable('limitUses')
    .set({ expiresAt: latest })
    .where('key', '=', key)
    .where('expiresAt', '>', latest)
    .execute();
  const blocking = await db
    .selectFrom('limitUses')
    .select('expiresAt')
    .where('key', '=', key)
    .orderBy('expiresAt', 'desc')
    .limit(1)
    .offset(calls - 1)
    .executeTakeFirst();
  return blocking?.expiresAt ?? 0;
}
