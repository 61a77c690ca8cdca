/** Runs transactions through Kysely, on any engine. */
import {
  CamelCasePlugin,
  type CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  DummyDriver,
  type Insertable,
  Kysely,
  type QueryResult,
} from 'kysely';
import pLimit from 'p-limit';
import { blameStore, StoreFault, StoreUnreachable } from './fault.js';
import { migrate, requireFormat } from './migrations.js';
import type { Store, Transaction, Work } from './store.js';
import type { Tables } from './tables.js';

/** An open transaction that holds the store's one lock. */
export interface Session {
  readonly now: number;
  query<Row>(query: CompiledQuery): Promise<QueryResult<Row>>;
  commit(): Promise<void>;
  /** Never rejects. After a fault, the connection is not used again. */
  rollback(isFault: boolean): Promise<void>;
}

export interface Engine {
  /** How its SQL is written. */
  readonly dialect: Omit<Dialect, 'createDriver'>;
  /** Rejects when the lock cannot be had by `deadline`, which is on the clock of `performance.now`. */
  begin(deadline: number): Promise<Session>;
  /** Runs before the tables are made or migrated, in the same transaction. */
  prepare?(transaction: Transaction): Promise<void>;
  /** Fills a new store, in the transaction that creates its tables. */
  seed?(transaction: Transaction): Promise<void>;
}

/** Under the 60 seconds after which clients give up on a call. */
const LONGEST_WAIT_MS = 30_000;
/** Keeps a statement within both engines' limits on parameters. */
export const ROWS_AT_ONCE = 500;

const plugins = [new CamelCasePlugin()];

export function connect(engine: Engine, { wasMoved }: { readonly wasMoved: boolean }): Store['transact'] {
  const inTurn = pLimit(1);
  let isMigrated = false;
  let outage: StoreUnreachable | undefined;

  async function prepare(transaction: Transaction): Promise<void> {
    await engine.prepare?.(transaction);
    const { isNew } = await migrate(transaction);
    if (isNew) await engine.seed?.(transaction).catch(blameStore);
  }

  function begin(deadline: number): Promise<Session> {
    return engine.begin(deadline).catch((error) => {
      if (error instanceof StoreUnreachable) outage = error;
      return blameStore(error);
    });
  }

  return (work) => {
    const deadline = performance.now() + LONGEST_WAIT_MS;
    const earlierOutage = outage;
    return inTurn(async () => {
      if (outage !== earlierOutage) throw outage;
      if (performance.now() > deadline) throw new StoreFault('it did not answer in time', 'Try again later.');
      if (!isMigrated) await runTransaction(engine, await begin(deadline), prepare);
      isMigrated = true;
      return runTransaction(engine, await begin(deadline), async (transaction) => {
        const { movedTo } = await requireFormat(transaction);
        if (movedTo !== null && !wasMoved) {
          throw new StoreFault(`it was moved to ${movedTo}`, 'The operator should set SPECGATE_DATABASE_URL.');
        }
        return work(transaction);
      });
    });
  };
}

export async function insertRows<Name extends keyof Tables>(
  { db }: Transaction,
  table: Name,
  rows: readonly Insertable<Tables[Name]>[],
): Promise<void> {
  for (let start = 0; start < rows.length; start += ROWS_AT_ONCE) {
    await db
      .insertInto(table)
      .values(rows.slice(start, start + ROWS_AT_ONCE))
      .execute();
  }
}

async function runTransaction<Result>(engine: Engine, session: Session, work: Work<Result>): Promise<Result> {
  const driver = new SessionDriver(session);
  const db = new Kysely<Tables>({ dialect: { ...engine.dialect, createDriver: () => driver }, plugins });
  try {
    const result = await work({ db, now: session.now });
    driver.end();
    await session.commit().catch(blameStore);
    return result;
  } catch (error) {
    driver.end();
    await session.rollback(error instanceof StoreFault);
    throw error;
  }
}

/** Gives Kysely the one session, and marks what its queries throw as the store's fault. */
class SessionDriver extends DummyDriver {
  constructor(private session: Session | undefined) {
    super();
  }

  /** A query that was not awaited must not run outside the lock, or in someone else's transaction. */
  end(): void {
    this.session = undefined;
  }

  override async acquireConnection(): Promise<DatabaseConnection> {
    const executeQuery = async <Row>(query: CompiledQuery): Promise<QueryResult<Row>> => {
      if (!this.session) throw new Error('A query came after the end of its transaction.');
      return this.session.query<Row>(query).catch(blameStore);
    };
    return {
      executeQuery,
      async *streamQuery<Row>(query: CompiledQuery): AsyncIterableIterator<QueryResult<Row>> {
        yield executeQuery<Row>(query);
      },
    };
  }
}
