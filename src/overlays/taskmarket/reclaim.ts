/** The ways back to a task's escrow: reject its submissions, then cancel it or have it refunded. */
import { quoted } from '../../policy/question.js';
import { readBaseUnits, usdc } from './amounts.js';
import { isSameHex } from './chain.js';
import type { Plan } from './order.js';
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

const RESOLVED = ['completed', 'cancelled', 'expired'];

export function planRejection(
  { worker: given, reason }: { readonly worker: string; readonly reason: string },
  situation: Situation,
  submissions: readonly Submission[],
): Plan {
  const { task, taskId } = situation;
  requireRequester(situation);
  if (!takesManyWorkers(task)) refuse('Work can be rejected only on a bounty or a benchmark.');
  refuseResolved(task);
  refuseEvaluator(task);
  const theirs = submissionsBy(given, submissions);
  const worker = theirs[0].workerAddress;
  const lines = [
    `Reject all the work of ${worker} on this task (${theirs.length} unrejected). This cannot be undone.`,
    `Reason, which TaskMarket is not told: ${quoted(reason)}`,
  ];
  return feePlan(
    situation,
    { action: 'reject-submission', taskId, worker },
    { flags: { worker }, lines, details: { worker } },
  );
}

export function planCancellation(situation: Situation): Plan {
  const { task, taskId } = situation;
  requireRequester(situation);
  requireStatus(task, ['open']);
  refuseStandingWork(task);
  if (task.auctionBidCount) refuse('An auction that has bids cannot be cancelled.');
  return feePlan(situation, { action: 'cancel', taskId }, { lines: [`Cancel this task. ${refundLine(situation)}`] });
}

/** Anyone may pay for this one. */
export function planRefund(situation: Situation): Plan {
  const { task, taskId } = situation;
  refuseResolved(task);
  if (!(Date.parse(task.expiryTime) <= Date.now()))
    refuse(`The task is not past its deadline, ${quoted(task.expiryTime)}.`);
  refuseStandingWork(task);
  return feePlan(
    situation,
    { action: 'refund-expired', taskId },
    { lines: [`Close this expired task. ${refundLine(situation)}`] },
  );
}

function refundLine({ task, wallet }: Situation): string {
  const receiver = isSameHex(task.requester, wallet) ? 'this wallet' : 'its requester, who is not this wallet';
  return `Its escrow of ${usdc(readBaseUnits(task.reward, 'reward'))} goes back to ${receiver}.`;
}

function refuseResolved({ status }: TaskDetail): void {
  if (RESOLVED.includes(status)) refuse(`The task is already ${status}.`);
}

function refuseStandingWork({ submissionCount }: TaskDetail): void {
  if (submissionCount) refuse('The task has unrejected submissions. Award it, or reject each worker first.');
}
