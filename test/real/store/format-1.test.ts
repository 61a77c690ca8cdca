/** The upgrade from release 0.1.0, with that release and the real TaskMarket CLI running. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { FIXTURE, unpackFixture } from '../../store/format-1/fixture.js';
import { CLI, call, connectStdio, environment, runCli } from '../../support/executable.js';
import { apiError } from '../../support/paying-api.js';
import { scratchFolder } from '../../support/scratch.js';
import { approvalIdIn, runInTerminal } from '../../support/terminal.js';
import { confirmed, newTask, previewed, startMarket } from '../taskmarket/paying.js';
import { findReleasedCli } from './released.js';

const task = (description: string, rewardUsdc: number) => newTask({ description, rewardUsdc });
const listPayments = async (env: Record<string, string>, cli?: string) =>
  JSON.parse((await runCli(['spend', '--json'], { env, cli })).stdout).payments;

test('all that the release stored moves, and the release pays no more, though it still runs', async () => {
  const cli = findReleasedCli();
  const today = new Date().toISOString().slice(0, 10);
  const former = join(scratchFolder({ 'spend.json': JSON.stringify({ date: today, spentUsdc: 0.25 }) }), 'spend.json');
  const { env, faults, payments, serve } = await startMarket({}, { TASKMARKET_MCP_SPEND_STATE_FILE: former });
  const old = await connectStdio(['serve', 'taskmarket', '--unattended'], { env, cli });
  const oldAsking = await connectStdio(['serve', 'taskmarket'], { env, cli });

  const paid = await confirmed(old, 'create_task', task('Paid', 1));
  faults.before = (_, payment) => payment && apiError(400, 'payment_preflight_rejected');
  await confirmed(old, 'create_task', task('Released', 0.1));
  faults.before = (_, payment) => payment && 'drop';
  await confirmed(old, 'create_task', task('Held', 0.5));
  const unused = await previewed(old, 'create_task', task('Previewed', 0.2));
  const approved = await previewed(old, 'create_task', task('Approved', 0.3));
  const approvedId = approvalIdIn((await call(oldAsking, 'create_task', approved)).text);
  await runInTerminal(['approve', approvedId], 'yes', env, cli);
  const waiting = await previewed(old, 'create_task', task('Waiting', 0.4));
  const waitingId = approvalIdIn((await call(oldAsking, 'create_task', waiting)).text);

  let arrive = () => {};
  const arrived = new Promise<void>((resolve) => {
    faults.before = (_, payment) =>
      payment &&
      new Promise((proceed) => {
        arrive = () => proceed(undefined);
        resolve();
      });
  });
  const inFlight = confirmed(old, 'create_task', task('In flight', 2));
  await arrived;
  faults.before = undefined;
  const before = await listPayments(env, cli);
  expect(before.map(({ status }: { status: string }) => status)).toEqual(['held', 'held', 'released', 'paid']);
  if (process.env.WRITE_FIXTURE) {
    const ledger = readFileSync(join(env.SPECGATE_STATE_DIR, 'live/state.mdb'));
    const facts = {
      writtenAt: Date.now(),
      target: `${env.TASKMARKET_API_URL}/api`,
      unused,
      approvedId,
      waitingId,
      payments: before,
    };
    writeFileSync(join(FIXTURE, 'state.mdb.gz'), gzipSync(ledger, { level: 9 }));
    writeFileSync(join(FIXTURE, 'facts.json'), JSON.stringify(facts, null, 2));
  }

  expect(await listPayments(env)).toMatchObject(before);
  arrive();
  expect(JSON.stringify((await inFlight).result)).toContain('stays held');
  const refusal = await call(old, 'create_task', unused);
  expect([refusal.code, refusal.text, payments.length]).toEqual([
    'SPEND_STATE_UNREADABLE',
    expect.stringContaining('upgrade'),
    2,
  ]);

  const [next, asking] = [await serve(), await connectStdio(['serve', 'taskmarket'], { env })];
  expect((await confirmed(next, 'create_task', task('Paid', 1))).data.data).toEqual(paid.data.data);
  expect([(await confirmed(next, 'create_task', task('In flight', 2))).code, payments.length]).toEqual([undefined, 2]);
  await confirmed(next, 'create_task', task('Held', 0.5));
  expect(payments[2].key).toBe(before[1].id);
  expect((await runInTerminal(['approve', waitingId], 'yes', env)).code).toBe(0);
  const results = [
    await call(next, 'create_task', unused),
    await call(asking, 'create_task', approved),
    await call(asking, 'create_task', waiting),
  ];
  expect([results.map(({ code }) => code), payments.length]).toEqual([[undefined, undefined, undefined], 6]);
  expect((await call(next, 'get_spend_status')).data.rewards).toMatchObject({ spentUsdc: 4.65, heldUsdc: 0 });

  const restored = scratchFolder({
    'live/state.mdb': readFileSync(join(env.SPECGATE_STATE_DIR, 'live/state.mdb.backup')),
  });
  expect(await listPayments({ SPECGATE_STATE_DIR: restored }, cli)).toMatchObject(before);
});

test('the release cannot begin a second ledger beside a new one', async () => {
  const env = { SPECGATE_STATE_DIR: scratchFolder() };
  await listPayments(env);
  const { stderr } = await runCli(['spend'], { env, cli: findReleasedCli() });
  expect([stderr, existsSync(join(env.SPECGATE_STATE_DIR, 'live/state.mdb'))]).toEqual([
    expect.stringContaining('cannot be used'),
    false,
  ]);
});

test('eight processes that start at once migrate it once', async () => {
  const { env, facts } = unpackFixture();
  expect(await Promise.all(Array.from({ length: 8 }, () => listPayments(env)))).toMatchObject(
    Array(8).fill(facts.payments),
  );
});

test.each(['state.db', 'state.mdb-lock', 'state.mdb.backup', 'state.mark'])(
  'a migration that is killed as %s appears is whole after the next start',
  async (name) => {
    const { env, facts, folder } = unpackFixture();
    const pristine = scratchFolder();
    cpSync(folder, pristine, { recursive: true });
    for (const delayMs of [0, 10, 30, 60]) {
      rmSync(folder, { recursive: true });
      cpSync(pristine, folder, { recursive: true });
      const child = spawn(process.execPath, [CLI, 'spend'], { env: environment(env), stdio: 'ignore', detached: true });
      const exited = once(child, 'exit');
      while (!existsSync(join(folder, name)) && child.exitCode === null) await sleep(1);
      await sleep(delayMs);
      // The group holds the reader too.
      if (child.exitCode === null) process.kill(-Number(child.pid), 'SIGKILL');
      await exited;
      expect(await listPayments(env)).toMatchObject(facts.payments);
    }
  },
);

test('junk in any page of the old file is refused, or was in a page that held nothing', async () => {
  const outcomes = new Set<string>();
  for (let start = 0; start < unpackFixture().bytes.length; start += 4096) {
    const { env, facts, folder, bytes } = unpackFixture();
    writeFileSync(join(folder, 'state.mdb'), bytes.fill(0xa5, start, start + 4096));
    const { code, stdout, stderr } = await runCli(['spend', '--json'], { env });
    if (code === 0) expect(JSON.parse(stdout).payments).toMatchObject(facts.payments);
    else expect(stderr).toContain('state.mdb cannot be migrated');
    outcomes.add(code === 0 ? 'whole' : 'refused');
  }
  expect(outcomes).toContain('refused');
});
