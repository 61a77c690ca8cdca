/** What each caller has called, for the rules that apply `after` it. */
import type { Caller } from '../common/caller.js';
import { fingerprint } from '../common/fingerprint.js';
import { memoized } from '../common/lazy.js';
import type { Store, Transaction } from '../store/store.js';
import type { RegisteredTool } from '../tools/registry.js';
import type { Selector } from './selector.js';

interface Call {
  readonly tool: RegisteredTool;
  readonly caller: Caller;
  readonly connection?: object;
}

/** A mark is renewed in the store once a minute at most, so it is made to last that much longer than its hour. */
const RENEWED_AFTER_MS = 60_000;
const KEPT_MS = 60 * 60_000 + RENEWED_AFTER_MS;

export class CallHistory {
  /** The marks that this process made, which count even while the store cannot be written. */
  readonly #recent = new Map<string, { readonly madeAt: number; readonly stored: Promise<unknown> }>();
  readonly #getMarks = memoized((_connection: object) => new Set<string>());
  readonly #getSelectors = memoized((tool: RegisteredTool) =>
    this.selectors.filter((selector) => selector.matches(tool)),
  );

  constructor(
    private readonly store: Store,
    private readonly selectors: readonly Selector[],
  ) {}

  /** It never rejects, since a read must work without the store. */
  remember({ tool, caller, connection }: Call): Promise<void> | undefined {
    const selectors = this.#getSelectors(tool);
    if (selectors.length === 0 || tool.definition.delegates) return undefined;
    const storing = selectors.map((selector) => {
      const key = formatKey(selector, caller);
      if (connection) this.#getMarks(connection).add(key);
      return this.#mark(key);
    });
    return Promise.all(storing).then(() => {});
  }

  /** Rejects when the store cannot tell. */
  async hasCalled(selector: Selector, { caller, connection }: Omit<Call, 'tool'>): Promise<boolean> {
    const key = formatKey(selector, caller);
    const marks = connection && this.#getMarks(connection);
    if (marks?.has(key) || (this.#recent.get(key)?.madeAt ?? -KEPT_MS) + KEPT_MS > Date.now()) return true;
    const found = await this.store.transact(({ db, now }) =>
      db.selectFrom('callMarks').select('key').where('key', '=', key).where('expiresAt', '>', now).executeTakeFirst(),
    );
    return found !== undefined;
  }

  #mark(key: string): Promise<unknown> {
    const madeAt = Date.now();
    const last = this.#recent.get(key);
    if (last && Math.abs(madeAt - last.madeAt) < RENEWED_AFTER_MS) return last.stored;
    for (const [other, mark] of this.#recent) if (mark.madeAt + KEPT_MS <= madeAt) this.#recent.delete(other);
    const stored = this.store.transact((transaction) => storeMark(transaction, key)).catch(() => {});
    this.#recent.set(key, { madeAt, stored });
    return stored;
  }
}

function formatKey({ patterns }: Selector, { id }: Caller): string {
  return fingerprint([id, patterns.toSorted()]);
}

async function storeMark({ db, now }: Transaction, key: string): Promise<void> {
  await db
    .deleteFrom('callMarks')
    .where((where) => where.or([where('key', '=', key), where('expiresAt', '<=', now)]))
    .execute();
  await db
    .insertInto('callMarks')
    .values({ key, expiresAt: now + KEPT_MS })
    .execute();
}
