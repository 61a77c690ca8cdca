/** The store of payments, tokens and approvals. This file loads at start-up, so it imports no database. */
import { join } from 'node:path';
import type { Kysely } from 'kysely';
import { CallError, getMessage } from '../common/errors.js';
import type { Tables } from './tables.js';

export interface Transaction {
  readonly db: Kysely<Tables>;
  /** Read once the lock is held, so that times follow the order of transactions. */
  readonly now: number;
}

export type Work<Result> = (transaction: Transaction) => Result | Promise<Result>;

export interface State {
  readonly folder: string;
  /**
   * Runs `work` alone among all processes. Its changes are on disk when this resolves, and undone when it throws.
   * Everyone else waits meanwhile, so `work` awaits only its own queries, and never begins another transaction.
   */
  transact<Result>(work: Work<Result>): Promise<Result>;
}

/** The store itself is at fault. Whatever else a transaction throws reaches its caller unchanged. */
export class StoreFault extends Error {
  override name = 'StoreFault';

  constructor(
    cause: unknown,
    /** What the operator should do, where the engine's usual advice would mislead. */
    readonly cure?: string,
  ) {
    super(getMessage(cause), { cause });
  }
}

const RESTORE =
  'The operator should make sure that the folder is writable and its disk has room. If the ledger is damaged, ' +
  'restore the whole folder from a backup, or move it away to begin an empty ledger.';

/** Touches no file and loads no database until first use. Sandbox state is kept apart from real money's. */
export function openState({ stateDir, sandbox }: { readonly stateDir: string; readonly sandbox: boolean }): State {
  const folder = join(stateDir, sandbox ? 'sandbox' : 'live');
  let opened: State['transact'] | undefined;

  async function open(): Promise<State['transact']> {
    const [{ connect }, { createSqliteEngine }] = await Promise.all([import('./database.js'), import('./sqlite.js')]);
    opened ??= connect(createSqliteEngine(folder));
    return opened;
  }

  return {
    folder,
    async transact<Result>(work: Work<Result>): Promise<Result> {
      try {
        return await (opened ?? (await open().catch(blameStore)))(work);
      } catch (error) {
        if (!(error instanceof StoreFault)) throw error;
        const cause = `The ledger in ${folder} cannot be used: ${error.message}.`;
        throw new CallError('SPEND_STATE_UNREADABLE', `${cause} Reads still work. ${error.cure ?? RESTORE}`);
      }
    },
  };
}

export function blameStore(error: unknown): never {
  throw error instanceof StoreFault ? error : new StoreFault(error);
}

/** Reads a column that holds JSON. */
export function parseColumn<Value>(text: string): Value {
  try {
    return JSON.parse(text);
  } catch {
    throw new StoreFault('a stored value is damaged');
  }
}
