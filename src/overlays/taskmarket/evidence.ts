/** Reads TaskMarket to learn whether a payment whose answer was lost has taken effect. */
import { api } from '../../../generated/taskmarket/operations.js';
import { isObject, type JsonObject } from '../../common/json.js';
import { latestPayments, type Payment, paymentsSince } from '../../payments/ledger.js';
import type { CallContext } from '../../tools/index.js';
import { WHOLE_BPS } from './award.js';
import { isSameHex } from './chain.js';
import type { Cli } from './cli.js';
import type { Order, TaskRequest, Winner } from './order.js';
import { isStanding } from './reads.js';
import { findSubmitted } from './submit.js';
import type { Task, TaskDetail } from './types.js';

/** Our clock, TaskMarket's and the chain's differ a little. */
const CLOCK_SLACK_MS = 5 * 60_000;
const PROOF_FIELDS = ['proofData', 'proofType', 'metricValue'] as const;
const SHOWN_TERMS = [
  'reward',
  'mode',
  'taskVisibility',
  'submissionVisibility',
  'auctionType',
  'auctionFloorPrice',
  'auctionStartPrice',
] as const;
/** The inbox holds 50 tasks, so the payments that made them are among the latest. */
const MOST_RIVALS = 1000;

type Award = NonNullable<TaskDetail['awards']>[number];

/** The result that the CLI would have given. */
export async function findResult(
  payment: Payment<Order>,
  cli: Cli,
  context: CallContext,
): Promise<JsonObject | undefined> {
  // It may answer only a signed read, for which the CLI has no command. An upload's key speaks only of its first link.
  const intent =
    payment.order.request.action === 'submit'
      ? undefined
      : await context.request(api, 'GET /intents', { idempotencyKey: payment.id }).catch(() => undefined);
  const data =
    intent?.status === 'completed'
      ? { taskId: intent.taskId ?? undefined, txHash: intent.txHash ?? undefined }
      : await findEffect(payment, cli, context);
  return data && { ok: true, data, idempotencyKey: payment.id };
}

async function findEffect(payment: Payment<Order>, cli: Cli, context: CallContext): Promise<JsonObject | undefined> {
  const { request } = payment.order;
  if (request.action === 'create') {
    const { asRequester } = await cli.read('inbox', context);
    const recent = await context.store.transact((transaction) => latestPayments<Order>(transaction, MOST_RIVALS));
    const others = recent.filter(({ id, budget }) => id !== payment.id && budget === payment.budget);
    const task = asRequester.find(
      (found) => couldHaveMade(payment, found) && !others.some((other) => claims(other, found)),
    );
    return task && { taskId: task.id };
  }
  const { taskId } = request;
  const { wallet } = payment.order;
  const isOurs = ({ workerAddress }: { readonly workerAddress: string }): boolean => isSameHex(workerAddress, wallet);
  switch (request.action) {
    case 'reject-submission': {
      const all = await cli.submissions(taskId, context);
      const theirs = all.filter(({ workerAddress }) => isSameHex(workerAddress, request.worker));
      return theirs.length > 0 && !theirs.some(isStanding) ? { taskId } : undefined;
    }
    case 'submit': {
      const submission = findSubmitted(request.files, wallet, await cli.submissions(taskId, context));
      return submission && { submissionId: submission.id };
    }
    case 'pitch': {
      const pitches = await cli.read('task pitches', context, taskId);
      const pitch = pitches.find((row) => isOurs(row) && row.pitchText === request.pitchText);
      return pitch && { pitchId: pitch.id };
    }
    case 'proof': {
      const proof = (await cli.read('task proofs', context, taskId)).find(
        (row) =>
          isOurs(row) &&
          PROOF_FIELDS.every((field) => (row[field] ?? undefined) === request[field]) &&
          Date.parse(row.submittedAt) > payment.createdAt - CLOCK_SLACK_MS,
      );
      return proof && { proofId: proof.id, submissionId: proof.submissionId };
    }
    case 'bid': {
      // The inbox shows a sealed bid while bids are open, and the list shows it afterwards.
      const { pendingBids = [] } = await cli.read('inbox', context);
      if (pendingBids.some((bid) => isSameHex(bid.taskId, taskId) && bid.myBidPrice === request.price))
        return { taskId };
      const bids = await context.request(api, 'GET /tasks/{taskId}/bids', { taskId });
      const bid = bids.find(({ workerAddress, price }) => isSameHex(workerAddress, wallet) && price === request.price);
      return bid && { bidId: bid.id };
    }
    default:
      return findInTask(request, await cli.read('task get', context, taskId), wallet);
  }
}

function findInTask(request: TaskRequest, task: TaskDetail, wallet: string): JsonObject | undefined {
  const { taskId } = request;
  const { status, reward, claimedBy, awards = [] } = task;
  const isAwarded = (worker: string): boolean => awards.some(({ workerAddress }) => isSameHex(workerAddress, worker));
  switch (request.action) {
    case 'accept':
      return isAwarded(request.worker) ? { accepted: true } : undefined;
    case 'accept-submissions': {
      const { winners } = request;
      const isDone =
        winners.length === awards.length &&
        winners.every((winner) => awards.some((award) => matchesAward(award, winner, reward)));
      return isDone ? { accepted: true, winners: winners.length } : undefined;
    }
    case 'cancel':
      return status === 'cancelled' ? { taskId } : undefined;
    case 'refund-expired':
      return status === 'expired' ? { taskId } : undefined;
    case 'claim':
    case 'auction-accept':
      return isSameHex(claimedBy, wallet) ? { taskId, workerAddress: claimedBy } : undefined;
    case 'select-worker':
      return isSameHex(claimedBy, request.workerAddress) ? { selected: true } : undefined;
    case 'select-winner':
      return claimedBy ? { workerAddress: claimedBy } : undefined;
    case 'rate':
      return awards.some(
        ({ workerAddress, rating }) => isSameHex(workerAddress, request.worker) && rating === request.rating,
      )
        ? { taskId }
        : undefined;
    default:
      return undefined;
  }
}

/** A share of one basis point more or less is another award. Rounding moves only a few base units. */
function matchesAward(award: Award, { worker, share, submissionId }: Winner, reward: string): boolean {
  if (!isSameHex(award.workerAddress, worker) || (award.submissionId ?? submissionId) !== submissionId) return false;
  return share === WHOLE_BPS || Math.round((Number(award.grossAmount) * WHOLE_BPS) / Number(reward)) === share;
}

/** A task does not show all that was asked for, so one that two payments could have made proves neither. */
function claims(other: Payment<Order>, task: Task): boolean {
  const data = other.result?.data;
  if (isObject(data) && data.taskId) return isSameHex(data.taskId, task.id);
  return other.status !== 'released' && couldHaveMade(other, task);
}

function couldHaveMade({ order: { request }, createdAt }: Payment<Order>, task: Task): boolean {
  if (request.action !== 'create') return false;
  const { body } = request;
  const postedAt = Date.parse(task.createdAt);
  return (
    postedAt >= createdAt &&
    task.description.trim() === body.description.trim() &&
    SHOWN_TERMS.every((term) => (task[term] ?? undefined) === body[term]) &&
    task.tags.toSorted().join() === (body.tags ?? []).toSorted().join() &&
    Math.abs(Date.parse(task.expiryTime) - postedAt - body.duration * 3_600_000) < CLOCK_SLACK_MS
  );
}

/** Whether the task that a payment posted has given its escrow back, through this ledger or by other means. */
export async function wasWithdrawn(
  { result, createdAt }: Payment<Order>,
  cli: Cli,
  context: CallContext,
): Promise<boolean> {
  const taskId = isObject(result?.data) ? result.data.taskId : undefined;
  if (typeof taskId !== 'string') return false;
  const later = await context.store.transact((transaction) => paymentsSince(transaction, createdAt));
  if (
    later.some(
      ({ status, details }) => status === 'paid' && details.refundBaseUnits && isSameHex(details.taskId, taskId),
    )
  ) {
    return true;
  }
  const task = await cli.read('task get', context, taskId).catch(() => undefined);
  return task?.status === 'cancelled' || task?.status === 'expired';
}
