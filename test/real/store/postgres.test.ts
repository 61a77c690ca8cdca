/** What only a shared database does. */
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { readUsage } from '../../../src/payments/budget.js';
import { earlierPayment, endAttempt, latestPayments, reserve } from '../../../src/payments/ledger.js';
import { issueToken, redeemToken } from '../../../src/payments/tokens.js';
import { moveStore, needsMove } from '../../../src/store/move.js';
import { openStore, type Store } from '../../../src/store/store.js';
import { unpackFixture } from '../../store/format-1/fixture.js';
import { call, connectStdio, runCli } from '../../support/executable.js';
import { freePort } from '../../support/free-port.js';
import { scratchFolder } from '../../support/scratch.js';
import { budget, codeOf, getNote, HOUR, offerOf, putNote, stopClock } from '../../support/store.js';
import { usePostgres } from '../support/postgres.js';
import { previewed } from '../taskmarket/paying.js';

const postgres = await usePostgres();

async function prepare() {
  const { url, query } = await postgres.createDatabase();
  const options = { stateDir: scratchFolder(), sandbox: false, databaseUrl: url };
  const embedded = openStore({ ...options, databaseUrl: undefined });
  return { url, query, options, embedded, open: (changes = {}) => openStore({ ...options, ...changes }) };
}

const pay = (store: Store, request: string, amount: number, { isLost = false } = {}) =>
  store.transact(async (transaction) => {
    const payment = await reserve(transaction, { request, budget, attemptMs: HOUR }, offerOf(amount));
    return endAttempt(transaction, payment, isLost ? undefined : { status: 'paid', result: {} });
  });
const readBudget = (store: Store) => store.transact((transaction) => readUsage(transaction, budget));

test('eight replicas that start at once make one schema, share one cap, and write no file', async () => {
  const { open, options } = await prepare();
  const codes = await Promise.all(Array.from({ length: 8 }, (_, index) => codeOf(pay(open(), String(index), 30))));
  expect(codes.sort()).toEqual([...Array(5).fill('DAILY_CAP_EXCEEDED'), 'ok', 'ok', 'ok']);
  expect(readdirSync(options.stateDir)).toEqual([]);
});

test('rehearsals are kept apart from real money', async () => {
  const { open, query } = await prepare();
  await pay(open({ sandbox: true }), 'a', 60);
  expect([(await readBudget(open())).spent, await query('select amount from specgate_sandbox.payments')]).toEqual([
    0n,
    '60',
  ]);
});

test("time comes from the database, so a replica's wrong clock frees nothing", async () => {
  const { open } = await prepare();
  await pay(open(), 'a', 60);
  stopClock()(72 * HOUR);
  expect((await readBudget(open())).spent).toBe(60n);
});

test('a role that owns only the schema is enough, whatever its default isolation level', async () => {
  const { url, query, open } = await prepare();
  const limited = new URL(url);
  const role = `role_${limited.pathname.slice(1)}`;
  await query(`create role ${role} login password 'p@ss/word'; create schema specgate authorization ${role};
    alter role ${role} set default_transaction_isolation = 'repeatable read'`);
  Object.assign(limited, { username: role, password: encodeURIComponent('p@ss/word') });
  const codes = await Promise.all(
    [...'abcd'].map((request) => codeOf(pay(open({ databaseUrl: limited.href }), request, 60))),
  );
  expect(codes.filter((code) => code !== 'DAILY_CAP_EXCEEDED')).toEqual(['ok']);
});

test('a connection that is cut refuses its transaction, and the next one works', async () => {
  const { open, query } = await prepare();
  const store = open();
  await putNote(store, 'kept');
  const cut = store.transact(async ({ db }) => {
    await db.deleteFrom('requests').execute();
    await query(
      `select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = current_database() and application_name = 'specgate'`,
    );
  });
  expect([await codeOf(cut), await getNote(store)]).toEqual(['SPEND_STATE_UNREADABLE', 'kept']);
});

test('the transactions that wait for a silent database share one attempt to connect', async () => {
  const sockets = [];
  const silent = createServer((socket) => sockets.push(socket)).listen(0, '127.0.0.1');
  await once(silent, 'listening');
  const databaseUrl = `postgres://specgate@127.0.0.1:${silent.address().port}/specgate`;
  const store = openStore({ stateDir: scratchFolder(), sandbox: false, databaseUrl });
  const codes = await Promise.all([1, 2, 3].map(() => codeOf(getNote(store))));
  silent.close();
  expect([codes, sockets.length]).toEqual([Array(3).fill('SPEND_STATE_UNREADABLE'), 1]);
  await expect(getNote(store)).rejects.toThrow('ECONNREFUSED');
});

test('a replica that freezes with the lock loses it, and its changes', async () => {
  const { open } = await prepare();
  const [frozen, other] = [open(), open()];
  await Promise.all([getNote(frozen), getNote(other)]);
  const late = frozen.transact(async ({ db }) => {
    await db.insertInto('requests').values({ request: 'late', paymentId: 'late' }).execute();
    await putNote(other, 'went on');
  });
  expect([await codeOf(late), await getNote(frozen)]).toEqual(['SPEND_STATE_UNREADABLE', 'went on']);
});

test('a running replica does not take a dropped schema for an empty ledger', async () => {
  const { open, query } = await prepare();
  const store = open();
  await pay(store, 'a', 60);
  await query('drop schema specgate cascade');
  expect([await codeOf(pay(store, 'b', 60)), await codeOf(pay(store, 'b', 60))]).toEqual(
    Array(2).fill('SPEND_STATE_UNREADABLE'),
  );
});

test('a move merges with what the database holds, fences the folder, and happens once', async () => {
  const { open, embedded, options } = await prepare();
  const binding = { action: 'buy', target: 'shop', args: {} };
  const token = await embedded.transact((transaction) => issueToken(transaction, binding, 'the plan', HOUR));
  await pay(embedded, 'a', 10);
  const held = await pay(embedded, 'both', 20, { isLost: true });
  await pay(open(), 'both', 30);
  await pay(embedded, 'b', 5);

  expect((await moveStore(options)).payments).toBe(3);
  expect(await readBudget(open())).toEqual({ spent: 45n, held: 20n, remaining: 35n });
  expect(await open().transact((transaction) => earlierPayment(transaction, 'both'))).toEqual(held);
  expect(await redeemToken(open(), token, binding)).toBe('the plan');
  await expect(pay(embedded, 'c', 1)).rejects.toThrow(/was moved to PostgreSQL.*set SPECGATE_DATABASE_URL/);

  expect((await moveStore(options)).payments).toBeUndefined();
  expect([await codeOf(redeemToken(open(), token, binding)), (await readBudget(open())).spent]).toEqual([
    'NO_SUCH_TOKEN',
    45n,
  ]);
  await expect(moveStore({ ...options, databaseUrl: (await prepare()).url })).rejects.toThrow('already');
});

test('a move that fails half way leaves nothing in the database, and is finished by the next', async () => {
  const { open, embedded, options, query } = await prepare();
  await embedded.transact(async (transaction) => {
    for (let count = 0; count < 600; count++)
      await reserve(transaction, { request: String(count), budget, attemptMs: 0 }, offerOf(0));
  });
  await pay(embedded, 'a', 10);
  await getNote(open());
  await query('alter table specgate.charges add constraint broken check (false)');
  const count = async () => (await open().transact((transaction) => latestPayments(transaction, 999))).length;
  expect([await codeOf(moveStore(options)), await count(), await codeOf(getNote(embedded))]).toEqual([
    'SPEND_STATE_UNREADABLE',
    0,
    'SPEND_STATE_UNREADABLE',
  ]);
  await query('alter table specgate.charges drop constraint broken');
  await moveStore(options);
  expect([await count(), (await readBudget(open())).spent]).toEqual([601, 10n]);
});

test('a machine pays nothing while its own ledger has spending that the database does not count', async () => {
  const { url, options } = await prepare();
  const local = { SPECGATE_STATE_DIR: options.stateDir };
  const shared = { ...local, SPECGATE_DATABASE_URL: url };
  const serve = (env: typeof local) => connectStdio(['serve', 'taskmarket', '--sandbox', '--unattended'], { env });
  const [before, after] = await Promise.all([serve(local), serve(shared)]);
  const task = { description: 'Count the bees', rewardUsdc: 3, durationHours: 24, source: 'user_authorized' };
  const [first, second] = [await previewed(before, 'create_task', task), await previewed(after, 'create_task', task)];
  expect((await call(before, 'create_task', first)).isError).toBe(false);

  const refusals = [await call(after, 'create_task', second), await call(after, 'preview_create_task', task)];
  for (const { text } of refusals) expect(text).toMatch(/^SPEND_STATE_UNREADABLE: .*specgate move-ledger/);
  expect(JSON.parse((await runCli(['spend', '--sandbox'], { env: shared })).stdout).payments).toEqual([]);
  await runCli(['move-ledger', '--sandbox'], { env: shared });
  expect((await call(after, 'create_task', second)).code).toBe('DAILY_CAP_EXCEEDED');
});

test('only a payment that is held, or was paid since the given time, needs a move', async () => {
  const { open, embedded } = await prepare();
  await pay(embedded, 'a', 10);
  const later = Date.now() + HOUR;
  expect([await needsMove(open()), await needsMove(open(), later)]).toEqual([true, false]);
  await pay(embedded, 'b', 10, { isLost: true });
  expect(await needsMove(open(), later)).toBe(true);
});

test("one command moves the release's ledger, which doctor asks for until then", async () => {
  const { url } = await prepare();
  const { env: embedded, facts } = unpackFixture();
  const env = { ...embedded, SPECGATE_DATABASE_URL: url };
  const away = { ...env, SPECGATE_DATABASE_URL: `postgres://me:hunter2@127.0.0.1:${await freePort()}/db` };
  const examine = async (variables: typeof env) => {
    const { stdout } = await runCli(['doctor', 'lax'], { env: variables });
    expect(stdout).not.toContain(new URL(variables.SPECGATE_DATABASE_URL).password);
    return stdout;
  };
  expect(await examine(away)).toMatch(/^FAILED +database +.*ECONNREFUSED/m);
  expect((await runCli(['move-ledger'], { env: away })).stderr).toContain('ECONNREFUSED');
  expect(await examine(env)).toMatch(/^FAILED +database +.*specgate move-ledger/m);

  expect((await runCli(['move-ledger'], { env })).stdout).toContain('with 4 payments');
  expect(JSON.parse((await runCli(['spend'], { env })).stdout).payments).toMatchObject(facts.payments);
  expect((await runCli(['spend'], { env: embedded })).stderr).toContain('was moved to');
  expect(await examine(env)).toMatch(/^ok +database +PostgreSQL/m);
});
