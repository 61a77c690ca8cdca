/** What a reader sees of a task. `reader` is the wallet behind a signed read. */
import { isPast } from '../made-up.js';
import { FEE, isOnClock, isSame, type Listing, type Schemas, standingWork, takeShare } from './market.js';
import { isResolved, obstacleTo, possibleActions } from './rules.js';
import { computeDeadlines, computeStake, findLowestBid, REJECTION_SHARE_BPS, readClock } from './terms.js';

export const READER_HEADER = 'x-taskmarket-caller-address';

export function toRow(listing: Listing): Schemas['Task'] {
  const { evaluator: _onlyInTheDetail, ...task } = listing.task;
  const { awards, pitches, bids } = listing;
  const reward = BigInt(listing.price ?? task.reward);
  const isAuction = task.mode === 'auction';
  const phase = computePhase(listing);
  return {
    ...task,
    phase,
    submissionWindowOpen: obstacleTo('submit', listing) === undefined,
    netReward: isAuction && !task.claimedBy ? null : String(reward - takeShare(reward, task.platformFeeBps ?? 0)),
    submissionCount: standingWork(listing).length,
    pitchCount: pitches.length,
    auctionBidCount: isAuction ? bids.length : null,
    currentLowestBid: isSealed(listing) ? null : (findLowestBid(listing)?.price ?? null),
    currentAuctionPrice: isOnClock(listing) && task.status === 'open' ? String(readClock(listing)) : null,
    awardCount: awards.length,
    primaryAward: awards[0] ?? null,
  };
}

export function toDetail(listing: Listing): Schemas['TaskDetail'] {
  const { task, awards } = listing;
  const stakeAmount = computeStake(listing);
  const pendingActions = possibleActions(listing).map(({ action, role, isFree, eligibleAddress }) => {
    const price = action === 'claim' && stakeAmount !== '0' ? stakeAmount : isFree ? null : FEE;
    const command = `taskmarket task ${action.replace('_', '-')} ${task.id}`;
    return { role, action, command, eligibleAddress, requiresPayment: price !== null, paymentAmount: price };
  });
  const rejectFeeAmount = String(takeShare(BigInt(listing.price ?? task.reward), REJECTION_SHARE_BPS));
  return {
    ...toRow(listing),
    evaluator: task.evaluator,
    pendingActions,
    awards,
    termsAmounts: { stakeAmount, rejectFeeAmount, releaseCostNow: '0' },
    termsDeadlines: computeDeadlines(listing),
  };
}

/** Until bids close, a reverse_english auction shows neither who has bid nor how much. */
export function isSealed({ task }: Listing): boolean {
  return task.auctionType === 'reverse_english' && !isPast(task.bidDeadline ?? task.expiryTime);
}

/** The status stays open past the deadline. Only the phase moves. */
function computePhase(listing: Listing): string {
  if (isResolved(listing)) return 'resolved';
  if (isPast(listing.task.expiryTime)) return 'awaiting_settlement';
  return listing.task.status === 'pending_approval' ? 'in_review' : 'active';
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
