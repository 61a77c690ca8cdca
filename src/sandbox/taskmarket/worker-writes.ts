/** The writes by which a worker enters for a task. */
import type { Signatures } from '../../../generated/taskmarket/operations.js';
import { hoursFromNow, makeUuid } from '../made-up.js';
import type { Handlers } from '../stand-in.js';
import { recordSubmission } from './deliveries.js';
import { assign, isSame, type Listing, type Market } from './market.js';
import { chargeForAction, forbidden } from './payment.js';
import { requireAllowed } from './rules.js';
import { computeStake, findLowestBid, readClock } from './terms.js';

type ProofFields = Pick<Listing['proofs'][number], 'proofData' | 'proofType' | 'metricValue'>;

export function workerWrites(market: Market): Handlers<Signatures> {
  return {
    'POST /tasks/{taskId}/claim': async (call) => {
      const { taskId, workerAddress } = await call.checked();
      const listing = requireAllowed(market, 'claim', taskId, workerAddress);
      const stake = computeStake(listing);
      const take = (): void => assign(listing, workerAddress);
      if (stake === '0') take();
      else chargeForAction(market, 'claim', call, () => take, stake);
      return { success: true, claimId: makeEntryId(taskId, workerAddress) };
    },
    'POST /tasks/{taskId}/pitches': async (call) => {
      const { taskId, workerAddress, pitchText, estimatedDuration } = await call.checked();
      chargeForAction(market, 'pitch', call, (listing, payer) => {
        requireWorkerPays(workerAddress, payer);
        if (listing.pitches.some((pitch) => isSame(pitch.workerAddress, payer))) throw forbidden('One pitch a worker');
        return () => recordPitch(listing, workerAddress, pitchText, estimatedDuration);
      });
      return { success: true, pitchId: makeEntryId(taskId, workerAddress) };
    },
    'POST /tasks/{taskId}/bids': async (call) => {
      const { taskId, price } = await call.checked();
      let bidder = '';
      chargeForAction(market, 'bid', call, (listing, payer) => {
        const { auctionType, maxPrice, reward } = listing.task;
        const own = listing.bids.find(({ workerAddress }) => isSame(workerAddress, payer));
        const toBeat = auctionType === 'english' ? findLowestBid(listing) : own;
        if (BigInt(price) > BigInt(maxPrice ?? reward)) throw forbidden('The bid is over the maximum price');
        if (toBeat && BigInt(price) >= BigInt(toBeat.price)) throw forbidden('The bid must be lower');
        bidder = payer;
        return () => recordBid(listing, payer, price);
      });
      return { success: true, bidId: makeEntryId(taskId, bidder) };
    },
    'POST /tasks/{taskId}/bids/accept': async (call) => {
      const { taskId, minPrice = '0' } = await call.checked();
      chargeForAction(market, 'auction_accept', call, (listing, payer) => {
        const price = readClock(listing);
        if (price < BigInt(minPrice)) throw forbidden('The clock is under the minimum price');
        return () => assign(listing, payer, String(price));
      });
      const { price, task } = market.find(taskId) ?? {};
      return { success: true, acceptedPrice: price, workerAddress: task?.claimedBy ?? undefined };
    },
    'POST /tasks/{taskId}/proofs': async (call) => {
      const { taskId, workerAddress, proofData, proofType, metricValue = null } = await call.checked();
      chargeForAction(market, 'proof', call, (listing, payer) => {
        requireWorkerPays(workerAddress, payer);
        return () => recordProof(listing, workerAddress, { proofData, proofType, metricValue });
      });
      const proof = market.find(taskId)?.proofs.at(-1);
      return { success: true, proofId: proof?.id, submissionId: proof?.submissionId ?? undefined };
    },
  };
}

function requireWorkerPays(worker: string, payer: string): void {
  if (!isSame(worker, payer)) throw forbidden('The payer must be the worker');
}

/** A worker has one claim, pitch or bid on a task. */
const makeEntryId = (taskId: string, worker: string): string => makeUuid(`${taskId} ${worker}`.toLowerCase());

export function recordPitch(
  { task, pitches }: Listing,
  workerAddress: string,
  pitchText: string,
  hours?: number,
): void {
  const ids = { id: makeEntryId(task.id, workerAddress), taskId: task.id, workerAddress };
  pitches.push({
    ...ids,
    pitchText,
    estimatedDuration: hours ?? null,
    status: 'pending',
    submittedAt: hoursFromNow(0),
  });
}

/** A new bid replaces the old, and keeps its id. */
export function recordBid({ task, bids }: Listing, workerAddress: string, price: string): void {
  const id = makeEntryId(task.id, workerAddress);
  const earlier = bids.find((bid) => bid.id === id);
  if (earlier) earlier.price = price;
  else bids.push({ id, taskId: task.id, workerAddress, price, createdAt: hoursFromNow(0) });
}

/** A proof comes with a submission that has no files. */
export function recordProof(listing: Listing, workerAddress: string, fields: ProofFields): void {
  const { id: submissionId, taskId, submittedAt } = recordSubmission(listing, workerAddress, []);
  const id = makeUuid(`proof ${submissionId}`);
  listing.proofs.push({ id, taskId, workerAddress, ...fields, status: 'pending', submissionId, submittedAt });
}
