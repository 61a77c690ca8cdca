/** The embedded store under a running server. `prlimit` stands in for a full disk, since it needs no privilege. */
import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, connectStdio, runCli } from '../../support/executable.js';
import { scratchFolder } from '../../support/scratch.js';
import { confirmed, newTask } from '../taskmarket/paying.js';

const serve = (stateDir: string) =>
  connectStdio(['serve', 'taskmarket', '--sandbox', '--unattended', '--state-dir', stateDir]);
const observe = async (client: Awaited<ReturnType<typeof serve>>, task = newTask()) => [
  (await call(client, 'preview_create_task', task)).code,
  (await call(client, 'search_tasks')).code,
];

test.runIf(process.platform === 'linux')(
  'a full disk refuses previews, and a freed one works with nothing lost',
  async () => {
    const stateDir = scratchFolder();
    const client = await serve(stateDir);
    const allow = (bytes: number | string) => execFileSync('prlimit', [`--pid=${client.pid}`, `--fsize=${bytes}:`]);
    for (const bytes of [0, 4096, 30_000]) {
      allow(bytes);
      expect(await observe(client)).toEqual(['SPEND_STATE_UNREADABLE', undefined]);
    }
    allow('unlimited');
    expect((await confirmed(client, 'create_task', newTask())).code).toBeUndefined();
    allow(statSync(join(stateDir, 'sandbox/state.db')).size);
    expect(await observe(client, newTask({ description: 'x'.repeat(9000) }))).toEqual([
      'SPEND_STATE_UNREADABLE',
      undefined,
    ]);
    allow('unlimited');
    expect((await call(client, 'get_spend_status')).data.rewards.spentUsdc).toBe(1);
  },
);

test('a page of junk stops payments, and neither the running server nor the next one', async () => {
  const stateDir = scratchFolder();
  const file = join(stateDir, 'sandbox/state.db');
  const running = await serve(stateDir);
  await confirmed(running, 'create_task', newTask());
  // Junk that arrives during a commit passes for that commit's own change, so the payment's activity is awaited.
  const readActivity = async () => (await runCli(['activity', '--sandbox', '--state-dir', stateDir])).stdout;
  await expect.poll(readActivity, { timeout: 30_000 }).toContain('create_task');
  writeFileSync(file, readFileSync(file).fill(0xa5, 3 * 4096, 4 * 4096), { flag: 'r+' });
  expect(await observe(await serve(stateDir))).toEqual(['SPEND_STATE_UNREADABLE', undefined]);
  expect(await observe(running)).toEqual(['SPEND_STATE_UNREADABLE', undefined]);
});
