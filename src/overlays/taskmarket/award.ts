/** Paying a task's escrow out to its winners. */
import { api } from '../../../generated/taskmarket/operations.js';
import { CallError } from '../../common/errors.js';
import { clip } from '../../common/text.js';
import { quoted } from '../../policy/question.js';
import { type ArgumentValues, argumentsOf, required } from '../../tools/index.js';
import { readBaseUnits, usdc } from './amounts.js';
import { requirePlainId } from './cli.js';
import { takesManyWorkers } from './deadlines.js';
import type { Order, Plan } from './order.js';
import {
  feePlan,
  refuse,
  refuseEvaluator,
  requireRequester,
  requireStatus,
  type Situation,
  submissionsBy,
} from './task-rules.js';
import type { Submission, TaskDetail } from './types.js';

export const WHOLE_BPS = 10_000;
const { taskId, worker } = argumentsOf(api, 'POST /tasks/{taskId}/accept', ['taskId', 'worker']);

export const awardArguments = {
  taskId,
  winners: required({
    type: 'array',
    description: `Best first. The shares total ${WHOLE_BPS}. submissionId defaults to the worker's latest`,
    items: {
      type: 'object',
      properties: {
        worker: { ...worker.schema, type: 'string' },
        shareBps: { type: 'number' },
        submissionId: { type: 'string', minLength: 1 },
      },
      required: ['worker', 'shareBps'],
      additionalProperties: false,
    },
  }),
};

type AwardArguments = ArgumentValues<typeof awardArguments>;
type Winner = AwardArguments['winners'][number];

interface PinnedWinner {
  readonly worker: string;
  readonly share: number;
  readonly submission: Submission;
}

const LONGEST_FILE_NAME = 80;

export function identifyAward({ taskId: id, winners }: AwardArguments): unknown {
  const shares = winners.map(({ shareBps }) => shareBps);
  const workers = winners.map((winner) => winner.worker.toLowerCase());
  const total = shares.reduce((sum, share) => sum + share, 0);
  if (!shares.every((share) => Number.isInteger(share) && share >= 1))
    throw badShares('Each share must be a whole number from 1.');
  if (total !== WHOLE_BPS) throw badShares(`The shares total ${total}, and must total ${WHOLE_BPS}.`);
  if (new Set(workers).size < workers.length) throw badShares('A worker can be named only once.');
  return [id.toLowerCase(), workers, shares];
}

/** An earlier award to the same workers may have pinned other submissions than those named now. */
export function namesOtherWork({ winners }: AwardArguments, { request }: Order): boolean {
  const sent =
    request.action === 'accept-submissions'
      ? request.winners.map(({ submissionId }) => submissionId)
      : request.action === 'accept'
        ? [request.reviewedId]
        : [];
  return winners.some(({ submissionId }, index) => submissionId && sent[index] && submissionId !== sent[index]);
}

export function planAward(args: AwardArguments, situation: Situation, submissions: readonly Submission[]): Plan {
  const { task } = situation;
  const isShared = takesManyWorkers(task);
  requireRequester(situation);
  requireStatus(task, isShared ? ['open', 'pending_approval'] : ['claimed', 'worker_selected', 'pending_approval']);
  refuseEvaluator(task);
  if (!isShared && task.taskVisibility === 'private') {
    refuse('The CLI cannot award a private claim, pitch or auction task, since it reads the task anonymously first.');
  }
  if (!isShared && args.winners.length > 1)
    throw badShares(`This task pays one worker. Name one, with shareBps ${WHOLE_BPS}.`);

  const winners = args.winners.map((winner) => pinWinner(winner, submissions, isShared));
  const lines = [
    `Pay out this task's escrow of ${usdc(readBaseUnits(task.reward, 'reward'))}. This cannot be undone.`,
    ...winners.flatMap((winner) => [describePayout(winner, task), describeFiles(winner.submission)]),
  ];
  const [only] = winners;
  if (!isShared && only) {
    const request = {
      action: 'accept',
      taskId: args.taskId,
      worker: only.worker,
      reviewedId: only.submission.id,
    } as const;
    const details = { winnerCount: 1, winners: [{ worker: only.worker, shareBps: WHOLE_BPS }] };
    return feePlan(situation, request, { flags: { worker: only.worker }, lines, details });
  }
  const sent = winners.map(({ submission, ...winner }) => ({ ...winner, submissionId: submission.id }));
  const flags = { winner: sent.map((winner) => `${winner.worker}:${winner.share}:${winner.submissionId}`) };
  const details = {
    winnerCount: sent.length,
    winners: sent.map(({ share, ...winner }) => ({ ...winner, shareBps: share })),
  };
  return feePlan(
    situation,
    { action: 'accept-submissions', taskId: args.taskId, winners: sent },
    { flags, lines, details },
  );
}

/** Without an id, TaskMarket would pay for whatever the worker has handed in by the time of the award. */
function pinWinner(winner: Winner, submissions: readonly Submission[], isShared: boolean): PinnedWinner {
  const theirs = submissionsBy(winner.worker, submissions);
  const submission =
    winner.submissionId === undefined ? theirs[0] : theirs.find(({ id }) => id === winner.submissionId);
  if (!submission) refuse(`That submissionId is not one of the unrejected submissions of ${winner.worker}.`);
  if (!isShared && submission !== theirs[0])
    refuse("This task pays for its worker's latest delivery, and that is an earlier one.");
  requirePlainId(submission.id);
  // TaskMarket matches the address in its own letter case.
  return { worker: submission.workerAddress, share: winner.shareBps, submission };
}

function describePayout({ worker: address, share, submission }: PinnedWinner, task: TaskDetail): string {
  const takeShare = (amount: bigint, bps: number): bigint => (amount * BigInt(bps)) / BigInt(WHOLE_BPS);
  const gross = takeShare(readBaseUnits(task.reward, 'reward'), share);
  const fee = takeShare(gross, task.platformFeeBps ?? 0);
  const pay =
    task.mode === 'auction'
      ? `the winning price, at most ${usdc(gross)}, less any platform fee`
      : `${usdc(gross - fee)} (${share / 100}% of the reward, less a platform fee of ${usdc(fee)})`;
  // The command that pays a single worker takes no submission, so none is promised.
  return `Worker ${address} gets ${pay}, for ${takesManyWorkers(task) ? `submission ${submission.id}` : 'their delivery'}.`;
}

function describeFiles({ artifacts = [] }: Submission): string {
  const files = artifacts.map(
    ({ fileName, sizeBytes }) => `${quoted(clip(String(fileName), LONGEST_FILE_NAME))} (${Number(sizeBytes)} bytes)`,
  );
  return files.length > 0 ? `Its files: ${files.join(', ')}.` : 'It has no files.';
}

function badShares(problem: string): CallError {
  return new CallError('BAD_SHARES', `${problem} Nothing was paid.`);
}
