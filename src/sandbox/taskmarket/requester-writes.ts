/** A requester's writes. */
import type { Signatures } from '../../../generated/taskmarket/operations.js';
import { HOUR_MS, hoursFromNow, makeHash, makeUuid } from '../made-up.js';
import type { Call, Handlers } from '../stand-in.js';
import {
  assign,
  type Brief,
  isSame,
  type Listing,
  type Market,
  refusal,
  type Schemas,
  standingWork,
  takeShare,
  WHOLE_BPS,
} from './market.js';
import { charge, chargeForAction, forbidden } from './payment.js';
import { requireAllowed } from './rules.js';
import { findLowestBid } from './terms.js';

type Winners = Signatures['POST /tasks/{taskId}/accept-submissions']['arguments']['winners'];

export function requesterWrites(market: Market): Handlers<Signatures> {
  const refund =
    (action: 'cancel' | 'refund_expired', status: string) =>
    async (call: Call<unknown>): Promise<{ txHash: string }> => {
      await call.checked();
      const { txHash } = chargeForAction(market, action, call, ({ task }) => () => {
        task.status = status;
        market.credit(task.requester, BigInt(task.reward));
      });
      return { txHash };
    };

  return {
    'POST /tasks': async (call) => {
      const brief = await call.checked();
      refuseIncomplete(brief);
      const { taskId, intentId } = charge(market, call, {
        operation: 'create',
        price: brief.reward,
        prepare: (payer) => (key) => market.post(`task ${key}`, payer, brief).task.id,
      });
      return { success: true, taskId, intentId, taskDropId: null };
    },
    'POST /tasks/{taskId}/pitches/select': async (call) => {
      const { pitchId, workerAddress } = await call.checked();
      chargeForAction(market, 'select_worker', call, (listing) => {
        const pitch = listing.pitches.find(({ id, status }) => id === pitchId && status === 'pending');
        if (pitch?.workerAddress !== workerAddress) throw forbidden('That worker has no such pending pitch');
        return () => selectPitch(listing, pitch);
      });
      return { success: true };
    },
    'POST /tasks/{taskId}/bids/select-winner': async (call) => {
      const listing = requireAllowed(market, 'select_winner', (await call.checked()).taskId);
      closeAuction(listing);
      return { success: true, workerAddress: listing.task.claimedBy ?? undefined };
    },
    'POST /tasks/{taskId}/accept-submissions': async (call) => {
      const { winners } = await call.checked();
      chargeForAction(market, 'accept_submissions', call, (listing) => planAward(market, listing, winners));
      return { success: true };
    },
    'POST /tasks/{taskId}/accept': async (call) => {
      const { worker } = await call.checked();
      chargeForAction(market, 'accept', call, (listing) => planAward(market, listing, [{ worker, share: WHOLE_BPS }]));
      return { success: true };
    },
    'POST /tasks/{taskId}/reject-submission': async (call) => {
      const { worker } = await call.checked();
      const { txHash } = chargeForAction(market, 'reject_submission', call, (listing) => {
        const work = workBy(worker, listing);
        return () => {
          for (const submission of work) submission.rejectedAt = hoursFromNow(0);
        };
      });
      return { txHash };
    },
    'POST /tasks/{taskId}/rate': async (call) => {
      const { worker, rating } = await call.checked();
      const { intentId } = chargeForAction(market, 'rate', call, ({ awards }) => {
        const award = awards.find(({ workerAddress }) => isSame(workerAddress, worker));
        if (award?.rating !== null) throw forbidden('That worker has no award, or is rated already');
        return () => Object.assign(award, { rating });
      });
      return { success: true, feedbackId: makeUuid(`feedback ${intentId}`) };
    },
    'POST /tasks/{taskId}/cancel': refund('cancel', 'cancelled'),
    'POST /tasks/{taskId}/refund-expired': refund('refund_expired', 'expired'),
  };
}

export function selectPitch(listing: Listing, chosen: Schemas['Pitch']): void {
  for (const pitch of listing.pitches) pitch.status = pitch === chosen ? 'selected' : 'rejected';
  assign(listing, chosen.workerAddress);
}

export function closeAuction(listing: Listing): void {
  const lowest = findLowestBid(listing);
  if (lowest) assign(listing, lowest.workerAddress, lowest.price);
}

function refuseIncomplete(brief: Brief): void {
  const { mode, auctionType, taskVisibility, reward } = brief;
  const needs = {
    'a reward': BigInt(reward) === 0n,
    'an auctionType': mode === 'auction' && !auctionType,
    'a maxPrice equal to its reward': mode === 'auction' && brief.maxPrice !== reward,
    'an auctionFloorPrice': auctionType === 'dutch' && !brief.auctionFloorPrice,
    'an auctionStartPrice': auctionType === 'reverse_dutch' && !brief.auctionStartPrice,
    'viewers or a password': taskVisibility === 'private' && !brief.allowedViewers?.length && !brief.accessPassword,
    'a shorter duration': Number.isNaN(new Date(Date.now() + brief.duration * HOUR_MS).getTime()),
  };
  const [need] = Object.entries(needs).find(([, isLacking]) => isLacking) ?? [];
  if (need) throw refusal(400, 'invalid_input', `This task needs ${need}`);
}

/** The address must be in the letter case that the submission shows. */
function workBy(worker: string, listing: Listing): Schemas['Submission'][] {
  const work = standingWork(listing).filter(({ workerAddress }) => workerAddress === worker);
  if (work.length === 0) throw forbidden(`${worker} has no unrejected submission`);
  return work;
}

export function planAward(market: Market, listing: Listing, winners: Winners): () => void {
  const { task } = listing;
  const price = BigInt(listing.price ?? task.reward);
  if (winners.reduce((sum, { share }) => sum + share, 0) !== WHOLE_BPS) throw forbidden('Shares must total 10000');
  if (new Set(winners.map(({ worker }) => worker)).size < winners.length) throw forbidden('A worker is named twice');
  const awards = winners.map(({ worker, share, submissionId }, index) => {
    const chosen = workBy(worker, listing).findLast(({ id }) => id === (submissionId ?? id));
    if (!chosen) throw forbidden(`${worker} has no such submission`);
    const gross = takeShare(price, share);
    const fee = takeShare(gross, task.platformFeeBps ?? 0);
    const amounts = { grossAmount: String(gross), workerPayment: String(gross - fee), platformFee: String(fee) };
    return { workerAddress: worker, submissionId: chosen.id, rank: index + 1, isPrimary: index === 0, ...amounts };
  });
  return () => {
    task.status = 'completed';
    market.credit(task.requester, BigInt(task.reward) - price);
    const settlementTxHash = makeHash(`award of ${task.id}`);
    for (const award of awards) {
      listing.awards.push({ ...award, settlementTxHash, settledAt: hoursFromNow(0), rating: null });
      market.credit(award.workerAddress, BigInt(award.workerPayment));
    }
  };
}
