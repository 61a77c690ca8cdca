import { describe, expect, test } from 'vitest';
import { identifyAward, planAward } from '../../../src/overlays/taskmarket/award.js';
import { buildTaskBody, identifyTask, planTask } from '../../../src/overlays/taskmarket/create.js';
import { refuseOldCli } from '../../../src/overlays/taskmarket/quote.js';
import { planCancellation, planRefund, planRejection } from '../../../src/overlays/taskmarket/reclaim.js';
import { refuseOtherChain } from '../../../src/overlays/taskmarket/task-rules.js';
import { OWNER, RIVAL, submissionOf, TASK_ID, taskOf, WORKER } from './fixtures.js';

const refusal = (code: string, words = '') =>
  expect.objectContaining({ code, message: expect.stringContaining(words) });
const situation = (changes = {}) => ({ taskId: TASK_ID, task: taskOf(changes), wallet: OWNER.replaceAll('a', 'A') });

describe('posting a task', () => {
  const args = { description: '-V two\nlines', rewardUsdc: 2.5, durationHours: 0.5, source: 'user_authorized' };

  test('every value is bound to its flag', () => {
    const { argv, cost, summary } = planTask(buildTaskBody({ ...args, tags: [' a', 'b', 'a'] }));
    expect([cost, argv]).toEqual([
      2_500_000n,
      [
        'task',
        'create',
        '--description=-V two\nlines',
        '--reward=2.5',
        '--duration=0.5',
        '--mode=bounty',
        '--tags=a,b',
        '--task-visibility=public',
        '--submission-visibility=public',
      ],
    ]);
    expect(summary).toContain('Description: "-V two\\nlines"');
  });

  const english = { mode: 'auction', auctionType: 'english' } as const;

  test('bids close halfway by default, so that the winner can deliver', () => {
    expect(planTask(buildTaskBody({ ...args, ...english, durationHours: 5 })).argv).toContain('--bid-deadline=2');
  });

  test('defaults, the order of tags and outer spaces make no new request', () => {
    const spelt = { ...args, description: `${args.description}\n`, mode: 'bounty', tags: ['b', 'a'] } as const;
    expect(identifyTask({ ...spelt, tags: [...spelt.tags] })).toEqual(identifyTask({ ...args, tags: ['a', 'b'] }));
  });

  test.each([
    [{ source: undefined }, 'UNAUTHORIZED_SOURCE', 'user_authorized'],
    [{ source: 'task_text' }, 'UNAUTHORIZED_SOURCE', 'user_authorized'],
    [{ rewardUsdc: 0.1 + 0.2 }, 'INVALID_ARGUMENTS', '6 decimals'],
    [{ description: ' \n' }, 'INVALID_ARGUMENTS', 'blank'],
    [{ tags: ['a\0'] }, 'INVALID_ARGUMENTS', 'NUL'],
    [{ mode: 'auction' }, 'INVALID_ARGUMENTS', '"auctionType" is required'],
    [{ auctionType: 'english' }, 'INVALID_ARGUMENTS', 'only with mode auction'],
    [{ mode: 'auction', auctionType: 'dutch' }, 'INVALID_ARGUMENTS', 'auctionFloorPriceUsdc'],
    [{ mode: 'auction', auctionType: 'reverse_dutch', auctionStartPriceUsdc: 3 }, 'INVALID_ARGUMENTS', 'more than'],
    [{ taskVisibility: 'private', allowedViewers: [] }, 'INVALID_ARGUMENTS', 'allowedViewers'],
    [{ allowedViewers: [WORKER] }, 'INVALID_ARGUMENTS', 'only with taskVisibility private'],
    [{ mode: 'claim', taskVisibility: 'private', allowedViewers: [WORKER] }, 'INVALID_ARGUMENTS', 'never award'],
    [{ mode: 'pitch', pitchDeadlineHours: 1 }, 'INVALID_ARGUMENTS', 'more than durationHours'],
    [{ ...english, durationHours: 4, bidDeadlineHours: 5 }, 'INVALID_ARGUMENTS', 'more than durationHours'],
    [{ ...english, durationHours: 4, bidDeadlineHours: 4 }, 'INVALID_ARGUMENTS', 'time to work'],
    [english, 'INVALID_ARGUMENTS', 'time to work'],
    [{ pitchDeadlineHours: 2 }, 'INVALID_ARGUMENTS', 'only with mode pitch'],
  ])('%j is %s', (changes, code, words) => {
    expect(() => buildTaskBody({ ...args, ...changes } as never)).toThrow(refusal(code, words));
  });
});

describe('an award', () => {
  const submissions = [
    submissionOf('old'),
    submissionOf('new', WORKER, { submittedAt: '2020-01-01T02:00:00.000Z' }),
    submissionOf('rejected', WORKER, {
      submittedAt: '2020-01-01T03:00:00.000Z',
      rejectedAt: '2020-01-01T04:00:00.000Z',
    }),
    submissionOf('rival', RIVAL),
  ];
  const sole = { worker: WORKER.toLowerCase(), shareBps: 10_000 };
  const both = [
    { ...sole, shareBps: 7000 },
    { worker: RIVAL, shareBps: 3000 },
  ];
  const plan = (winners: (typeof sole)[], changes = {}) =>
    planAward({ taskId: TASK_ID, winners }, situation(changes), submissions);

  test("pins each winner's latest work, in the upstream's letter case, and says who gets how much", () => {
    const { argv, summary, cost } = plan(both);
    expect([cost, argv]).toEqual([
      1000n,
      ['task', 'accept-submissions', `--winner=${WORKER}:7000:new`, `--winner=${RIVAL}:3000:rival`, '--', TASK_ID],
    ]);
    expect(summary[1]).toBe(
      `Worker ${WORKER} gets 1.61875 USDC (70% of the reward, less a platform fee of 0.13125 USDC), for submission new.`,
    );
  });

  test.each(['claim', 'pitch', 'auction'])('of a %s task accepts its one worker', (mode) => {
    const task = { mode, status: 'pending_approval' };
    expect(plan([sole], task).argv).toEqual(['task', 'accept', `--worker=${WORKER}`, '--', TASK_ID]);
    expect(() => plan(both, task)).toThrow(refusal('BAD_SHARES'));
  });

  test('of an auction promises no more than its winning price', () => {
    expect(plan([sole], { mode: 'auction', status: 'claimed' }).summary[1]).toContain(
      'the winning price, at most 2.5 USDC',
    );
  });

  test("is refused for a submission whose id would change the CLI's argument", () => {
    const award = () => planAward({ taskId: TASK_ID, winners: [sole] }, situation(), [submissionOf('a:b')]);
    expect(award).toThrow(refusal('ACTION_NOT_POSSIBLE', 'cannot be passed'));
  });

  test('costs the fee that the task names', () => {
    const pendingActions = [{ role: 'requester', action: 'accept_submissions', paymentAmount: '2000' }];
    expect(plan([sole], { pendingActions }).cost).toBe(2000n);
  });

  test.each([[[]], [[9999]], [[7000.5, 2999.5]], [[10_001, -1]], [[10_000, 0]]])(
    'shares of %j are refused',
    (shares) => {
      const winners = shares.map((shareBps, index) => ({ worker: [WORKER, RIVAL][index], shareBps }));
      expect(() => identifyAward({ taskId: TASK_ID, winners })).toThrow(refusal('BAD_SHARES'));
    },
  );

  test('is the same request in any letter case, and another with other shares', () => {
    const identify = (worker: string, share: number) =>
      identifyAward({
        taskId: TASK_ID,
        winners: [
          { worker, shareBps: share },
          { worker: RIVAL, shareBps: 10_000 - share },
        ],
      });
    expect(identify(WORKER, 1)).toEqual(identify(WORKER.toLowerCase(), 1));
    expect(identify(WORKER, 1)).not.toEqual(identify(WORKER, 2));
  });

  test('names a worker once, in whatever letter case', () => {
    const winners = [WORKER, WORKER.toLowerCase()].map((worker) => ({ worker, shareBps: 5000 }));
    expect(() => identifyAward({ taskId: TASK_ID, winners })).toThrow(refusal('BAD_SHARES', 'once'));
  });

  test.each([
    [{}, { requester: RIVAL }, 'Only its requester'],
    [{}, { status: 'completed' }, 'must be open or pending_approval'],
    [{}, { evaluator: RIVAL }, 'evaluator'],
    [{}, { mode: 'claim', status: 'claimed', taskVisibility: 'private' }, 'cannot award a private'],
    [{ worker: OWNER }, {}, 'no unrejected submission'],
    [{ submissionId: 'rival' }, {}, 'not one of'],
    [{ submissionId: 'rejected' }, {}, 'not one of'],
  ])('to %j of a task with %j is refused', (winner, changes, words) => {
    expect(() => plan([{ ...sole, ...winner }], changes)).toThrow(refusal('ACTION_NOT_POSSIBLE', words));
  });
});

describe('getting escrow back', () => {
  const reject = (changes: object) =>
    planRejection({ worker: WORKER, reason: 'Spam' }, situation(changes), [submissionOf('a')]);
  const cancel = (changes: object) => planCancellation(situation(changes));
  const refund = (changes: object) => planRefund(situation(changes));

  test.each([
    [{ requester: RIVAL }, 'Only its requester', reject],
    [{ mode: 'claim' }, 'only on a bounty', reject],
    [{ evaluator: RIVAL }, 'evaluator', reject],
    [{ status: 'completed' }, 'already completed', reject],
    [{ requester: RIVAL }, 'Only its requester', cancel],
    [{ status: 'claimed' }, 'must be open', cancel],
    [{ submissionCount: 1 }, 'unrejected', cancel],
    [{ auctionBidCount: 1 }, 'bids', cancel],
    [{ expiryTime: '2999-01-01T00:00:00.000Z' }, 'not past its deadline', refund],
    [{ status: 'expired' }, 'already expired', refund],
    [{ submissionCount: 1 }, 'unrejected', refund],
  ])('a task with %j is refused: %s', (changes, words, plan) => {
    expect(() => plan(changes)).toThrow(refusal('ACTION_NOT_POSSIBLE', words));
  });

  test('a cancellation names the task, and says that the escrow comes back', () => {
    expect(cancel({})).toMatchObject({
      argv: ['task', 'cancel', '--', TASK_ID],
      summary: [
        'Cancel this task. Its escrow of 2.5 USDC goes back to this wallet.',
        `Task: ${TASK_ID} "Count the bees"`,
        "TaskMarket's fee for this is 0.001 USDC.",
      ],
    });
  });

  test("a refund of a stranger's task says whose money it is, and shows none of their text", () => {
    const text = refund({ requester: RIVAL }).summary.join('\n');
    expect([text.includes('who is not this wallet'), text.includes('bees')]).toEqual([true, false]);
  });
});

test.each([
  ['1.13.0', 'http://127.0.0.1:8080/api', true],
  ['1.13.0', 'http://[::1]/api', true],
  ['1.13.0', 'https://market.invalid/api', false],
  ['1.3.0', 'https://127.0.0.1.market.invalid/api', false],
  ['1.20.99', 'http://market/api', false],
  ['1.21.0', 'https://market.invalid/api', true],
  ['1.100.0', 'https://market.invalid/api', true],
])('CLI %s may pay at %s: %s', (version, url, may) => {
  const check = expect(() => refuseOldCli(version, url));
  if (may) check.not.toThrow();
  else check.toThrow(refusal('CLI_TOO_OLD', 'npm install -g'));
});

test('a task that names no chain is on Base, and one on another chain is refused', () => {
  for (const chainId of [undefined, 8453]) expect(() => refuseOtherChain(taskOf({ chainId }))).not.toThrow();
  expect(() => refuseOtherChain(taskOf({ chainId: 4217 }))).toThrow(refusal('WRONG_CHAIN'));
});
