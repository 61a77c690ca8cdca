/** The shared engine: a schema in PostgreSQL, with one advisory lock in the place of SQLite's lock on its file. */
import {
  type CompiledQuery,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  type QueryResult,
  sql,
} from 'kysely';
import pg from 'pg';
import type { Engine, Session } from './database.js';
import { StoreFault, StoreUnreachable } from './fault.js';

const CONNECT_MS = 5000;
/** A replica that freezes or is cut off loses the lock after this long, which is before the others give up. */
const IDLE_MS = 8000;
const LOCK_MS = 10_000;
const QUERY_MS = 12_000;

const dialect: Engine['dialect'] = {
  createAdapter: () => new PostgresAdapter(),
  createQueryCompiler: () => new PostgresQueryCompiler(),
  createIntrospector: (db) => new PostgresIntrospector(db),
};

export function createPostgresEngine(url: string, schema: string): Engine {
  const types = new pg.TypeOverrides();
  // The 64-bit columns hold times and counts, never money.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    application_name: 'specgate',
    max: 1,
    allowExitOnIdle: true,
    connectionTimeoutMillis: CONNECT_MS,
    query_timeout: QUERY_MS,
    types,
  });
  // A lost connection fails its next query, and the pool then makes another. Unheard, the event would end the process.
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));

  // Each setting is local to the transaction, and the isolation level lets it see what the lock's last holder wrote.
  const lock = `begin isolation level read committed;
    set local search_path = ${pg.escapeIdentifier(schema)};
    set local lock_timeout = ${LOCK_MS};
    set local idle_in_transaction_session_timeout = ${IDLE_MS};
    select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') = 'off';
    select pg_advisory_xact_lock(hashtext(${pg.escapeLiteral(schema)}))`;

  async function begin(): Promise<Session> {
    const client = await pool.connect().catch(explainFailure);
    try {
      await client.query(lock);
      const { rows } = await client.query('select floor(extract(epoch from clock_timestamp()) * 1000)::bigint as now');
      return createSession(client, rows[0].now);
    } catch (error) {
      client.release(true);
      throw error;
    }
  }

  return {
    dialect,
    begin,
    async prepare({ db }) {
      // "If not exists" would need the right to create schemas even where an administrator has made this one.
      const { rows } = await sql`select 1 from pg_namespace where nspname = ${schema}`.execute(db);
      if (rows.length === 0) await db.schema.createSchema(schema).execute();
    },
  };
}

function createSession(client: pg.PoolClient, now: number): Session {
  return {
    now,
    async query<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
      const { rows, rowCount } = await client.query(sql, [...parameters]);
      return { rows, numAffectedRows: BigInt(rowCount ?? 0) };
    },
    async commit() {
      // After a query that failed, PostgreSQL answers a commit by rolling back, with no error.
      if ((await client.query('commit')).command !== 'COMMIT') throw new StoreFault('it did not take the changes');
      client.release();
    },
    async rollback(isFault) {
      const isSound =
        !isFault &&
        (await client.query('rollback').then(
          () => true,
          () => false,
        ));
      client.release(!isSound);
    },
  };
}

/** When a name has several addresses and all refuse, Node's error has no message of its own. */
function explainFailure(error: unknown): never {
  throw new StoreUnreachable(error instanceof AggregateError ? error.errors[0] : error);
}

function ignore(): void {}
