/** The other side of each deal, so that one wallet can rehearse a trade to its end. */
import type { Fetch } from '../../http/connection.js';
import { hoursFromNow } from '../made-up.js';
import { handIn } from './deliveries.js';
import { assign, isOnClock, isSame, type Listing, type Market, standingWork, takeShare, WHOLE_BPS } from './market.js';
import { closeAuction, planAward, selectPitch } from './requester-writes.js';
import { isInvited, obstacleTo } from './rules.js';
import { FIRST, SECOND } from './seed.js';
import { readClock } from './terms.js';
import { recordBid, recordPitch, recordProof } from './worker-writes.js';

/** Workers answer when they are looked for, or after this long. Until then a new task can still be cancelled. */
const ANSWER_AFTER_MS = 30_000;
const WORK = 'Here is the work that the brief asks for. (A sandbox worker wrote this.)';

export function withCounterparts(api: Fetch, market: Market, wallet: string): Fetch {
  const seeded = market.listings.length;
  return (url, init) => {
    const { pathname } = new URL(url);
    const isInbox = pathname.endsWith('/inbox');
    for (const listing of market.listings.slice(seeded)) {
      const { id, createdAt } = listing.task;
      const isLookedFor = isInbox || (pathname.includes(`${id}/`) && (init?.method ?? 'GET') === 'GET');
      if (isLookedFor || Date.now() - Date.parse(createdAt) > ANSWER_AFTER_MS) playWorkers(market, listing);
    }
    if (isInbox) {
      const strangers = market.listings.filter(({ task }) => !isSame(task.requester, wallet));
      for (const listing of strangers) playRequester(market, listing, wallet);
    }
    return api(url, init);
  };
}

function playWorkers(market: Market, listing: Listing): void {
  const { task, submissions, pitches, bids } = listing;
  const workers = isInvited(listing, FIRST) ? [FIRST, SECOND] : listing.allowedViewers;
  const able = (action: Parameters<typeof obstacleTo>[0]): string[] =>
    workers.filter((worker) => !obstacleTo(action, listing, worker));
  if (submissions.length > 0) return;

  if (pitches.length === 0) {
    for (const worker of able('pitch')) recordPitch(listing, worker, 'I have done this kind of work before.', 4);
  }
  if (bids.length === 0) {
    for (const [place, worker] of able('bid').entries()) {
      recordBid(listing, worker, String(takeShare(BigInt(task.reward), 8000 + place * 1000)));
    }
    // A rehearsal does not wait for bids to close.
    if (bids.length > 0) task.bidDeadline = hoursFromNow(0);
  }
  const [taker] = able(isOnClock(listing) ? 'auction_accept' : 'claim');
  if (taker) assign(listing, taker, isOnClock(listing) ? String(readClock(listing)) : undefined);
  for (const worker of able('submit')) {
    if (task.mode !== 'benchmark') handIn(market, listing, worker, WORK);
    else recordProof(listing, worker, { proofData: WORK, proofType: 'manual', metricValue: '1' });
  }
}

/** A stranger picks the wallet's pitch, closes an auction in which it has bid, and pays for what it handed in. */
function playRequester(market: Market, listing: Listing, wallet: string): void {
  const isOurs = ({ workerAddress }: { workerAddress: string }): boolean => isSame(workerAddress, wallet);
  const pitch = listing.pitches.find(isOurs);
  const work = standingWork(listing).find(isOurs);
  if (listing.task.status === 'open' && pitch) selectPitch(listing, pitch);
  if (listing.task.status === 'open' && listing.bids.some(isOurs)) {
    listing.task.bidDeadline = hoursFromNow(0);
    closeAuction(listing);
  }
  if (work && !obstacleTo('accept', listing)) {
    planAward(market, listing, [{ worker: work.workerAddress, share: WHOLE_BPS }])();
  }
}
