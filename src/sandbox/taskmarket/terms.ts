/** The times and amounts that follow from a task. Every task here has the Standard settlement terms. */
import { HOUR_MS } from '../made-up.js';
import { type Bid, type Listing, type Schemas, standingWork, takeShare, takesManyWorkers } from './market.js';

export const REJECTION_SHARE_BPS = 2000;
const REVIEW_HOURS = 72;
const DECISION_HOURS = 7 * 24;

const addHours = (time: string, hours: number): string => new Date(Date.parse(time) + hours * HOUR_MS).toISOString();

export function computeDeadlines(listing: Listing): NonNullable<Schemas['TaskDetail']['termsDeadlines']> {
  const { expiryTime: expiry, status } = listing.task;
  const delivery = status === 'pending_approval' ? standingWork(listing).at(-1) : undefined;
  return {
    expiry,
    reviewDeadline: delivery ? addHours(delivery.submittedAt, REVIEW_HOURS) : null,
    revisionDueAt: null,
    decisionDeadline: takesManyWorkers(listing) ? addHours(expiry, DECISION_HOURS) : null,
  };
}

export function computeStake({ task }: Listing): string {
  return String(task.stakeRequired ? takeShare(BigInt(task.reward), task.stakeBps ?? 0) : 0);
}

/** The price moves evenly until bids close: down to the floor in a dutch auction, and up from the start in its reverse. */
export function readClock({ task }: Listing): bigint {
  const most = BigInt(task.maxPrice ?? task.reward);
  const [from, to] =
    task.auctionType === 'dutch'
      ? [most, BigInt(task.auctionFloorPrice ?? 0)]
      : [BigInt(task.auctionStartPrice ?? 0), most];
  const began = Date.parse(task.createdAt);
  const whole = Math.max(1, Date.parse(task.bidDeadline ?? task.expiryTime) - began);
  return from + ((to - from) * BigInt(Math.min(whole, Date.now() - began))) / BigInt(whole);
}

export function findLowestBid({ bids }: Listing): Bid | undefined {
  return bids.toSorted((one, other) => Number(one.price) - Number(other.price))[0];
}
