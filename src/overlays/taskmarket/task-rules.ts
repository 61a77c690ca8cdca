/** What the writes under a task share: reading it as its owner, and refusing what TaskMarket would. */
import { CallError } from '../../common/errors.js';
import { quoted } from '../../policy/question.js';
import { readBaseUnits, usdc, usdcNumber } from './amounts.js';
import { BASE, isSameHex } from './chain.js';
import { commandLine, type Flags } from './cli.js';
import type { Plan, Request } from './order.js';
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

const USUAL_FEE = '1000';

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

export const takesManyWorkers = ({ mode }: Pick<TaskDetail, 'mode'>): boolean =>
  mode === 'bounty' || mode === 'benchmark';

/** A worker's unrejected submissions, newest first. */
export function submissionsBy(worker: string, all: readonly Submission[]): [Submission, ...Submission[]] {
  const [latest, ...earlier] = all
    .filter((submission) => isStanding(submission) && isSameHex(submission.workerAddress, worker))
    .sort((one, other) => Date.parse(other.submittedAt) - Date.parse(one.submittedAt));
  return latest ? [latest, ...earlier] : refuse(`Worker ${worker} has no unrejected submission on this task.`);
}

/** A write that costs the fee alone. `lines` say what it does. */
export function feePlan(
  { taskId, task, wallet }: Situation,
  request: Request,
  { flags = {}, lines, details }: { flags?: Flags; lines: readonly string[]; details?: Plan['details'] },
): Plan {
  const pending = task.pendingActions?.find(({ action }) => action === request.action.replace('-', '_'));
  const cost = readBaseUnits(pending?.paymentAmount ?? USUAL_FEE, 'fee');
  // The title of another's task is a stranger's text.
  const title = isSameHex(task.requester, wallet) ? ` ${quoted(deriveTitle(task))}` : '';
  return {
    cost,
    request,
    argv: commandLine(`task ${request.action}`, flags, taskId),
    summary: [...lines, `Task: ${taskId}${title}`, `TaskMarket's fee for this is ${usdc(cost)}.`],
    details: { taskId, ...details, feeUsdc: usdcNumber(cost) },
  };
}
