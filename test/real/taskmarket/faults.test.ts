/** Whatever goes wrong around the real CLI, no payment goes unrecorded and none is made twice. */
import { expect, test, vi } from 'vitest';
import { makeAddress, makeHash } from '../../../src/sandbox/made-up.js';
import { call } from '../../support/executable.js';
import { apiError, type Faults, WALLET } from '../../support/paying-api.js';
import { confirmed, newTask, previewed, quickCli, startMarket } from './paying.js';

const reused = (intentStatus: string) => apiError(409, 'idempotency_key_reused', { intentStatus });

test("the API's answer to a signed payment decides what becomes of the money", async () => {
  const { serve, faults, ledger } = await startMarket();
  const client = await serve();
  const rows = [
    [Response.json({ status: 'recording_pending' }, { status: 202 }), undefined, 'paid'],
    [apiError(409, 'intent_in_flight'), 'OUTCOME_UNKNOWN', 'held'],
    [reused('completed'), undefined, 'paid'],
    [reused('failed'), 'OUTCOME_UNKNOWN', 'held'],
    [apiError(400, 'payment_preflight_rejected'), 'CLI_FAILED', 'released'],
    [apiError(400, 'payment_already_spent'), 'OUTCOME_UNKNOWN', 'held'],
    [new Response('Bad gateway', { status: 502 }), 'OUTCOME_UNKNOWN', 'held'],
  ] as const;
  for (const [index, [answer, code, status]] of rows.entries()) {
    faults.before = (_, payment) => payment && answer;
    const result = await confirmed(client, 'create_task', newTask({ description: `Row ${index}`, rewardUsdc: 0.1 }));
    expect([index, result.code, (await ledger())[0].status]).toEqual([index, code, status]);
  }
  faults.before = ({ url, body }) =>
    url === '/api/tasks' && !body.includes('chainId') ? apiError(400, 'chain_required') : undefined;
  const { text } = await confirmed(client, 'create_task', newTask());
  expect([text, (await ledger())[0].status]).toEqual([
    expect.stringMatching(/^CLI_FAILED.*chain_required/),
    'released',
  ]);
}, 120_000);

test('after a lost answer, a new server finds the task and pays nothing more', async () => {
  const { serve, signed, market } = await startMarket({ afterPayment: () => 'drop' });
  const task = newTask({ rewardUsdc: 5, taskVisibility: 'unlisted' });
  expect((await confirmed(await serve(), 'create_task', task)).code).toBe('OUTCOME_UNKNOWN');
  const { data } = await confirmed(await serve(), 'create_task', task);
  expect([market.find(data.data.taskId)?.task.description, signed.length]).toEqual([task.description, 1]);
});

test('a lost rejection, award or cancellation is settled by reading the task', async () => {
  const { serve, signed, faults } = await startMarket({ afterPayment: () => 'drop' });
  const client = await serve();
  const taskId = makeHash('to award');
  const writes = [
    ['reject_submission', { taskId, worker: makeAddress('spammer'), reason: 'Spam' }],
    ['award_submissions', { taskId, winners: [{ worker: makeAddress('first worker'), shareBps: 10_000 }] }],
    ['cancel_task', { taskId: makeHash('to cancel') }],
  ] as const;
  for (const [tool, args] of writes) expect((await confirmed(client, tool, args)).code).toBe('OUTCOME_UNKNOWN');
  // This one never arrives, so no read may settle it.
  faults.before = (_, payment) => payment && 'drop';
  await confirmed(client, 'refund_expired_task', { taskId: makeHash('to refund') });

  const { data } = await call(client, 'get_spend_status');
  expect(data).toMatchObject({ fees: { spentUsdc: 0.003, heldUsdc: 0.001 }, unresolved: [{ id: signed[3].key }] });
  expect([(await confirmed(client, ...writes[1])).data.data, signed.length]).toEqual([
    { accepted: true, winners: 1 },
    4,
  ]);
}, 120_000);

test('when no read shows a lost payment, it goes again under its key and is charged once', async () => {
  const { serve, signed, payments, ledger } = await startMarket({
    afterPayment: () => 'drop',
    before: ({ url }) => (url.includes('inbox') ? apiError(500, 'unclassified') : undefined),
  });
  const client = await serve();
  await confirmed(client, 'create_task', newTask());
  expect((await confirmed(client, 'create_task', newTask())).data.note).toContain('id is not known');
  const [{ id, status }] = await ledger();
  expect([signed.map(({ key }) => key), payments.length, status]).toEqual([[id, id], 1, 'paid']);
});

test('a task that never arrived is not taken for its twin, whether it shows their difference or not', async () => {
  const { serve, faults, market } = await startMarket({ before: (_, payment) => payment && 'drop' });
  const client = await serve();
  const privately = (viewer: string) => newTask({ taskVisibility: 'private', allowedViewers: [makeAddress(viewer)] });
  await confirmed(client, 'create_task', privately('first worker'));
  faults.before = undefined;
  await confirmed(client, 'create_task', privately('second worker'));
  market.post('by hand', WALLET, { description: 'Count the bees', reward: '1000000', duration: 24 });
  expect((await call(client, 'get_spend_status')).data).toMatchObject({
    unresolved: [{ amountUsdc: 1 }],
    foundPaid: [],
  });
});

test('an award that never arrived is not sent for other work, nor taken for one with other shares', async () => {
  const { serve, faults } = await startMarket({ before: (_, payment) => payment && 'drop' });
  const client = await serve();
  const award = (shareBps: number, submissionId?: string) => ({
    taskId: makeHash('to award'),
    winners: [
      { worker: makeAddress('first worker'), shareBps, submissionId },
      { worker: makeAddress('second worker'), shareBps: 10_000 - shareBps },
    ],
  });
  await confirmed(client, 'award_submissions', award(9000));
  faults.before = undefined;
  expect((await call(client, 'preview_award_submissions', award(9000, 'other'))).code).toBe('OUTCOME_UNKNOWN');
  await confirmed(client, 'award_submissions', award(1000));
  expect((await call(client, 'get_spend_status')).data.fees).toMatchObject({ spentUsdc: 0.001, heldUsdc: 0.001 });
});

test('a CLI that outlasts its time leaves the money held', async () => {
  const TASKMARKET_CLI = quickCli({ first: "if (argv[1] === 'create') return setInterval(() => {}, 1000);" });
  const { serve, ledger } = await startMarket({}, { TASKMARKET_CLI, TASKMARKET_MCP_CLI_TIMEOUT_MS: '100' });
  expect([(await confirmed(await serve(), 'create_task', newTask())).code, (await ledger())[0].status]).toEqual([
    'OUTCOME_UNKNOWN',
    'held',
  ]);
});

test('a client that hears of progress, then cancels and leaves, loses no record', async () => {
  const { serve, faults, ledger, payments } = await startMarket();
  const client = await serve();
  const [cancel, onprogress] = [new AbortController(), vi.fn()];
  faults.afterPayment = async () => {
    cancel.abort();
    void client.close();
    await new Promise((resolve) => setTimeout(resolve, 100));
    return undefined;
  };
  const request = { name: 'create_task', arguments: await previewed(client, 'create_task', newTask()) };
  await expect(client.callTool(request, undefined, { signal: cancel.signal, onprogress })).rejects.toThrow();
  await expect.poll(async () => (await ledger())[0].status, { timeout: 30_000 }).toBe('paid');
  expect([payments.length, onprogress.mock.calls.length > 0]).toEqual([1, true]);
});

const KILL_SERVER = "process.kill(process.ppid, 'SIGKILL')";
const onCreate = (code: string) => `if (argv[1] === 'create') { ${code} }`;

test.each<[string, { first?: string; faults?: (kill: () => undefined) => Faults }]>([
  ['before the CLI sends anything', { first: onCreate(`return ${KILL_SERVER}`) }],
  ['as the CLI starts, which runs on alone', { first: onCreate(KILL_SERVER) }],
  [
    'with a signed payment lost on its way',
    { faults: (kill) => ({ before: (_, payment) => payment && (kill() ?? 'drop') }) },
  ],
  ['once the payment has settled', { faults: (kill) => ({ afterPayment: kill }) }],
  ['after the CLI has printed its result', { first: onCreate(`process.on('exit', () => ${KILL_SERVER})`) }],
])('kill -9 %s', async (_, { first, faults: faultsOf }) => {
  const { serve, faults, ledger, payments } = await startMarket();
  const doomed = await serve({ TASKMARKET_CLI: quickCli({ first }) });
  Object.assign(
    faults,
    faultsOf?.(() => void process.kill(Number(doomed.pid), 'SIGKILL')),
  );
  await expect(confirmed(doomed, 'create_task', newTask())).rejects.toThrow('Connection closed');
  const [held] = await ledger();
  expect(held).toMatchObject({ status: 'held', amount: '1000000' });

  Object.assign(faults, { before: undefined, afterPayment: undefined });
  const { data } = await confirmed(await serve(), 'create_task', newTask());
  expect([data.data.taskId, payments.map(({ key }) => key)]).toEqual([makeHash(`task ${held.id}`), [held.id]]);
  expect(await ledger()).toMatchObject([{ id: held.id, status: 'paid' }]);
});

test('8 servers that race for one cap never pass it', async () => {
  const { serve, signed, faults } = await startMarket();
  const clients = await Promise.all(Array.from({ length: 8 }, () => serve()));
  const calls = await Promise.all(
    clients.map((client, index) =>
      previewed(client, 'create_task', newTask({ description: `Task ${index}`, rewardUsdc: 2 })),
    ),
  );
  // The quotes, which come just before the reservations, are all answered at one moment.
  const waiting: (() => void)[] = [];
  faults.before = async ({ body }) => {
    if (!body.includes('chainId')) return undefined;
    await new Promise<void>((resolve) => {
      if (waiting.push(resolve) === clients.length) for (const release of waiting) release();
    });
  };
  const results = await Promise.all(clients.map((client, index) => call(client, 'create_task', calls[index])));
  expect(results.map(({ code }) => code ?? 'paid').sort()).toEqual([
    ...Array(6).fill('DAILY_CAP_EXCEEDED'),
    'paid',
    'paid',
  ]);
  expect(signed.map(({ value }) => value)).toEqual(['2000000', '2000000']);
}, 120_000);
