import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { freePort } from '../../support/free-port.js';
import { makeUniqueName, requestServer } from './pool-client.js';
import { findProgram } from './programs.js';
import type { Workspace } from './workspace.js';

/** Runs SQL through PostgreSQL's own client, and gives a line for each row, with `|` between its columns. */
async function runSql(url: string, sql: string) {
  const args = ['--no-psqlrc', '--quiet', '--tuples-only', '--no-align', '--dbname', url, '--command', sql];
  return (await promisify(execFile)(findProgram('postgres', 'psql'), args)).stdout.trimEnd();
}

export async function startPostgres(workspace: Workspace, { fsync = 'off' } = {}) {
  const [port, password] = [await freePort(), randomUUID()];
  const login = ['--username=postgres', '--auth=scram-sha-256', `--pwfile=${workspace.write('password', password)}`];
  await workspace.run('initdb', ['--pgdata=data', '--encoding=UTF8', '--no-sync', ...login]);
  const settings = [`--port=${port}`, '--listen_addresses=127.0.0.1', '--unix_socket_directories=', `--fsync=${fsync}`];
  const argv = ['-D', 'data', ...settings];
  // SIGQUIT is its quickest stop that still ends its workers and frees their shared memory.
  await workspace.start('postgres', argv, 'SIGQUIT');
  const url = `postgres://postgres:${password}@127.0.0.1:${port}/postgres`;
  await workspace.waitUntil(() => runSql(url, 'select 1'));
  return { url, argv };
}

/** The run's PostgreSQL, as its superuser. */
export async function usePostgres() {
  const postgres = await requestServer<Awaited<ReturnType<typeof startPostgres>>>('postgres');

  async function createDatabase() {
    const name = makeUniqueName('db_');
    await runSql(postgres.url, `create database ${name}`);
    const url = new URL(name, postgres.url).href;
    return { url, query: (sql: string) => runSql(url, sql) };
  }

  return { ...postgres, createDatabase };
}
