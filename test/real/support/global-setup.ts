import { fork } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isPoolRunning, makeUniqueName, SHARED_SOCKET } from './pool-client.js';
import { CACHE } from './programs.js';

/** Gives the run a pool of servers: the shared one if it is running, or else one that ends with the run. */
export default async function providePool() {
  // Test files have a scratch home, from which they would work out another folder.
  process.env.REAL_SERVERS_CACHE = CACHE;
  if (await isPoolRunning(SHARED_SOCKET)) return undefined;

  process.env.REAL_SERVERS_SOCKET = join(tmpdir(), `${makeUniqueName('specgate-pool-')}.sock`);
  const pool = fork(join(import.meta.dirname, 'pool.ts'), { execArgv: ['--import', 'tsx'] });
  const exited = once(pool, 'exit');
  await Promise.race([once(pool, 'message'), exited]);
  if (!pool.connected) throw new Error('The pool of real servers did not start.');
  return async () => {
    pool.kill();
    await exited;
  };
}
