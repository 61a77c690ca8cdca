/** One connection to the SQLite file, through libsql. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { CompiledQuery, QueryResult } from 'kysely';
import Database from 'libsql';
import { StoreFault } from './fault.js';
import type { Revision } from './revision.js';

type Statement = Database.Statement<[readonly unknown[]]>;

const MOST_STATEMENTS = 200;
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export class SqliteFile {
  private readonly database: Database.Database;
  private readonly statements = new Map<string, Statement>();

  constructor(path: string) {
    this.database = new Database(path);
  }

  query<Row>({ sql, parameters }: Pick<CompiledQuery, 'sql' | 'parameters'>): QueryResult<Row> {
    const statement = this.statements.get(sql) ?? this.prepare(sql);
    if (this.statements.size >= MOST_STATEMENTS) this.statements.clear();
    this.statements.set(sql, statement);
    if (statement.reader) return { rows: statement.all(parameters).map(decodeRow) as Row[] };
    return { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) };
  }

  /** SQLite's own waiting would block the thread, and with it every call that needs no store. */
  async execWhenFree(sql: string, deadline: number): Promise<void> {
    for (let tries = 1; ; tries++) {
      try {
        this.database.exec(sql);
        return;
      } catch (error) {
        if (!(error instanceof Database.SqliteError) || error.code !== 'SQLITE_BUSY') throw error;
        if (performance.now() > deadline) throw new StoreFault('another process keeps it locked', 'Try again later.');
        await sleep(Math.random() * Math.min(tries, 20));
      }
    }
  }

  /** A query notices only the pages that it reads, so each connection first has them all checked. */
  refuseDamaged(): void {
    this.database.exec('pragma shrink_memory');
    // The names of columns are text too.
    this.query({ sql: 'select sql from sqlite_schema', parameters: [] });
    if (this.read<{ verdict: string }>('quick_check as verdict from pragma_quick_check(1)').verdict !== 'ok') {
      throw new Error('state.db is damaged');
    }
  }

  readRevision(): Revision {
    return this.read('application_id as ledger, user_version as count from pragma_application_id, pragma_user_version');
  }

  writeRevision({ ledger, count }: Revision): void {
    this.database.exec(`pragma application_id = ${ledger}; pragma user_version = ${count}`);
  }

  countChanges(): number {
    return this.read<{ changes: number }>('total_changes() as changes').changes;
  }

  /** False when it fails. SQLite then rolls back from the journal, the next time that anyone opens the file. */
  rollback(): boolean {
    try {
      if (this.database.inTransaction) this.database.exec('rollback');
      return true;
    } catch {
      return false;
    }
  }

  close(): void {
    this.rollback();
    this.database.close();
  }

  /** libsql aborts the process on text that is not UTF-8, so a selection gives its text as bytes. */
  private prepare(sql: string): Statement {
    const statement: Statement = this.database.prepare(sql);
    if (!/^\s*select\b/i.test(sql)) return statement;
    const names = statement.columns().map(({ name }) => `"${name.replaceAll('"', '""')}"`);
    const columns = names.map((name) => `iif(typeof(${name}) = 'text', cast(${name} as blob), ${name}) as ${name}`);
    return this.database.prepare(`select ${columns.join(', ')} from (${sql})`);
  }

  private read<Row>(selection: string): Row {
    const [row] = this.query<Row>({ sql: `select ${selection}`, parameters: [] }).rows;
    if (!row) throw new Error('state.db is damaged');
    return row;
  }
}

function decodeRow(row: unknown): unknown {
  try {
    const columns = Object.entries(Object(row));
    return Object.fromEntries(
      columns.map(([name, value]) => [name, value instanceof ArrayBuffer ? utf8.decode(value) : value]),
    );
  } catch {
    throw new Error('state.db is damaged');
  }
}
