/** Replicas that share nothing but a PostgreSQL, and pay with the real TaskMarket CLI. */
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { startHttp } from '../../../src/index.js';
import { call, connectStdio, runCli } from '../../support/executable.js';
import { scratchFolder } from '../../support/scratch.js';
import { approvalIdIn, runInTerminal } from '../../support/terminal.js';
import { startPostgres, usePostgres } from '../support/postgres.js';
import { createWorkspace } from '../support/workspace.js';
import { newTask, previewed, startMarket } from '../taskmarket/paying.js';

/** One of its own, since the test stops it. */
async function startOwnPostgres() {
  const workspace = createWorkspace('postgres');
  onTestFinished(() => workspace.close());
  const { url, argv } = await startPostgres(workspace);
  return {
    url,
    crash: () => workspace.run('pg_ctl', ['stop', '--pgdata=data', '--mode=immediate']),
    restart: () => workspace.start('postgres', argv, 'SIGQUIT'),
  };
}

const onItsOwnMachine = (env: Record<string, string>) => ({ ...env, SPECGATE_STATE_DIR: scratchFolder() });

test('a preview on one replica is approved on a second and paid on a third', async () => {
  const { url } = await (await usePostgres()).createDatabase();
  const { env, payments } = await startMarket({}, { SPECGATE_DATABASE_URL: url });
  const [first, third] = await Promise.all(
    [1, 3].map(() => connectStdio(['serve', 'taskmarket'], { env: onItsOwnMachine(env) })),
  );
  const args = await previewed(first, 'create_task', newTask());
  const id = approvalIdIn((await call(first, 'create_task', args)).text);
  expect([(await runInTerminal(['approve', id], 'yes', onItsOwnMachine(env))).code, payments]).toEqual([0, []]);
  const codes = [(await call(third, 'create_task', args)).code, (await call(first, 'create_task', args)).code];
  expect([codes, payments.length]).toEqual([[undefined, 'NO_SUCH_TOKEN'], 1]);
});

test('while the database is away, only what needs it is refused, and all recovers unaided', async () => {
  const postgres = await startOwnPostgres();
  const client = await connectStdio(['serve', 'taskmarket', '--sandbox'], {
    env: { SPECGATE_DATABASE_URL: postgres.url },
  });
  const server = await startHttp({
    sandbox: true,
    port: 0,
    token: 'a-token-of-enough-length',
    databaseUrl: postgres.url,
  });
  onTestFinished(() => server.close());
  const observe = async () => [
    (await fetch(new URL('/ready', server.url))).status,
    (await call(client, 'preview_create_task', newTask())).code,
    (await call(client, 'search_tasks')).code,
  ];
  expect(await observe()).toEqual([200, undefined, undefined]);
  await postgres.crash();
  await expect.poll(observe, { timeout: 30_000 }).toEqual([503, 'SPEND_STATE_UNREADABLE', undefined]);
  await postgres.restart();
  await expect.poll(observe, { timeout: 30_000 }).toEqual([200, undefined, undefined]);
});

test('three replicas race for one cap and one limit, through kill -9 and a crash of PostgreSQL', async () => {
  const postgres = await startOwnPostgres();
  const { env, faults, payments, signed, requests } = await startMarket({}, { SPECGATE_DATABASE_URL: postgres.url });
  const cwd = scratchFolder({ 'policy.yaml': 'limits: [{ tools: taskmarket_search_tasks, calls: 30, per: 1h }]' });
  const serve = () =>
    connectStdio(['serve', 'taskmarket', '--unattended', '--config', 'policy.yaml'], {
      cwd,
      env: onItsOwnMachine(env),
    });
  const replicas = await Promise.all([serve(), serve(), serve()]);
  const tasks = Array.from({ length: 15 }, (_, index) => newTask({ description: `Task ${index}`, rewardUsdc: 0.5 }));
  const seen = new Set<string | undefined>();

  // Each fault strikes when the money has gone and the ledger does not know yet.
  faults.afterPayment = async () => {
    const { length } = payments;
    if (length === 2) for (const { pid } of replicas) process.kill(Number(pid), 'SIGKILL');
    if (length === 6) await postgres.crash().then(() => setTimeout(postgres.restart, 2000));
    return undefined;
  };

  async function attempt(index: number, task: object) {
    try {
      seen.add((await call(replicas[index], 'search_tasks', { limit: 7 })).code);
      const { code, data } = await call(replicas[index], 'preview_create_task', { ...task });
      return (
        code ??
        (await call(replicas[index], 'create_task', { ...task, confirmationToken: data.confirmationToken })).code
      );
    } catch {
      replicas[index] = await serve();
      return 'killed';
    }
  }
  // Every replica asks for every task, so they meet on requests as well as on the cap.
  await Promise.all(
    replicas.map(async (_, index) => {
      for (const task of index === 2 ? tasks.toReversed() : tasks) {
        for (;;) {
          const code = await attempt(index, task);
          seen.add(code);
          if (code === undefined || code === 'DAILY_CAP_EXCEEDED') break;
          await sleep(300);
        }
      }
    }),
  );

  expect([...seen]).toEqual(
    expect.arrayContaining(['killed', 'SPEND_STATE_UNREADABLE', 'DAILY_CAP_EXCEEDED', 'RATE_LIMITED']),
  );
  // Each replica can lose one counted call to the kill, and one to the crash, before it is sent.
  const searches = requests.filter(({ url }) => /[?&]limit=7\b/.test(url)).length;
  expect(searches).toBeLessThanOrEqual(30);
  expect(searches).toBeGreaterThanOrEqual(24);
  const readLedger = async () =>
    JSON.parse((await runCli(['spend'], { env })).stdout).payments as Record<string, string>[];
  const keys = [...new Set(signed.map(({ key }) => key))].sort();
  await expect
    .poll(async () => (await readLedger()).map(({ id, status }) => `${id} ${status}`).sort(), { timeout: 30_000 })
    .toEqual(keys.map((key) => `${key} paid`));
  const descriptions = new Set((await readLedger()).map(({ summary }) => summary[1]));
  expect([payments.length, keys.length, descriptions.size]).toEqual([10, 10, 10]);
});
