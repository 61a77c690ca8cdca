/** Reads TaskMarket to learn whether a payment whose answer was lost has taken effect. */
import { api } from '../../../generated/taskmarket/operations.js';
import type { JsonObject } from '../../common/json.js';
import type { Payment } from '../../policy/ledger.js';
import type { CallContext } from '../../tools/index.js';
import { isSameHex } from './chain.js';
import type { Cli } from './cli.js';
import type { Order } from './order.js';
import { isStanding } from './reads.js';
import type { ArgumentsOf, Task } from './types.js';

/** A task's deadline is set from the chain's clock, a little before the task is recorded. */
const DEADLINE_SLACK_MS = 5 * 60_000;

/** The result that the CLI would have given. */
export async function findResult(
  payment: Payment<Order>,
  cli: Cli,
  context: CallContext,
): Promise<JsonObject | undefined> {
  // It may answer only a signed read, for which the CLI has no command.
  const intent = await context.request(api, 'GET /intents', { idempotencyKey: payment.id }).catch(() => undefined);
  const data =
    intent?.status === 'completed'
      ? { taskId: intent.taskId ?? undefined, txHash: intent.txHash ?? undefined }
      : await effectOf(payment, cli, context);
  return data && { ok: true, data, idempotencyKey: payment.id };
}

async function effectOf(
  { order, createdAt }: Payment<Order>,
  cli: Cli,
  context: CallContext,
): Promise<JsonObject | undefined> {
  const { request } = order;
  if (request.action === 'create') {
    const { asRequester } = await cli.read('inbox', context);
    const task = asRequester.find(
      (candidate) => Date.parse(candidate.createdAt) >= createdAt && isMadeFrom(candidate, request.body),
    );
    return task && { taskId: task.id };
  }
  const { taskId } = request;
  if (request.action === 'reject-submission') {
    const all = await cli.read('task submissions', context, taskId);
    const theirs = all.filter(({ workerAddress }) => isSameHex(workerAddress, request.worker));
    return theirs.length > 0 && !theirs.some(isStanding) ? { taskId } : undefined;
  }
  const { status, awards = [] } = await cli.read('task get', context, taskId);
  const isAwarded = (worker: string): boolean => awards.some(({ workerAddress }) => isSameHex(workerAddress, worker));
  switch (request.action) {
    case 'accept':
      return isAwarded(request.worker) ? { accepted: true } : undefined;
    case 'accept-submissions': {
      const { winners } = request;
      const isDone = winners.length === awards.length && winners.every(({ worker }) => isAwarded(worker));
      return isDone ? { accepted: true, winners: winners.length } : undefined;
    }
    case 'cancel':
      return status === 'cancelled' ? { taskId } : undefined;
    case 'refund-expired':
      return status === 'expired' ? { taskId } : undefined;
  }
}

function isMadeFrom(
  task: Task,
  { description, reward, mode, tags = [], duration }: ArgumentsOf<'POST /tasks'>,
): boolean {
  const lasts = Date.parse(task.expiryTime) - Date.parse(task.createdAt);
  return (
    task.description.trim() === description.trim() &&
    task.reward === reward &&
    task.mode === mode &&
    task.tags.toSorted().join() === tags.toSorted().join() &&
    Math.abs(lasts - duration * 3_600_000) < DEADLINE_SLACK_MS
  );
}
