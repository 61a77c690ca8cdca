import { expect, test } from 'vitest';
import { hoursFromNow, makeHash } from '../../../src/sandbox/made-up.js';
import { handIn } from '../../../src/sandbox/taskmarket/deliveries.js';
import { FIRST, SECOND } from '../../../src/sandbox/taskmarket/seed.js';
import { failure, rehearse } from './rehearsal.js';

const brief = { description: 'Count the bees', rewardUsdc: 1, durationHours: 24, source: 'user_authorized' };
const winners = [{ worker: FIRST, shareBps: 10_000 }];
const about = (name: string, more = {}) => ({ taskId: makeHash(name), ...more });

test('a task is posted anew after its cancellation, and not before', async () => {
  const { write, count } = await rehearse();
  const post = async () => (await write('create_task', brief)).data.data.taskId;
  const taskId = await post();
  expect([await post(), count('task create')]).toEqual([taskId, 1]);
  await write('cancel_task', { taskId });
  const second = await post();
  expect([second === taskId, await post(), count('task create')]).toEqual([false, second, 2]);
});

test('a task that was cancelled by other means is posted anew too', async () => {
  const { write, market, count } = await rehearse();
  await write('create_task', brief);
  Object.assign(market.listings.at(-1)?.task ?? {}, { status: 'cancelled' });
  await write('create_task', brief);
  expect(count('task create')).toBe(2);
});

test('a worker who hands in more after a rejection can be rejected again', async () => {
  const { write, market, listing, count } = await rehearse();
  const reject = () => write('reject_submission', about('to award', { worker: FIRST, reason: 'Junk' }));
  await reject();
  await reject();
  handIn(market, listing('to award'), FIRST, 'More junk');
  await reject();
  expect(count('task reject-submission')).toBe(2);
});

test('a mode that the CLI cannot finish is refused before any escrow, until the CLI is upgraded', async () => {
  const { use, write, cli, count } = await rehearse();
  let version = '1.48.0';
  cli.intercept = async (argv, run) => (argv[0] === '--version' ? { exitCode: 0, stdout: version, stderr: '' } : run());
  expect([(await use('preview_create_task', { ...brief, mode: 'pitch' })).code, count('task create')]).toEqual([
    'CLI_TOO_OLD',
    0,
  ]);
  version = '1.49.0';
  expect((await write('create_task', { ...brief, mode: 'pitch' })).isError).toBe(false);
});

test('a refused device key releases the money', async () => {
  const { use, write, cli } = await rehearse();
  cli.intercept = async (argv, run) =>
    argv[1] === 'create' ? failure('Failed to fetch device key (401): revoked', { idempotencyKey: 'k' }) : run();
  expect((await write('create_task', brief)).code).toBe('CLI_FAILED');
  expect((await use('get_spend_status')).data.rewards).toMatchObject({ heldUsdc: 0, remainingUsdc: 5 });
});

test('an award of a single delivery names its files and no submission, and stops if the delivery changes', async () => {
  const { use, preview, market, listing, count } = await rehearse();
  const [{ id }] = listing('to accept').submissions;
  const award = await preview('award_submissions', about('to accept', { winners }));
  expect([award.question, JSON.stringify(award).includes(id)]).toEqual([
    expect.stringContaining('Its files: "work.md" (44 bytes).'),
    false,
  ]);
  handIn(market, listing('to accept'), FIRST, 'Unread').submittedAt = hoursFromNow(0.01);
  expect([(await award.confirm()).code, count('task accept')]).toEqual(['ACTION_NOT_POSSIBLE', 0]);
  const earlier = await use(
    'preview_award_submissions',
    about('to accept', { winners: [{ ...winners[0], submissionId: id }] }),
  );
  expect(earlier.text).toMatch(/^ACTION_NOT_POSSIBLE: .*latest delivery/);
});

test('every way back from a delivered claim task names the same way on', async () => {
  const { use, listing } = await rehearse();
  listing('to accept').task.expiryTime = hoursFromNow(-1);
  for (const [tool, more] of [
    ['refund_expired_task'],
    ['cancel_task'],
    ['reject_submission', { worker: FIRST, reason: 'Junk' }],
  ] as const) {
    const { text } = await use(`preview_${tool}`, about('to accept', more));
    expect(text).toMatch(
      /^ACTION_NOT_POSSIBLE: .*Award the delivery.*taskmarket task reject 0x\w+ --yes.*pays the worker 0.4 USDC/,
    );
  }
});

test('a late requester is told so, and can only award', async () => {
  const { use, write, preview, listing } = await rehearse();
  const rejection = about('to award', { worker: SECOND, reason: 'Junk' });
  expect((await preview('reject_submission', rejection)).question).toMatch(/At .*loses reject, cancel and refund/);
  listing('to award').task.expiryTime = hoursFromNow(-7 * 24 - 1);
  for (const [tool, args] of [
    ['reject_submission', rejection],
    ['cancel_task', about('to award')],
    ['refund_expired_task', about('to award')],
  ] as const) {
    expect((await use(`preview_${tool}`, args)).text).toMatch(/^ACTION_NOT_POSSIBLE: The decision deadline has passed/);
  }
  expect((await use('get_inbox')).data.needsYou[0]).toMatchObject(
    about('to award', { next: expect.stringContaining('overdue') }),
  );
  expect((await write('award_submissions', about('to award', { winners }))).isError).toBe(false);
});

test('the inbox says what is due, soonest first, and with which tool', async () => {
  const { use, write, listing } = await rehearse();
  const readInbox = async () => (await use('get_inbox')).data;
  const { needsYou, waiting } = await readInbox();
  const reviewDeadline = new Date(
    Date.parse(listing('to accept').submissions[0].submittedAt) + 72 * 3_600_000,
  ).toISOString();
  expect(needsYou).toMatchObject([
    about('to accept', {
      tool: 'list_submissions',
      dueAt: reviewDeadline,
      deadlines: [{ what: expect.stringMatching(/whole pay.*0.4 USDC/) }],
    }),
    about('to award', { tool: 'list_submissions', title: 'Write a tagline for a backup tool' }),
    about('own hidden', { tool: 'list_submissions' }),
    about('to refund', { tool: 'preview_refund_expired_task' }),
  ]);
  expect(waiting).toMatchObject([about('to cancel'), about('private')]);
  expect((await use('get_task', about('to accept'))).data.deadlines).toEqual(needsYou[0].deadlines);

  const findTool = async () =>
    (await readInbox()).needsYou.find(({ taskId }) => taskId === makeHash('to accept'))?.tool;
  const rating = about('to accept', { worker: FIRST.toLowerCase(), rating: 0, feedback: '--version' });
  expect((await use('preview_rate_worker', rating)).code).toBe('ACTION_NOT_POSSIBLE');
  await write('award_submissions', about('to accept', { winners }));
  expect(await findTool()).toBe('preview_rate_worker');
  await write('rate_worker', rating);
  expect([await findTool(), listing('to accept').awards[0].rating]).toEqual([undefined, 0]);
  expect((await use('preview_rate_worker', { ...rating, rating: 90 })).text).toContain('already rated 0');
});

test('a task is found by its code, a private one too, and never one that only mentions the code', async () => {
  const { use, listing } = await rehearse();
  const find = async (code: unknown) => (await use('get_task', { taskId: code })).data?.id;
  listing('auction').task.description += ` ${listing('bounty').task.referenceCode} TSK-NOBODYS`;
  expect(await find(listing('bounty').task.referenceCode?.toLowerCase())).toBe(makeHash('bounty'));
  expect(await find(listing('private').task.referenceCode)).toBe(makeHash('private'));
  expect((await use('get_task', { taskId: 'TSK-NOBODYS' })).code).toBe('NOT_FOUND');
});
