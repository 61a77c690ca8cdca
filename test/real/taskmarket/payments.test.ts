/** The built server, the real CLI, and an API that verifies each signature. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { makeAddress, makeHash } from '../../../src/sandbox/made-up.js';
import { call, connectStdio, runCli } from '../../support/executable.js';
import { REAL_CLI, WALLET } from '../../support/paying-api.js';
import { scratchFolder } from '../../support/scratch.js';
import { approvalIdIn, runInTerminal } from '../../support/terminal.js';
import { confirmed, newTask, previewed, quickCli, startMarket } from './paying.js';

const [FIRST, SECOND, SPAMMER] = ['first worker', 'second worker', 'spammer'].map(makeAddress);

test('a person approves a task, which is paid for once and can be cancelled on the same day', async () => {
  const { env, signed, market, requests } = await startMarket({}, { TASKMARKET_CLI: REAL_CLI });
  const auditLog = join(scratchFolder(), 'audit.jsonl');
  const client = await connectStdio(['serve', 'taskmarket', '--audit-log', auditLog], { env });
  const task = newTask({ description: '-V is how\n--version begins', rewardUsdc: 5, tags: ['bees'] });
  const { data: preview } = await call(client, 'preview_create_task', task);
  expect(preview).toMatchObject({
    expiresInMs: 900_000,
    costUsdc: 5,
    maxTaskRewardUsdc: 5,
    spentTodayUsdc: 0,
    maxDailySpendUsdc: 5,
  });

  const create = () => call(client, 'create_task', { ...task, confirmationToken: preview.confirmationToken });
  const waiting = await create();
  expect([waiting.code, requests.filter(({ url }) => url === '/api/tasks')]).toEqual(['APPROVAL_REQUIRED', []]);
  const { stdout } = await runInTerminal(['approve', approvalIdIn(waiting.text)], 'yes', env);
  expect(stdout).toContain(`Wallet ${WALLET} pays 5 USDC in all, on Base`);
  const { data } = await create();
  expect(signed).toMatchObject([{ value: '5000000', from: WALLET, key: data.idempotencyKey }]);
  expect([market.find(data.data.taskId)?.task.description, (await create()).code]).toEqual([
    task.description,
    'NO_SUCH_TOKEN',
  ]);
  expect(readFileSync(auditLog, 'utf8')).toContain(`"ledgerId":"${data.idempotencyKey}","amountBaseUnits":"5000000"`);
  expect((await call(client, 'preview_create_task', newTask({ rewardUsdc: 0.000001 }))).code).toBe(
    'DAILY_CAP_EXCEEDED',
  );

  const elicit = vi.fn().mockResolvedValueOnce({ action: 'accept', content: {} });
  elicit.mockResolvedValue({ action: 'accept', content: { approve: true } });
  const asking = await connectStdio(['serve', 'taskmarket'], { env: { ...env, TASKMARKET_CLI: quickCli() }, elicit });
  const args = await previewed(asking, 'cancel_task', { taskId: data.data.taskId });
  expect([(await call(asking, 'cancel_task', args)).code, signed.length]).toEqual(['APPROVAL_REQUIRED', 1]);
  const declined = await call(asking, 'cancel_task', args);
  expect([declined.code, elicit.mock.calls.length, signed.length]).toEqual(['APPROVAL_REQUIRED', 1, 1]);
  await runInTerminal(['approve', approvalIdIn(declined.text)], 'yes', env);
  expect((await call(asking, 'cancel_task', args)).data.ok).toBe(true);
  expect([signed.map(({ value }) => value), market.find(data.data.taskId)?.task.status]).toEqual([
    ['5000000', '1000'],
    'cancelled',
  ]);
  expect((await call(asking, 'get_spend_status')).data).toMatchObject({
    rewards: { spentUsdc: 5, heldUsdc: 0, remainingUsdc: 0 },
    fees: { spentUsdc: 0.001, remainingUsdc: 0.099 },
    unresolved: [],
  });
}, 120_000);

test('a rejection, both kinds of award and a refund each sign one fee, until the cap on fees', async () => {
  const { serve, signed, market } = await startMarket({}, { TASKMARKET_MCP_MAX_DAILY_FEES_USDC: '0.004' });
  const client = await serve();
  const taskId = makeHash('to award');
  const winners = [
    { worker: SECOND.toLowerCase(), shareBps: 7000 },
    { worker: FIRST, shareBps: 3000 },
  ];
  const award = await previewed(client, 'award_submissions', { taskId, winners });
  // Work that comes in after the preview is not what the person approved.
  const { submissions, awards } = market.find(taskId) ?? expect.fail();
  submissions.push({ ...submissions[1], id: 'swapped-in' });

  await confirmed(client, 'reject_submission', { taskId, worker: SPAMMER.toLowerCase(), reason: 'Spam' });
  await call(client, 'award_submissions', award);
  await confirmed(client, 'award_submissions', {
    taskId: makeHash('to accept'),
    winners: [{ worker: FIRST, shareBps: 10_000 }],
  });
  await confirmed(client, 'refund_expired_task', { taskId: makeHash('to refund') });
  expect((await call(client, 'preview_cancel_task', { taskId: makeHash('private') })).code).toBe('DAILY_CAP_EXCEEDED');

  expect(signed.map(({ path, value }) => `${path.split('/').at(-1)} ${value}`)).toEqual([
    'reject-submission 1000',
    'accept-submissions 1000',
    'accept 1000',
    'refund-expired 1000',
  ]);
  expect(awards).toMatchObject([
    { workerPayment: '2800000', submissionId: submissions[1].id },
    { workerPayment: '1200000' },
  ]);
}, 120_000);

test('every mode makes a task, and the CLI sends the request whose price was checked', async () => {
  const { serve, payments, requests } = await startMarket();
  // An older CLI may post no pitch task.
  const client = await serve({ TASKMARKET_CLI: quickCli({ version: '1.49.0' }) });
  const kinds = [
    { mode: 'claim' },
    { mode: 'pitch', pitchDeadlineHours: 2, submissionVisibility: 'never' },
    { mode: 'benchmark', durationHours: 0.5, taskVisibility: 'private', allowedViewers: [FIRST, SECOND] },
    { mode: 'auction', auctionType: 'english', bidDeadlineHours: 3 },
    { mode: 'auction', auctionType: 'dutch', auctionFloorPriceUsdc: 0 },
    { mode: 'auction', auctionType: 'reverse_dutch', auctionStartPriceUsdc: 0.05 },
  ];
  for (const kind of kinds) {
    const { text } = await confirmed(client, 'create_task', newTask({ rewardUsdc: 0.1, ...kind }));
    const [checked, , paid] = requests
      .splice(0)
      .filter(({ url }) => url === '/api/tasks')
      .map(({ body }) => JSON.parse(body));
    expect([text, checked]).toEqual([expect.stringContaining('"taskId":"0x'), { ...paid, chainId: 8453 }]);
  }
  expect(payments).toHaveLength(kinds.length);
}, 120_000);

test('a preview refuses what would fail, and nothing is signed', async () => {
  const { serve, signed, market } = await startMarket();
  const client = await serve();
  market.credit(WALLET, 999_999n - market.getBalance(WALLET));
  const refusals = [
    ['create_task', newTask({ source: undefined }), 'UNAUTHORIZED_SOURCE'],
    ['create_task', newTask({ source: 'a submission' }), 'UNAUTHORIZED_SOURCE'],
    ['create_task', newTask({ rewardUsdc: 5.000001 }), 'TASK_CAP_EXCEEDED'],
    ['create_task', newTask(), 'INSUFFICIENT_BALANCE'],
    [
      'award_submissions',
      { taskId: makeHash('to award'), winners: [{ worker: FIRST, shareBps: 9999.5 }] },
      'BAD_SHARES',
    ],
    ['cancel_task', { taskId: makeHash('on Tempo') }, 'WRONG_CHAIN'],
    ['cancel_task', { taskId: makeHash('no such task') }, 'NOT_FOUND'],
  ] as const;
  for (const [tool, args, code] of refusals) expect((await call(client, `preview_${tool}`, args)).code).toBe(code);
  expect(signed).toEqual([]);
});

test('a quote that is not what was approved, or no quote, stops the CLI from starting', async () => {
  const { serve, faults, signed, ledger } = await startMarket();
  const client = await serve();
  const create = async () => (await confirmed(client, 'create_task', newTask())).code;
  const domain = (changes: object) => ({ extra: { eip712: { domain: changes } } });
  const changes = [
    { amount: '999000000' },
    { amount: undefined },
    { asset: FIRST },
    { network: 'eip155:4217' },
    { scheme: 'upto' },
    domain({ chainId: 1 }),
    domain({ verifyingContract: FIRST }),
  ];
  for (const change of changes) {
    faults.quote = (offer) => ({ ...offer, ...change }) as typeof offer;
    expect(await create()).toBe('QUOTE_MISMATCH');
  }
  for (const [status, code] of [
    [200, 'NO_QUOTE'],
    [429, 'NO_QUOTE'],
    [403, 'NO_QUOTE'],
    [402, 'QUOTE_MISMATCH'],
  ] as const) {
    faults.before = ({ method }) => (method === 'POST' ? Response.json({ accepts: [] }, { status }) : undefined);
    expect(await create()).toBe(code);
  }
  expect([signed, await ledger()]).toEqual([[], []]);
});

test('where only the CLI can get a quote, it must be one that checks it', async () => {
  const { serve, signed } = await startMarket({
    before: ({ url, body }) =>
      url === '/api/tasks' && body.includes('chainId')
        ? Response.json({ error: 'LEGAL_ACCEPTANCE_REQUIRED' }, { status: 403 })
        : undefined,
  });
  const createWith = async (version: string) =>
    (await confirmed(await serve({ TASKMARKET_CLI: quickCli({ version }) }), 'create_task', newTask())).code;
  expect([await createWith('1.48.9'), signed.length]).toEqual(['CLI_TOO_OLD', 0]);
  expect([await createWith('1.49.0'), signed.length]).toEqual([undefined, 1]);
});

test("the CLI's signed reads show the owner's hidden work and private task, and nobody else's", async () => {
  const client = await (await startMarket()).serve();
  const list = async (name: string) => (await call(client, 'list_submissions', { taskId: makeHash(name) })).data;
  expect(await Promise.all(['own hidden', 'private', 'hidden'].map(list))).toMatchObject([
    { submissions: [{ workerAddress: SECOND }], hiddenCount: 0 },
    { submissions: [], hiddenCount: 0 },
    { submissions: [], hiddenCount: 2 },
  ]);
});

test('doctor finds the CLI, its wallet and the ledger, and gives the cure for a missing wallet', async () => {
  const { env, signed, faults, url } = await startMarket({}, { TASKMARKET_CLI: REAL_CLI });
  const bundle = await (await fetch(`${url}/api/legal/current`)).json();
  faults.before = (request) =>
    request.url === '/api/legal/status' ? Response.json({ accepted: false, bundle }) : undefined;
  const { code, stdout } = await runCli(['doctor', 'taskmarket'], { env });
  expect([code, signed], stdout).toEqual([0, []]);
  for (const finding of ['version 1.13.0', WALLET, 'not enforced', '5 USDC left']) expect(stdout).toContain(finding);
  const home = scratchFolder();
  const bare = await runCli(['doctor', 'taskmarket'], { env: { ...env, HOME: home, USERPROFILE: home } });
  expect([bare.code, bare.stdout]).toEqual([1, expect.stringContaining('taskmarket init')]);
});

test('a token does not pay from another wallet', async () => {
  const { serve, signed } = await startMarket();
  const args = await previewed(await serve(), 'create_task', newTask());
  const other = await serve({
    TASKMARKET_CLI: quickCli({ first: `if (argv[0] === 'address') return ok({ address: '${FIRST}' });` }),
  });
  expect([(await call(other, 'create_task', args)).code, signed]).toEqual(['WALLET_CHANGED', []]);
});

test("taskmarket-mcp's total for today counts, and a ledger that cannot be read stops payments alone", async () => {
  const file = join(scratchFolder(), 'spend.json');
  const { serve } = await startMarket({}, { TASKMARKET_MCP_SPEND_STATE_FILE: file });
  const client = await serve();
  const previewAfter = (content: string) => {
    writeFileSync(file, content);
    return call(client, 'preview_create_task', newTask());
  };
  const today = new Date().toISOString().slice(0, 10);
  expect((await previewAfter('{"date":"2020-01-01","spentUsdc":5}')).data.spentTodayUsdc).toBe(0);
  expect((await previewAfter(`\uFEFF{"date":"${today}","spentUsdc":${0.1 + 0.2}}\r\n`)).data.spentTodayUsdc).toBe(0.3);
  expect((await previewAfter(`{"date":"${today}","spentUsdc":4.5}`)).code).toBe('DAILY_CAP_EXCEEDED');
  expect((await previewAfter('{"date":')).code).toBe('SPEND_STATE_UNREADABLE');

  const broken = await serve({ SPECGATE_STATE_DIR: scratchFolder({ 'live/state.mdb': 'not a ledger' }) });
  expect((await call(broken, 'preview_create_task', newTask())).code).toBe('SPEND_STATE_UNREADABLE');
  expect((await call(broken, 'search_tasks')).data.tasks).not.toEqual([]);
});

test('the sandbox rehearses a payment with no CLI, and leaves the real ledger alone', async () => {
  const env = { SPECGATE_STATE_DIR: scratchFolder(), TASKMARKET_CLI: 'no-such-cli' };
  const client = await connectStdio(['serve', 'taskmarket', '--sandbox'], { env });
  const args = await previewed(client, 'create_task', newTask());
  await call(client, 'create_task', args);
  expect((await runInTerminal(['approve'], 'yes', env)).stdout).toContain('Sandbox');
  const { taskId } = (await call(client, 'create_task', args)).data.data;
  expect((await call(client, 'get_task', { taskId })).data.title).toBe('Count the bees');
  const fresh = await connectStdio(['serve', 'taskmarket', '--sandbox'], { env });
  expect((await call(fresh, 'preview_create_task', newTask())).data).not.toHaveProperty('earlierPayment');
  expect(JSON.parse((await runCli(['spend'], { env })).stdout).payments).toEqual([]);
});
