/** The store of payments, tokens and approvals. This file loads at start-up, so it imports no database. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Kysely } from 'kysely';
import { CallError } from '../common/errors.js';
import type { Engine } from './database.js';
import { blameStore, StoreFault } from './fault.js';
import type { Tables } from './tables.js';

export interface Transaction {
  readonly db: Kysely<Tables>;
  /** Read once the lock is held, so that times follow the order of transactions. */
  readonly now: number;
}

export type Work<Result> = (transaction: Transaction) => Result | Promise<Result>;

export interface Store {
  /** Its folder, or its database's address without credentials. */
  readonly location: string;
  /** False when an embedded store was never used, so that a look inside need not create it. */
  exists(): boolean;
  /** The state folder's store, where a database has taken its place. It is only looked into, or moved. */
  readonly replaced?: Store;
  /**
   * Runs `work` alone among all processes. Its changes are durable when this resolves, and undone when it throws.
   * Everyone else waits meanwhile, so `work` awaits only its own queries, and never begins another transaction.
   */
  transact<Result>(work: Work<Result>): Promise<Result>;
}

export interface StoreOptions {
  readonly stateDir: string;
  /** Rehearsals are kept apart from real money. */
  readonly sandbox: boolean;
  /** A PostgreSQL database, which takes the place of the folder. */
  readonly databaseUrl?: string;
}

interface Place extends Pick<Store, 'location' | 'exists'> {
  readonly cure: string;
  loadEngine(): Promise<Engine>;
}

/** Touches no file and loads no database until first use. */
export function openStore(options: StoreOptions): Store {
  if (!options.databaseUrl) return openPlace(inFolder(options));
  const replaced = openPlace(inFolder(options), { wasMoved: true });
  return { ...openPlace(inDatabase(options.databaseUrl, options)), replaced };
}

function openPlace({ location, exists, cure, loadEngine }: Place, { wasMoved = false } = {}): Store {
  let opened: Store['transact'] | undefined;

  async function open(): Promise<Store['transact']> {
    const [{ connect }, engine] = await Promise.all([import('./database.js'), loadEngine()]);
    opened ??= connect(engine, { wasMoved });
    return opened;
  }

  return {
    location,
    exists,
    async transact<Result>(work: Work<Result>): Promise<Result> {
      try {
        return await (opened ?? (await open().catch(blameStore)))(work);
      } catch (error) {
        if (!(error instanceof StoreFault)) throw error;
        const cause = `The ledger in ${location} cannot be used: ${error.message}.`;
        throw new CallError('SPEND_STATE_UNREADABLE', `${cause} Reads still work. ${error.cure ?? cure}`);
      }
    },
  };
}

function inFolder({ stateDir, sandbox }: StoreOptions): Place {
  const folder = join(stateDir, sandbox ? 'sandbox' : 'live');
  return {
    location: folder,
    exists: () => existsSync(folder),
    cure:
      'The operator should make that folder writable, with room on its disk. If the ledger is damaged, ' +
      'they can restore the whole folder from a backup, or move it away to begin an empty ledger.',
    loadEngine: async () => (await import('./sqlite.js')).createSqliteEngine(folder),
  };
}

function inDatabase(url: string, { sandbox }: StoreOptions): Place {
  const schema = sandbox ? 'specgate_sandbox' : 'specgate';
  const { host, pathname } = new URL(url);
  return {
    location: `PostgreSQL (${host}${pathname}, schema ${schema})`,
    exists: () => true,
    cure: 'Try again later. If this lasts, the operator should check the database and SPECGATE_DATABASE_URL.',
    loadEngine: async () => (await import('./postgres.js')).createPostgresEngine(url, schema),
  };
}
