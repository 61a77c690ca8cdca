/** Many mixed calls from many clients against the built executable: `npm run test:soak [-- CALLS]`. */
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startBoard } from './board.js';
import { connectCaller, MIX } from './callers.js';

const CALLS = Number(process.argv[2] ?? 200_000);
const CLIENTS = 64;
const ROUNDS = 10;
const WARM_UP_ROUNDS = 2;
/** A leak of 20 bytes a call would pass this in a full run. */
const MOST_HEAP_GROWTH_MB = 3;
const MEMORY_PROBE = "process.on('message', () => { gc(); gc(); process.send(process.memoryUsage()); })";

const scratch = mkdtempSync(join(tmpdir(), 'specgate-soak-'));
const config = join(scratch, 'policy.json');
writeFileSync(config, JSON.stringify({ timeoutMs: 3000, maxSseSessions: 2 * CLIENTS, stateDir: scratch, quiet: true }));
const token = randomUUID();
const board = await startBoard();
const server = fork(
  join(import.meta.dirname, '../../../dist/cli.js'),
  ['serve', 'cerase', '--http', '--behind-gateway', '--port', '0', '--config', config],
  {
    env: { SPECGATE_TOKEN: token, CERASE_CONTROL_PLANE_URL: board.url },
    execArgv: ['--expose-gc', '--import', `data:text/javascript,${MEMORY_PROBE}`],
    stdio: ['ignore', 'inherit', 'pipe', 'ipc'],
  },
);
const exited = once(server, 'exit');
process.on('exit', () => {
  server.kill();
  rmSync(scratch, { recursive: true });
});
const greeting = String(await once(server.stderr, 'data'));
const [url] = /http\S+/.exec(greeting) ?? assert.fail(greeting);
server.stderr.pipe(process.stderr);

const callers = await Promise.all(Array.from({ length: CLIENTS }, (_, client) => connectCaller(url, token, client)));
const kinds = Object.entries(MIX).flatMap(([kind, share]) => Array(share).fill(kind));
const faults: string[] = [];
const heaps: number[] = [];
const megabytes = (bytes: number) => (bytes / 2 ** 20).toFixed(1);
const started = performance.now();
let made = 0;

for (let round = 1; round <= ROUNDS; round++) {
  await Promise.all(
    callers.map(async ({ calls }) => {
      while (made < (CALLS * round) / ROUNDS) {
        // 37 and 100 share no factor, so each hundred calls hold the exact mix, shuffled.
        const kind = kinds[(made++ * 37) % kinds.length];
        await calls[kind]().catch((error) => faults.push(`${kind}: ${error.message}`));
      }
    }),
  );
  server.send('memory');
  const [{ heapUsed, rss }] = await once(server, 'message');
  heaps.push(heapUsed);
  console.log(`${made} calls, ${faults.length} faults, heap ${megabytes(heapUsed)} MB, resident ${megabytes(rss)} MB`);
}

await Promise.all(callers.map(({ close }) => close()));
server.kill('SIGTERM');
const growth = megabytes(heaps[ROUNDS - 1] - heaps[WARM_UP_ROUNDS - 1]);
console.log(`${Math.round((performance.now() - started) / 1000)} s; the heap grew by ${growth} MB after warm-up`);
assert.deepEqual(faults.slice(0, 10), []);
assert.deepEqual(board.crossed, []);
assert.deepEqual(await exited, [0, null]);
assert.ok(Number(growth) < MOST_HEAP_GROWTH_MB, 'Memory is not flat.');
