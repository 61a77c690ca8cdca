/** What the writes under a task share: reading it as the wallet, and refusing what TaskMarket would. */
import { CallError } from '../../common/errors.js';
import { quoted } from '../../policy/question.js';
import type { CallContext } from '../../tools/index.js';
import { readBaseUnits, usdc, usdcNumber } from './amounts.js';
import { BASE, isSameHex } from './chain.js';
import { commandLine, type Flags } from './cli.js';
import type { Plan, TaskRequest } from './order.js';
import { isStanding } from './reads.js';
import { deriveTitle } from './shown.js';
import type { Submission, TaskDetail } from './types.js';

/** A task as its would-be payer sees it now. */
export interface Situation {
  /** As the caller gave it: nothing from the upstream goes into the CLI's URL. */
  readonly taskId: string;
  readonly task: TaskDetail;
  readonly wallet: string;
}

interface PlanParts {
  readonly flags?: Flags;
  /** They say what the write does. */
  readonly lines: readonly string[];
  readonly details?: Plan['details'];
}

const USUAL_FEE = '1000';
const FREE_ACTIONS: readonly TaskRequest['action'][] = ['claim', 'select-winner'];

export function refuse(problem: string): never {
  throw new CallError('ACTION_NOT_POSSIBLE', `${problem} Nothing was paid.`);
}

export function refuseOtherChain({ chainId }: TaskDetail): void {
  if ((chainId ?? BASE.id) === BASE.id) return;
  throw new CallError(
    'WRONG_CHAIN',
    `This task is on chain ${Number(chainId)}, and specgate pays on ${BASE.name} only. Nothing was paid.`,
  );
}

export function requireRequester({ task, wallet }: Situation): void {
  if (!isSameHex(task.requester, wallet))
    refuse(`Only its requester can do this, and wallet ${wallet} did not post this task.`);
}

export function requireStatus({ status }: TaskDetail, allowed: readonly string[]): void {
  if (!allowed.includes(status)) refuse(`The task is ${quoted(status)}, and must be ${allowed.join(' or ')}.`);
}

export function refuseEvaluator({ evaluator }: TaskDetail): void {
  if (evaluator) refuse('This task has an evaluator, who judges the work in place of the requester.');
}

/** For text that anyone will be able to read, for good. */
export function refuseSecret(what: string, text: string, context: Pick<CallContext, 'holdsSecret'>): void {
  if (!context.holdsSecret(text)) return;
  const cause = `${what} holds what looks like a key, a password or a private value, and would be published for good.`;
  throw new CallError('SECRET_FOUND', `${cause} Take that out. Nothing was sent.`);
}

/** A worker's unrejected submissions, newest first. */
export function submissionsBy(worker: string, all: readonly Submission[]): [Submission, ...Submission[]] {
  const [latest, ...earlier] = all
    .filter((submission) => isStanding(submission) && isSameHex(submission.workerAddress, worker))
    .sort((one, other) => Date.parse(other.submittedAt) - Date.parse(one.submittedAt));
  return latest ? [latest, ...earlier] : refuse(`Worker ${worker} has no unrejected submission on this task.`);
}

/** A write that costs TaskMarket's fee at most. */
export function feePlan(
  { taskId, task, wallet }: Situation,
  request: TaskRequest,
  { flags = {}, lines, details }: PlanParts,
): Plan {
  const pending = task.pendingActions?.find(({ action }) => action === request.action.replace('-', '_'));
  const cost = FREE_ACTIONS.includes(request.action) ? 0n : readBaseUnits(pending?.paymentAmount ?? USUAL_FEE, 'fee');
  const mayBeFree = request.action === 'submit' && !pending?.requiresPayment;
  // A refund is the one write on a stranger's task for which nobody needs that stranger's text.
  const title =
    request.action !== 'refund-expired' || isSameHex(task.requester, wallet) ? deriveTitle(task) : undefined;
  const fee = mayBeFree
    ? `A worker's first submissions to a task are free. ${usdc(cost)} counts against the fee cap in case this is not.`
    : `TaskMarket's fee for this is ${usdc(cost)}.`;
  return {
    cost,
    mayBeFree,
    request,
    argv: commandLine(`task ${request.action}`, flags, taskId),
    summary: [...lines, title === undefined ? `Task: ${taskId}` : `Task: ${taskId} ${quoted(title)}`, fee],
    details: { taskId, title, ...details, feeUsdc: usdcNumber(cost) },
  };
}
