/** Paying a task's escrow out to its winners. */
import { api } from '../../../generated/taskmarket/operations.js';
import { CallError } from '../../common/errors.js';
import { type ArgumentValues, argumentsOf, required } from '../../tools/index.js';
import { readBaseUnits, usdc } from './amounts.js';
import type { Order, Plan } from './order.js';
import {
  feePlan,
  refuse,
  refuseEvaluator,
  requireRequester,
  requireStatus,
  type Situation,
  submissionsBy,
  takesManyWorkers,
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
  readonly submissionId: string;
}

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
  if (request.action !== 'accept-submissions') return false;
  return winners.some(
    ({ submissionId }, index) => submissionId !== undefined && submissionId !== request.winners[index]?.submissionId,
  );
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

  const winners = args.winners.map((winner) => pinned(winner, submissions));
  const lines = [
    `Pay out this task's escrow of ${usdc(readBaseUnits(task.reward, 'reward'))}. This cannot be undone.`,
    ...winners.map((winner) => payoutLine(winner, task)),
  ];
  const details = {
    winnerCount: winners.length,
    winners: winners.map(({ share, ...winner }) => ({ ...winner, shareBps: share })),
  };
  const [only] = winners;
  if (!isShared && only) {
    const request = { action: 'accept', taskId: args.taskId, worker: only.worker } as const;
    return feePlan(situation, request, { flags: { worker: only.worker }, lines, details });
  }
  const flags = { winner: winners.map((winner) => `${winner.worker}:${winner.share}:${winner.submissionId}`) };
  return feePlan(situation, { action: 'accept-submissions', taskId: args.taskId, winners }, { flags, lines, details });
}

/** Without an id, TaskMarket would pay for whatever the worker has handed in by the time of the award. */
function pinned(winner: Winner, submissions: readonly Submission[]): PinnedWinner {
  const theirs = submissionsBy(winner.worker, submissions);
  const chosen = winner.submissionId === undefined ? theirs[0] : theirs.find(({ id }) => id === winner.submissionId);
  if (!chosen) refuse(`That submissionId is not one of the unrejected submissions of ${winner.worker}.`);
  if (!/^[\w-]{1,100}$/.test(chosen.id)) refuse('TaskMarket gave a submission an id that cannot be passed to its CLI.');
  // TaskMarket matches the address in its own letter case.
  return { worker: chosen.workerAddress, share: winner.shareBps, submissionId: chosen.id };
}

function payoutLine({ worker: address, share, submissionId }: PinnedWinner, task: TaskDetail): string {
  const takeShare = (amount: bigint, bps: number): bigint => (amount * BigInt(bps)) / BigInt(WHOLE_BPS);
  const gross = takeShare(readBaseUnits(task.reward, 'reward'), share);
  const fee = takeShare(gross, task.platformFeeBps ?? 0);
  const pay =
    task.mode === 'auction'
      ? `the winning price, at most ${usdc(gross)}, less any platform fee`
      : `${usdc(gross - fee)} (${share / 100}% of the reward, less a platform fee of ${usdc(fee)})`;
  return `Worker ${address} gets ${pay}, for submission ${submissionId}.`;
}

function badShares(problem: string): CallError {
  return new CallError('BAD_SHARES', `${problem} Nothing was paid.`);
}
