/** The per-user store of tokens, approvals and payments. */
import { join } from 'node:path';
import { CallError, ConfigError, getMessage } from '../common/errors.js';
import type { Transact } from './database.js';

type Key = readonly (string | number)[];

export interface Range {
  /** Only the keys that begin so. */
  readonly within?: Key;
  /** Where to begin, after `within`. */
  readonly from?: Key;
  readonly reverse?: boolean;
  readonly limit?: number;
}

/** JSON values in the order of their keys. */
export interface Table<Value> {
  get(key: Key): Value | undefined;
  put(key: Key, value: Value): void;
  remove(key: Key): void;
  values(range?: Range): Value[];
}

export interface Transaction {
  /** Read once the lock is held, so that times follow the order of transactions. */
  readonly now: number;
  table<Value>(name: string): Table<Value>;
}

export interface State {
  readonly folder: string;
  /** Runs `work` alone among all processes. Its changes are on disk when this resolves, and undone when it throws. */
  transact<Result>(work: (transaction: Transaction) => Result): Promise<Result>;
}

/** Touches no file and loads no database until first use. Sandbox state is kept apart from real money's. */
export function openState({ stateDir, sandbox }: { readonly stateDir: string; readonly sandbox: boolean }): State {
  const folder = join(stateDir, sandbox ? 'sandbox' : 'live');
  let transact: Transact | undefined;
  return {
    folder,
    async transact<Result>(work: (transaction: Transaction) => Result): Promise<Result> {
      try {
        const { openDatabase } = await import('./database.js');
        transact ??= openDatabase(folder);
        return transact(work);
      } catch (error) {
        if (error instanceof CallError || error instanceof ConfigError) throw error;
        throw new CallError(
          'SPEND_STATE_UNREADABLE',
          `The ledger in ${folder} cannot be used: ${getMessage(error)}. Reads still work. The operator should make ` +
            'that folder writable, restore it from a backup, or move it away to begin an empty ledger.',
        );
      }
    },
  };
}
