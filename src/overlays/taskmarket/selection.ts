/** A requester's say about workers: choosing one before the work, and rating one after it. */
import { invalid } from '../../http/failures.js';
import { quoted } from '../../policy/question.js';
import { readBaseUnits, usdc } from './amounts.js';
import { isSameHex } from './chain.js';
import { requirePlainId } from './cli.js';
import { describeDeadlines, hasPassed, readTime } from './deadlines.js';
import type { Plan } from './order.js';
import { feePlan, refuse, requireRequester, requireStatus, type Situation } from './task-rules.js';
import type { Bid, Pitch, TaskDetail } from './types.js';

export interface Rating {
  readonly worker: string;
  readonly rating: number;
  readonly feedback?: string;
}

export const isOnClock = ({ auctionType }: Pick<TaskDetail, 'auctionType'>): boolean =>
  auctionType === 'dutch' || auctionType === 'reverse_dutch';

export function refuseSelection(pitchId: string | undefined, situation: Situation): void {
  const { task } = situation;
  requireRequester(situation);
  if (task.mode !== 'pitch' && (task.mode !== 'auction' || isOnClock(task))) {
    refuse('A worker is selected only on a pitch task, or an english or reverse_english auction.');
  }
  if (task.mode === 'pitch' && !pitchId) throw invalid('"pitchId" is required for a pitch task.');
  if (task.mode === 'auction' && pitchId) throw invalid('An auction goes to its lowest bid. Leave "pitchId" out.');
  requireStatus(task, ['open']);
  if (hasPassed(task.expiryTime))
    refuse('The task is past its deadline, so no worker could deliver. Have it refunded.');
}

export function planPitchChoice(pitchId: string, situation: Situation, pitches: readonly Pitch[]): Plan {
  const { task, taskId } = situation;
  const pitch = pitches.find(({ id, status }) => id === pitchId && status === 'pending');
  if (!pitch) refuse('That pitchId is not one of the pending pitches of this task.');
  const worker = requirePlainId(pitch.workerAddress);
  const lines = [
    `Give this task, and its reward of ${usdc(readBaseUnits(task.reward, 'reward'))} on delivery, to ${worker}.`,
    `Their pitch: ${quoted(pitch.pitchText)}`,
    ...describeDeadlines({ ...task, status: 'worker_selected' }),
  ];
  const request = { action: 'select-worker', taskId, pitchId, workerAddress: worker } as const;
  return feePlan(situation, request, { flags: { pitch: pitchId, worker }, lines, details: { worker } });
}

export function planAuctionClose(situation: Situation, bids: readonly Bid[]): Plan {
  const { task, taskId } = situation;
  const closes = task.bidDeadline ?? task.expiryTime;
  if (!hasPassed(closes)) refuse(`Bids are open until ${readTime(closes)}.`);
  const [lowest] = bids.toSorted((one, other) => Number(one.price) - Number(other.price));
  if (!lowest) refuse('The auction has no bid. Cancel it to get the escrow back.');
  const worker = requirePlainId(lowest.workerAddress);
  const lines = [
    `Close this auction. The lowest bid wins: ${usdc(readBaseUnits(lowest.price, 'bid'))}, from ${worker}.`,
    ...describeDeadlines({ ...task, status: 'claimed' }),
  ];
  return feePlan(situation, { action: 'select-winner', taskId }, { lines, details: { worker } });
}

export function planRating({ worker: given, rating, feedback }: Rating, situation: Situation): Plan {
  const { task, taskId } = situation;
  requireRequester(situation);
  requireStatus(task, ['completed']);
  const award = task.awards?.find(({ workerAddress }) => isSameHex(workerAddress, given));
  if (!award) refuse(`Only an awarded worker can be rated, and ${given} has no award on this task.`);
  if (typeof award.rating === 'number') refuse(`This worker is already rated ${award.rating} for this task.`);
  const worker = award.workerAddress;
  const feedbackText = feedback || undefined;
  const lines = [
    `Rate ${worker} ${rating} out of 100. A rating is public, and cannot be changed.`,
    ...(feedbackText ? [`Feedback: ${quoted(feedbackText)}`] : []),
  ];
  const flags = { worker, rating, feedback: feedbackText };
  return feePlan(
    situation,
    { action: 'rate', taskId, worker, rating, feedbackText },
    { flags, lines, details: { worker } },
  );
}
