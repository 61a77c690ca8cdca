/** The lmdb file under the state. Loaded on first use, since lmdb is native and slow to load. */
import { chmodSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { open, type RootDatabase } from 'lmdb';
import type { Range, Table, Transaction } from './state.js';

export type Transact = <Result>(work: (transaction: Transaction) => Result) => Result;

const FORMAT = 1;
/** Sorts after every string and number. */
const LAST = Buffer.from([0xff]);
/** Without `overlappingSync`, a commit is on disk before it returns. */
const OPTIONS = { noSubdir: true, encoding: 'json', overlappingSync: false, permissionsMode: 0o600 } as const;

export function openDatabase(folder: string): Transact {
  const path = join(folder, 'state.mdb');
  const sizeFile = join(folder, 'state.size');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  chmodSync(folder, 0o700);
  refuseShrunk(path, sizeFile);
  const database = open({ path, ...OPTIONS });
  const { ino } = statSync(path);

  return (work) => {
    const size = refuseShrunk(path, sizeFile);
    if (statSync(path).ino !== ino) throw new Error('state.mdb was replaced while in use; restart the server');
    const result = database.transactionSync(() => work(begin(database)));
    const grown = statSync(path).size;
    if (grown > size) writeFileSync(sizeFile, String(grown), { mode: 0o600 });
    return result;
  };
}

/**
 * An lmdb file only grows. One that was cut short would crash the process, and an emptied one would pass for a ledger
 * in which nothing was spent. Gives the size on record.
 */
function refuseShrunk(path: string, sizeFile: string): number {
  const recorded = existsSync(sizeFile) ? Number(readFileSync(sizeFile, 'utf8')) || 0 : 0;
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size < recorded) throw new Error(`state.mdb has ${size} of its ${recorded} bytes`);
  return recorded;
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
