/** The ways back to a task's escrow: reject its submissions, then cancel it or have it refunded. */
import { quoted } from '../../policy/question.js';
import { readBaseUnits, usdc } from './amounts.js';
import { REWARDS } from './budgets.js';
import { isSameHex } from './chain.js';
import { describeDeadlines, describeRejection, hasLapsed, isResolved, takesManyWorkers } from './deadlines.js';
import type { Plan } from './order.js';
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

export function planRejection(
  { worker: given, reason }: { readonly worker: string; readonly reason: string },
  situation: Situation,
  submissions: readonly Submission[],
): Plan {
  const { task, taskId } = situation;
  requireRequester(situation);
  refuseResolved(task);
  if (!takesManyWorkers(task))
    refuse(`This tool rejects work only on a bounty or a benchmark. ${adviseOnDelivery(situation)}`);
  refuseEvaluator(task);
  refuseLapsed(task);
  const theirs = submissionsBy(given, submissions);
  const worker = theirs[0].workerAddress;
  const lines = [
    `Reject all the work of ${worker} on this task (${theirs.length} unrejected). This cannot be undone.`,
    `Reason, which TaskMarket is not told: ${quoted(reason)}`,
    ...describeDeadlines(task),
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
  refuseResolved(task);
  refuseStandingWork(situation);
  requireStatus(task, ['open']);
  if (task.auctionBidCount) refuse('An auction that has bids cannot be cancelled.');
  return feePlan(situation, { action: 'cancel', taskId }, describeRefund('Cancel this task.', situation));
}

/** Anyone may pay for this one. */
export function planRefund(situation: Situation): Plan {
  const { task, taskId } = situation;
  refuseResolved(task);
  refuseStandingWork(situation);
  if (!(Date.parse(task.expiryTime) <= Date.now()))
    refuse(`The task is not past its deadline, ${quoted(task.expiryTime)}.`);
  return feePlan(
    situation,
    { action: 'refund-expired', taskId },
    describeRefund('Close this expired task.', situation),
  );
}

function describeRefund(what: string, { task, wallet }: Situation): Parameters<typeof feePlan>[2] {
  const escrow = readBaseUnits(task.reward, 'reward');
  const isOurs = isSameHex(task.requester, wallet);
  const receiver = isOurs ? 'this wallet' : 'its requester, who is not this wallet';
  return {
    lines: [`${what} Its escrow of ${usdc(escrow)} goes back to ${receiver}.`],
    details: isOurs ? { refundBaseUnits: String(escrow), refundBudget: REWARDS } : {},
  };
}

function refuseResolved(task: TaskDetail): void {
  if (isResolved(task)) refuse(`The task is already ${task.status}.`);
}

function refuseLapsed(task: TaskDetail): void {
  if (!hasLapsed(task)) return;
  refuse(
    'The decision deadline has passed with work undecided, so TaskMarket refuses to reject, cancel or refund. Award ' +
      'it. The only other way is "taskmarket task requester-timeout", which refunds at a cost in reputation.',
  );
}

function refuseStandingWork(situation: Situation): void {
  const { task } = situation;
  if (!takesManyWorkers(task) && (task.submissionCount || task.status === 'pending_approval')) {
    refuse(`The worker has delivered, which holds the escrow. ${adviseOnDelivery(situation)}`);
  }
  refuseLapsed(task);
  if (task.submissionCount) refuse('The task has unrejected submissions. Award it, or reject each worker first.');
}

/** For a task with one worker. The commands are of a newer CLI than specgate was tested with, so no tool runs them. */
function adviseOnDelivery({ task, taskId }: Situation): string {
  return (
    'Award the delivery, or tell the user: no tool can turn it down. With a current CLI, the operator can run ' +
    `"taskmarket task request-revision ${taskId}", or "taskmarket task reject ${taskId} --yes". ` +
    `${describeRejection(task)} Left undecided, it can be collected in full.`
  );
}
