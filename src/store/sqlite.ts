/** The embedded engine: one SQLite file, which any number of processes on this machine share. */
import { type BigIntStats, chmodSync, existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from 'kysely';
import type { Engine, Session } from './database.js';
import { StoreFault } from './fault.js';
import { advance, type Revision, readMark, refuseOlder, writeMark } from './revision.js';
import { SqliteFile } from './sqlite-file.js';

/**
 * A rollback journal, since WAL maps a file into memory, where damage kills the process, and silently drops the
 * commits in a damaged log. Deleted rows are overwritten, since they hold the arguments of calls.
 */
const SETTINGS = 'pragma journal_mode = truncate; pragma synchronous = full; pragma secure_delete = fast';
/** The file then shrinks when rows are deleted. It can be set only before the first table is made. */
const SETTINGS_OF_NEW_FILE = 'pragma auto_vacuum = full';
const COMMIT_WAIT_MS = 10_000;
const REPLACED = 'state.db was replaced while in use';
const RESTART = 'The operator should restart the server.';

const dialect: Engine['dialect'] = {
  createAdapter: () => new SqliteAdapter(),
  createQueryCompiler: () => new SqliteQueryCompiler(),
  createIntrospector: (db) => new SqliteIntrospector(db),
};

export function createSqliteEngine(folder: string): Engine {
  const path = join(folder, 'state.db');
  const markPath = join(folder, 'state.mark');
  let file: SqliteFile | undefined;
  /** This outlives a connection, so that a running server never takes another file for its ledger. */
  let seen: { readonly revision: Revision; readonly stats: BigIntStats } | undefined;

  function drop(): void {
    file?.close();
    file = undefined;
  }

  async function lock(deadline: number): Promise<SqliteFile> {
    if (!seen) createFile(folder, path);
    else if (statSync(path, { bigint: true, throwIfNoEntry: false })?.ino !== seen.stats.ino) {
      throw new StoreFault(REPLACED, RESTART);
    }
    const isFresh = !file;
    file ??= new SqliteFile(path);
    if (isFresh && statSync(path).size === 0) await file.execWhenFree(SETTINGS_OF_NEW_FILE, deadline);
    if (isFresh) await file.execWhenFree(SETTINGS, deadline);
    await file.execWhenFree('begin immediate', deadline);
    if (isFresh) file.refuseDamaged();
    return file;
  }

  async function begin(deadline: number): Promise<Session> {
    const locked = await lock(deadline);
    const revision = locked.readRevision();
    refuseOlder(revision, readMark(markPath));
    refuseOlder(revision, seen?.revision);
    const { ino, mtimeNs } = statSync(path, { bigint: true });
    // A change that was no commit would otherwise stay hidden behind SQLite's cache.
    if (revision.count === seen?.revision.count && mtimeNs !== seen.stats.mtimeNs) {
      locked.refuseDamaged();
    }
    const changes = locked.countChanges();
    return {
      now: Date.now(),
      query: async (query) => locked.query(query),
      async commit() {
        const isChanged = locked.countChanges() !== changes;
        const next = isChanged ? advance(revision) : revision;
        if (isChanged) locked.writeRevision(next);
        await locked.execWhenFree('commit', performance.now() + COMMIT_WAIT_MS);
        if (isChanged) writeMark(markPath, next);
        const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
        if (stats?.ino !== ino) throw new StoreFault(REPLACED, RESTART);
        seen = { revision: next, stats };
      },
      async rollback(isFault) {
        if (isFault || !locked.rollback()) drop();
      },
    };
  }

  return {
    dialect,
    begin: (deadline) =>
      begin(deadline).catch((error) => {
        drop();
        throw error;
      }),
    seed: async (transaction) => (await import('./format-1/import.js')).importFormat1(folder, transaction),
  };
}

/** SQLite gives its journal the mode of the file. A file that exists is not opened, since closing it drops its locks. */
function createFile(folder: string, path: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  chmodSync(folder, 0o700);
  if (!existsSync(path)) writeFileSync(path, '', { flag: 'a', mode: 0o600 });
}
