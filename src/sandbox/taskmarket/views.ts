/** What a reader sees of a task. `reader` is the wallet behind a signed read. */
import { isPast } from '../made-up.js';
import { FEE, isSame, type Listing, type Schemas, standingWork } from './market.js';
import { isResolved, possibleActions } from './rules.js';

export const WHOLE_BPS = 10_000;
export const READER_HEADER = 'x-taskmarket-caller-address';

export const takeShare = (amount: bigint, bps: number): bigint => (amount * BigInt(bps)) / BigInt(WHOLE_BPS);

export function toRow(listing: Listing): Schemas['Task'] {
  const { evaluator: _onlyInTheDetail, ...task } = listing.task;
  const { awards, pitches, bids } = listing;
  const reward = BigInt(task.reward);
  const isAuction = task.mode === 'auction';
  const phase = computePhase(listing);
  return {
    ...task,
    phase,
    submissionWindowOpen: phase === 'active',
    netReward: isAuction && !task.claimedBy ? null : String(reward - takeShare(reward, task.platformFeeBps ?? 0)),
    submissionCount: standingWork(listing).length,
    pitchCount: pitches.length,
    auctionBidCount: isAuction ? bids.length : null,
    awardCount: awards.length,
    primaryAward: awards[0] ?? null,
  };
}

export function toDetail(listing: Listing): Schemas['TaskDetail'] {
  const { task, awards } = listing;
  const pendingActions = possibleActions(listing).map((action) => ({
    role: 'requester',
    action,
    command: `taskmarket task ${action.replace('_', '-')} ${task.id}`,
    eligibleAddress: task.requester,
    requiresPayment: true,
    paymentAmount: FEE,
  }));
  return { ...toRow(listing), evaluator: task.evaluator, pendingActions, awards };
}

/** The status stays open past the deadline. Only the phase moves. */
function computePhase(listing: Listing): string {
  if (isResolved(listing)) return 'resolved';
  if (isPast(listing.task.expiryTime)) return 'awaiting_settlement';
  return listing.task.status === 'pending_approval' ? 'in_review' : 'active';
}

export function mayRead({ task, allowedViewers }: Listing, reader: string | null): boolean {
  return task.taskVisibility !== 'private' || [task.requester, ...allowedViewers].some((one) => isSame(one, reader));
}

export function visibleWork(listing: Listing, reader: string | null): Schemas['Submission'][] {
  const { requester, submissionVisibility: visibility } = listing.task;
  if (visibility === 'public' || isSame(requester, reader)) return listing.submissions;
  return listing.submissions.filter(({ workerAddress }) => {
    const isRevealed = visibility === 'reveal_all' || (visibility === 'winner_only' && hasWon(listing, workerAddress));
    return isSame(workerAddress, reader) || (isResolved(listing) && isRevealed);
  });
}

export function hasWon({ awards }: Listing, worker: string): boolean {
  return awards.some(({ workerAddress }) => isSame(workerAddress, worker));
}

/** Assigned or awarded. Handing work in is not enough. */
export function isWorkerOn(listing: Listing, worker: string): boolean {
  return isSame(listing.task.claimedBy, worker) || hasWon(listing, worker);
}

export const getReader = ({ headers }: { readonly headers: Headers }): string | null => headers.get(READER_HEADER);
