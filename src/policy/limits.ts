/** Calls in any period of a given length, for each caller. The store makes the count exact across processes. */
import { randomUUID } from 'node:crypto';
import type { Caller } from '../auth/caller.js';
import { formatDuration } from '../common/duration.js';
import { fingerprint } from '../common/fingerprint.js';
import type { Transaction } from '../store/store.js';
import { Denial } from './denial.js';
import type { Selection } from './selector.js';

export interface Limit extends Selection {
  readonly calls: number;
  readonly periodMs: number;
}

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

/** Counts one call against all the limits, or against none. Gives the id by which it can be given back. */
export async function takeRoom(transaction: Transaction, limits: readonly Limit[], caller: Caller): Promise<string> {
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
