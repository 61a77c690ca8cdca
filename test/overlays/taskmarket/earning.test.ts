import { createHash } from 'node:crypto';
import { readdirSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hoursFromNow, makeHash } from '../../../src/sandbox/made-up.js';
import { getKey, handIn } from '../../../src/sandbox/taskmarket/deliveries.js';
import { assign } from '../../../src/sandbox/taskmarket/market.js';
import { planAward } from '../../../src/sandbox/taskmarket/requester-writes.js';
import { FIRST, SANDBOX_WALLET } from '../../../src/sandbox/taskmarket/seed.js';
import { scratchFolder } from '../../support/scratch.js';
import { stopClock } from '../../support/store.js';
import { failure, rehearse } from './rehearsal.js';

const about = (name: string, more = {}) => ({ taskId: makeHash(name), ...more });
const files = [{ name: 'work.md', text: 'Done.' }];
const TOKEN = `ghp_${'aB3dE5gH7j'.repeat(3)}K9mN1p`;

describe('entering', () => {
  const clock = { auctionType: 'reverse_dutch', auctionStartPrice: '1000000' };
  test.each([
    ['claim_task', 'claim', {}, { stakeRequired: true, stakeBps: 1000 }, 'stake'],
    ['bid_on_task', 'auction', { priceUsdc: 5 }, { stakeRequired: true, stakeBps: 1000 }, 'stake'],
    ['claim_task', 'claim', {}, { expiryTime: hoursFromNow(-1) }, 'has passed'],
    ['claim_task', 'claim', {}, { status: 'claimed' }, 'must be open'],
    ['claim_task', 'bounty', {}, {}, 'Submit the work'],
    ['claim_task', 'to cancel', {}, { mode: 'claim' }, 'posted the task'],
    ['pitch_task', 'pitch', { text: 'Mine' }, { pitchDeadline: hoursFromNow(-1) }, 'has passed'],
    ['bid_on_task', 'auction', { priceUsdc: 12.000001 }, {}, '12 USDC at most'],
    ['bid_on_task', 'auction', { priceUsdc: 9 }, { auctionType: 'english' }, 'lower than the lowest'],
    ['bid_on_task', 'auction', { priceUsdc: 11 }, clock, 'under your 11 USDC'],
    ['submit_work', 'claim', { files }, {}, 'Claim it'],
    ['submit_work', 'claim', { files }, { status: 'claimed', claimedBy: FIRST }, 'not assigned to this wallet'],
    ['submit_work', 'bounty', { files }, { expiryTime: hoursFromNow(-1) }, 'is over'],
    ['submit_work', 'bounty', { proofData: 'x', proofType: 'url' }, {}, 'Only a benchmark'],
  ])('%s on "%s" with %j is refused when the task has %j', async (tool, name, args, changes, words) => {
    const { use, listing } = await rehearse();
    Object.assign(listing(name).task, changes);
    const { code, text } = await use(`preview_${tool}`, about(name, args));
    expect([code, text]).toEqual(['ACTION_NOT_POSSIBLE', expect.stringContaining(words)]);
  });

  test('a stake that appears after the preview stops the claim', async () => {
    const { preview, listing, count } = await rehearse();
    const claim = await preview('claim_task', about('claim'));
    Object.assign(listing('claim').task, { stakeRequired: true, stakeBps: 1000 });
    expect([(await claim.confirm()).code, count('task claim')]).toEqual(['ACTION_NOT_POSSIBLE', 0]);
  });

  test('a clock that falls under the floor after the preview costs nothing', async () => {
    const { use, preview, listing } = await rehearse();
    Object.assign(listing('auction').task, {
      auctionType: 'dutch',
      auctionFloorPrice: '0',
      createdAt: hoursFromNow(0),
    });
    const bid = await preview('bid_on_task', about('auction', { priceUsdc: 11 }));
    listing('auction').task.createdAt = hoursFromNow(-24);
    expect([(await bid.confirm()).code, listing('auction').task.claimedBy]).toEqual(['CLI_FAILED', null]);
    expect((await use('get_spend_status')).data.fees).toMatchObject({ spentUsdc: 0, heldUsdc: 0 });
  });

  test('fees count against the fee cap, that of an upload too, and a claim has none', async () => {
    const { use, write } = await rehearse({ maxDailyFeesUsdc: 0.002 });
    await write('bid_on_task', about('auction', { priceUsdc: 8 }));
    expect((await use('preview_bid_on_task', about('auction', { priceUsdc: 8.5 }))).text).toContain(
      "this wallet's last",
    );
    await write('submit_work', about('bounty', { files }));
    expect((await use('preview_pitch_task', about('pitch', { text: 'Mine' }))).code).toBe('DAILY_CAP_EXCEEDED');
    expect((await write('claim_task', about('claim'))).isError).toBe(false);
  });

  test('an empty wallet can claim and deliver', async () => {
    const { write, market } = await rehearse();
    market.credit(SANDBOX_WALLET, -market.getBalance(SANDBOX_WALLET));
    await write('claim_task', about('claim'));
    expect((await write('submit_work', about('claim', { files }))).data.data.submissionId).toBeDefined();
  });
});

describe('files', () => {
  function makeFolders() {
    const top = scratchFolder({
      'work/out/a.md': 'Inside',
      'work/.env': `GITHUB_TOKEN=${TOKEN}\n`,
      'work/wide.txt': Buffer.from(`\uFEFFkey ${TOKEN}`, 'utf16le'),
      'work/dump.bin': Buffer.from(`\0\xff${TOKEN}\0`, 'latin1'),
      'work/all.bin': Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)),
      'work/empty': '',
      'work/huge': '',
      'work-2/b.md': 'Outside',
    });
    const workDir = join(top, 'work');
    symlinkSync(join(top, 'work-2/b.md'), join(workDir, 'link.md'));
    symlinkSync(join(top, 'work-2'), join(workDir, 'door'));
    symlinkSync(join(workDir, 'out/a.md'), join(workDir, 'alias.md'));
    truncateSync(join(workDir, 'huge'), 25_000_001);
    return { top, workDir };
  }

  test('what is unfit to publish is refused, and nothing is sent', async () => {
    const { top, workDir } = makeFolders();
    const { use, cli } = await rehearse({ workDir });
    const paths = ['../work-2/b.md', join(top, 'work-2/b.md'), 'link.md', 'door/b.md', 'missing', 'out', '.', 'a\0'];
    const names = ['../a.md', 'a/b', 'a\\b', '..', '-x', 'a\nb', 'NUL.txt', 'a.', ''];
    const cases = [
      ...paths.map((path) => [{ path }, 'INVALID_ARGUMENTS', 'inside taskmarket.workDir']),
      ...names.map((name) => [{ name, text: 'x' }, 'INVALID_ARGUMENTS', 'plain file name']),
      [{ path: 'empty' }, 'INVALID_ARGUMENTS', 'empty'],
      [{ path: 'huge' }, 'INVALID_ARGUMENTS', '25 MB'],
      [{ path: 'out/a.md', text: 'x' }, 'INVALID_ARGUMENTS', 'either'],
      [{ path: '.env' }, 'SECRET_FOUND', 'published'],
      [{ path: 'dump.bin' }, 'SECRET_FOUND', 'published'],
      [{ path: 'wide.txt' }, 'SECRET_FOUND', 'published'],
      [{ text: `Use ${TOKEN}` }, 'SECRET_FOUND', 'published'],
      [{ text: 'password: [REDACTED]' }, 'MASKED_VALUE', 'Give the real value'],
    ] as [object, string, string][];
    writeFileSync(join(workDir, 'masked.md'), 'password: [REDACTED]');
    cases.push([{ path: 'masked.md' }, 'MASKED_VALUE', 'mask']);
    for (const [file, expected, words] of cases) {
      const { code, text } = await use('preview_submit_work', about('bounty', { files: [{ name: 'a.md', ...file }] }));
      expect([code, text], JSON.stringify(file)).toEqual([expected, expect.stringContaining(words)]);
      expect(text).not.toContain(TOKEN);
    }
    expect((await use('preview_pitch_task', about('pitch', { text: TOKEN }))).code).toBe('SECRET_FOUND');
    expect(cli.commands).toEqual([]);
  });

  test('bytes and invisible characters are no secret, and the question says what is not text', async () => {
    const { preview } = await rehearse({ workDir: makeFolders().workDir });
    const work = [
      { name: 'all.bin', path: 'all.bin' },
      { name: 'log.txt', text: '\u001b[31mred\u202e\u{E0041}' },
    ];
    const { question } = await preview('submit_work', about('bounty', { files: work }));
    expect(question.match(/^.*not text/gm)).toEqual([expect.stringContaining('"all.bin": 256 bytes')]);
  });

  test('a path needs the operator to name a folder', async () => {
    const path = join(makeFolders().workDir, 'out/a.md');
    const { text } = await (await rehearse()).use(
      'preview_submit_work',
      about('bounty', { files: [{ name: 'a.md', path }] }),
    );
    expect(text).toMatch(/^INVALID_ARGUMENTS: "path" needs a folder/);
  });

  test('the previewed copy is what is sent, and an edited file is new work', async () => {
    const { workDir } = makeFolders();
    const { preview, write, market, listing, stateDir } = await rehearse({ workDir });
    const work = about('bounty', { files: [{ name: 'résumé 1.md', path: 'alias.md' }] });
    const first = await preview('submit_work', work);
    expect(first.question).toContain(
      `"résumé 1.md": 6 bytes, SHA-256 ${createHash('sha256').update('Inside').digest('hex')}`,
    );
    writeFileSync(join(workDir, 'out/a.md'), 'Edited');
    await first.confirm();
    expect(readdirSync(join(stateDir, 'sandbox/uploads'))).toEqual([]);
    await write('submit_work', work);
    await write('submit_work', about('bounty', { files: [{ name: 'renamed.md', text: 'Edited' }] }));
    const sent = listing('bounty').submissions.flatMap(({ artifacts = [] }) => artifacts);
    expect(
      sent.map((file) => [file.role, Buffer.from(market.storage.objects.get(getKey(file)) ?? []).toString()]),
    ).toEqual([
      ['final', 'Inside'],
      ['final', 'Edited'],
    ]);
  });

  test('a copy that was changed is not sent, and copies do not pile up', async () => {
    const { preview, stateDir, count } = await rehearse();
    const uploads = join(stateDir, 'sandbox/uploads');
    const first = await preview('submit_work', about('bounty', { files }));
    writeFileSync(join(uploads, readdirSync(uploads)[0], 'work.md'), 'Other');
    expect([(await first.confirm()).code, count('task submit')]).toEqual(['ACTION_NOT_POSSIBLE', 0]);
    for (let draft = 0; draft < 22; draft++)
      await preview('submit_work', about('bounty', { files: [{ name: 'a', text: `${draft}` }] }));
    expect(readdirSync(uploads)).toHaveLength(20);
  });

  test('files that the wallet has handed in by other means are refused', async () => {
    const { use, market, listing } = await rehearse();
    handIn(market, listing('bounty'), SANDBOX_WALLET, 'Done.');
    expect((await use('preview_submit_work', about('bounty', { files }))).text).toMatch(
      /^ACTION_NOT_POSSIBLE: .*these very files/,
    );
  });
});

test.each([
  ['hire', 'preview_claim_task', '--role earn'],
  ['hire', 'claim_task', '--role earn'],
  ['earn', 'cancel_task', '--role hire'],
])('in the role %s, %s is refused with the flag that serves it', async (role, tool, flag) => {
  const { use, cli } = await rehearse({ role });
  const { code, text } = await use(tool, about('claim'));
  expect([code, text, cli.commands]).toEqual(['WRITE_BLOCKED', expect.stringContaining(flag), []]);
});

test('no amount or deadline is said that does not apply', async () => {
  const { preview, use } = await rehearse();
  expect((await preview('bid_on_task', about('auction', { priceUsdc: 3 }))).question).toContain('the worker a share.');
  expect((await preview('claim_task', about('claim'))).question).toContain('the worker 1.6 USDC.');
  const deadlines = async (name: string) => JSON.stringify((await use('get_task', about(name))).data.deadlines);
  expect(await deadlines('to cancel')).toContain('undecided');
  expect(await deadlines('to refund')).not.toContain('undecided');
});

test('a field that is missing inside an argument is called missing', async () => {
  const { text } = await (await rehearse()).use('preview_submit_work', about('bounty', { files: [{ text: 'Done.' }] }));
  expect(text).toMatch(/^INVALID_ARGUMENTS: "files\[0\].name": expected string, which is missing/);
});

describe('after a lost reply', () => {
  test.each([
    ['landed', 'bounty', true, {}, 5, undefined, 1],
    ['landed among hidden work', 'hidden', true, {}, 5, undefined, 1],
    ['never arrived', 'bounty', false, {}, 241, undefined, 2],
    ['TaskMarket failed to record', 'bounty', false, { status: 500 }, 0, undefined, 2],
    ['cannot be told from hidden work', 'hidden', false, {}, 241, 'OUTCOME_UNKNOWN', 1],
    ['may still land behind a gateway', 'bounty', false, { status: 504 }, 239, 'OUTCOME_UNKNOWN', 1],
    ['may still land after its connection broke', 'bounty', false, {}, 239, 'OUTCOME_UNKNOWN', 1],
  ])('a submission that %s', async (_what, name, hasLanded, fields, seconds, code, runs) => {
    const advance = stopClock();
    const { write, cli, count, listing } = await rehearse();
    cli.intercept = async (argv, run) => {
      if (argv[1] !== 'submit' || count('task submit') > 1) return run();
      if (hasLanded) await run();
      return failure('fetch failed', { idempotencyKey: 'k', ...fields });
    };
    expect((await write('submit_work', about(name, { files }))).code).toBe('OUTCOME_UNKNOWN');
    advance(seconds * 1000);
    expect([(await write('submit_work', about(name, { files }))).code, count('task submit')]).toEqual([code, runs]);
    const own = listing(name).submissions.filter(({ workerAddress }) => workerAddress === SANDBOX_WALLET);
    expect(own).toHaveLength(code ? 0 : 1);
  });

  test('a submission that lands while it is being sent again is not doubled', async () => {
    const { write, preview, cli, count, market, listing } = await rehearse();
    cli.intercept = async (argv, run) => (argv[1] === 'submit' ? failure('Internal error', { status: 500 }) : run());
    await write('submit_work', about('bounty', { files }));
    const again = await preview('submit_work', about('bounty', { files }));
    // The task is read after the first look for the hash.
    cli.intercept = (argv, run) => {
      if (argv[1] === 'get') handIn(market, listing('bounty'), SANDBOX_WALLET, files[0].text);
      return run();
    };
    const { data } = await again.confirm();
    expect([data.data.submissionId, count('task submit')]).toEqual([listing('bounty').submissions[0].id, 1]);
  });

  test.each([
    ['claim_task', 'claim', {}, 'claim'],
    ['pitch_task', 'pitch', { text: 'Mine' }, 'pitch'],
    ['bid_on_task', 'auction', { priceUsdc: 8 }, 'bid'],
    ['submit_work', 'benchmark', { proofData: 'Ran it', proofType: 'manual' }, 'proof'],
  ])('%s is found on the market, and not sent again', async (tool, name, args, command) => {
    const advance = stopClock();
    const { write, cli, count } = await rehearse();
    cli.intercept = async (argv, run) => (argv[1] === command ? run().then(() => failure('fetch failed')) : run());
    expect((await write(tool, about(name, args))).code).toBe('OUTCOME_UNKNOWN');
    advance(5000);
    expect([(await write(tool, about(name, args))).isError, count(`task ${command}`)]).toEqual([false, 1]);
  });
});

test('the inbox tells won from lost, and names the command that collects an overdue delivery', async () => {
  const { use, market, listing } = await rehearse({ role: 'hire' });
  for (const [name, winner] of [
    ['bounty', SANDBOX_WALLET],
    ['hidden', FIRST],
  ]) {
    listing(name).task.platformFeeBps = 750;
    handIn(market, listing(name), SANDBOX_WALLET, name).submittedAt = hoursFromNow(name === 'bounty' ? -1 : -2);
    planAward(market, listing(name), [{ worker: winner, share: 10_000 }])();
  }
  handIn(market, listing('claim'), SANDBOX_WALLET, 'Done').submittedAt = hoursFromNow(-73);
  assign(listing('pitch'), SANDBOX_WALLET);

  const { needsYou, handedIn } = (await use('get_inbox')).data;
  expect(handedIn).toMatchObject([
    about('bounty', {
      outcome: 'won',
      paidUsdc: '41.625',
      settlementTxHash: listing('bounty').awards[0].settlementTxHash,
    }),
    about('hidden', { outcome: 'lost' }),
    about('claim', { outcome: 'undecided' }),
  ]);
  const asWorker = needsYou.filter(({ role }) => role === 'worker');
  expect(asWorker).toMatchObject([
    about('claim', { command: `taskmarket task settle ${makeHash('claim')}` }),
    about('pitch', { next: expect.stringContaining('--role earn') }),
  ]);
  expect(asWorker.map(({ tool }) => tool)).toEqual([undefined, undefined]);
});
