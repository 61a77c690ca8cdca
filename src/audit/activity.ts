/** The last 30 days of the audit events that are worth reading, kept in the store. */
import { setTimeout as sleep } from 'node:timers/promises';
import picomatch from 'picomatch';
import { parseColumn } from '../store/fault.js';
import type { Store, Transaction } from '../store/store.js';
import type { ActivityRow } from '../store/tables.js';
import type { AuditEvent } from './audit-log.js';

export interface Activity extends AuditEvent {
  /** When the call ended, as ISO 8601. */
  readonly time: string;
}

export interface ActivityFilter {
  /** A name or a glob, in any letter case. */
  readonly tool?: string;
  readonly caller?: string;
  readonly outcome?: AuditEvent['outcome'];
  /** In milliseconds since 1970. */
  readonly since?: number;
  readonly limit: number;
}

const KEPT_MS = 30 * 86_400_000;
/** Events wait this long for one another, so that a busy server syncs the disk a few times a second and not for each. */
const BATCH_MS = 100;
const MOST_PENDING = 10_000;
const ROWS_A_STATEMENT = 500;
/** An agent in a loop must not fill the disk with refusals, nor push a write out with them. */
const MOST_REFUSALS = 100_000;
const PRUNED_EVERY = 1000;
const LONGEST_FLUSH_MS = 5000;

export class ActivityRecorder {
  #pending: ActivityRow[] = [];
  #writing?: Promise<void>;
  #sincePruned = PRUNED_EVERY;

  constructor(private readonly store: Store) {}

  /** It returns at once. Whatever cannot be stored is lost, and fails no call. */
  record(event: AuditEvent): void {
    if ((event.effect === 'read' && event.outcome === 'success') || this.#pending.length >= MOST_PENDING) return;
    const { callId: id, tool, caller, outcome } = event;
    this.#pending.push({ id, time: Date.now(), tool, caller, outcome, event: JSON.stringify(event) });
    this.#writing ??= this.#writeAll();
  }

  /** Resolves when all that was recorded is stored, or the store has had its time. */
  async flush(): Promise<void> {
    if (this.#writing) await Promise.race([this.#writing, sleep(LONGEST_FLUSH_MS, undefined, { ref: false })]);
  }

  async #writeAll(): Promise<void> {
    // The first pause is the shortest: it lets the call's answer go out before the store is loaded.
    for (let pause = 1; this.#pending.length > 0; pause = BATCH_MS) {
      await sleep(pause);
      const rows = this.#pending;
      this.#pending = [];
      await this.store.transact((transaction) => this.#write(transaction, rows)).catch(() => {});
    }
    this.#writing = undefined;
  }

  async #write(transaction: Transaction, rows: readonly ActivityRow[]): Promise<void> {
    for (let start = 0; start < rows.length; start += ROWS_A_STATEMENT) {
      await transaction.db
        .insertInto('activity')
        .values(rows.slice(start, start + ROWS_A_STATEMENT))
        .execute();
    }
    await transaction.db
      .deleteFrom('activity')
      .where('time', '<', transaction.now - KEPT_MS)
      .execute();
    this.#sincePruned += rows.length;
    if (this.#sincePruned < PRUNED_EVERY) return;
    this.#sincePruned = 0;
    await pruneRefusals(transaction);
  }
}

async function pruneRefusals({ db }: Transaction): Promise<void> {
  const refusals = db.selectFrom('activity').select('time').where('outcome', '=', 'refused');
  const oldest = await refusals.orderBy('time', 'desc').limit(1).offset(MOST_REFUSALS).executeTakeFirst();
  if (oldest)
    await db.deleteFrom('activity').where('outcome', '=', 'refused').where('time', '<=', oldest.time).execute();
}

/** Newest first. */
export async function listActivity({ db, now }: Transaction, filter: ActivityFilter): Promise<Activity[]> {
  const { tool, caller, outcome, since = 0, limit } = filter;
  let query = db
    .selectFrom('activity')
    .select(['time', 'event'])
    .where('time', '>=', Math.max(since, now - KEPT_MS));
  if (caller !== undefined) query = query.where('caller', '=', caller);
  if (outcome !== undefined) query = query.where('outcome', '=', outcome);
  if (tool !== undefined) {
    const names = await db.selectFrom('activity').select('tool').distinct().execute();
    query = query.where('tool', 'in', [
      '',
      ...names.map((row) => row.tool).filter((name) => picomatch.isMatch(name, tool, { nocase: true })),
    ]);
  }
  const rows = await query.orderBy('time', 'desc').limit(limit).execute();
  return rows.map(({ time, event }) => ({ time: new Date(time).toISOString(), ...parseColumn<AuditEvent>(event) }));
}
