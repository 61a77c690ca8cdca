/** The per-user store of tokens, approvals and payments. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { RootDatabase } from 'lmdb';
import { CallError, ConfigError, messageOf } from '../common/errors.js';
import { preparedDatabase } from './database-file.js';

export type Key = readonly (string | number)[];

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

const FORMAT = 1;
/** Sorts after every string and number. */
const LAST = Buffer.from([0xff]);

/** Touches no file and loads no database until first use. Sandbox state is kept apart from real money's. */
export function openState({ stateDir, sandbox }: { readonly stateDir: string; readonly sandbox: boolean }): State {
  const folder = join(stateDir, sandbox ? 'sandbox' : 'live');
  let database: RootDatabase | undefined;
  return {
    folder,
    async transact<Result>(work: (transaction: Transaction) => Result): Promise<Result> {
      try {
        const { open } = await import('lmdb');
        if (!database) mkdirSync(folder, { recursive: true, mode: 0o700 });
        database ??= open({ path: preparedDatabase(folder), noSubdir: true, encoding: 'json', overlappingSync: false });
        const opened = database;
        return opened.transactionSync(() => work(begin(opened)));
      } catch (error) {
        if (error instanceof CallError || error instanceof ConfigError) throw error;
        const cause = `The ledger in ${folder} cannot be used: ${messageOf(error)}.`;
        throw new CallError('SPEND_STATE_UNREADABLE', `${cause} Reads still work. The operator should restore it.`);
      }
    },
  };
}

function begin(database: RootDatabase): Transaction {
  const meta = tableOf<number>(database, 'meta');
  const format = meta.get(['format']);
  if (format === undefined) meta.put(['format'], FORMAT);
  else if (format !== FORMAT) throw new Error(`its format is ${format}, and this specgate reads ${FORMAT}; upgrade`);
  return { now: Date.now(), table: (name) => tableOf(database, name) };
}

function tableOf<Value>(database: RootDatabase, name: string): Table<Value> {
  return {
    get: (key) => database.get([name, ...key]),
    put: (key, value) => database.putSync([name, ...key], value),
    remove: (key) => database.removeSync([name, ...key]),
    values({ within = [], from = [], reverse = false, limit }: Range = {}): Value[] {
      const prefix = [name, ...within];
      const bounds = reverse
        ? { start: [...prefix, ...from, LAST], end: prefix }
        : { start: [...prefix, ...from], end: [...prefix, LAST] };
      return Array.from(database.getRange({ ...bounds, reverse, limit }), ({ value }) => value);
    },
  };
}
