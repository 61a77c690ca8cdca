/** A requester's paid writes. */
import type { Signatures } from '../../../generated/taskmarket/operations.js';
import { HOUR_MS, hoursFromNow } from '../made-up.js';
import type { Call, Handlers, Refusal } from '../stand-in.js';
import { type Brief, FEE, isSame, type Listing, type Market, refusal, type Schemas, standingWork } from './market.js';
import { charge, type Receipt } from './payment.js';
import { type Action, obstacleTo } from './rules.js';
import { takeShare, WHOLE_BPS } from './views.js';

type Winners = Signatures['POST /tasks/{taskId}/accept-submissions']['arguments']['winners'];

const forbidden = (problem: string): Refusal => refusal(400, 'payment_preflight_rejected', problem);

export function writes(market: Market): Handlers<Signatures> {
  /** `plan` may still refuse. What it returns runs once the fee is paid. */
  async function act<Args>(
    action: Action,
    call: Call<Args>,
    plan: (listing: Listing, args: Args) => () => void,
  ): Promise<Receipt> {
    const args = await call.checked();
    return charge(market, call, {
      operation: action,
      price: FEE,
      prepare(payer) {
        const listing = market.find(call.path.taskId);
        if (!listing) throw forbidden('Task not found');
        if (action !== 'refund_expired' && !isSame(listing.task.requester, payer)) throw forbidden('Not the requester');
        const obstacle = obstacleTo(action, listing);
        if (obstacle) throw forbidden(obstacle);
        const carryOut = plan(listing, args);
        return () => {
          carryOut();
          return listing.task.id;
        };
      },
    });
  }

  const refund =
    (status: string) =>
    ({ task }: Listing) =>
    (): void => {
      task.status = status;
      market.credit(task.requester, BigInt(task.reward));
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
    'POST /tasks/{taskId}/accept-submissions': async (call) => {
      await act('accept_submissions', call, (listing, { winners }) => planAward(market, listing, winners));
      return { success: true };
    },
    'POST /tasks/{taskId}/accept': async (call) => {
      await act('accept', call, (listing, { worker }) => planAward(market, listing, [{ worker, share: WHOLE_BPS }]));
      return { success: true };
    },
    'POST /tasks/{taskId}/reject-submission': async (call) => {
      const { txHash } = await act('reject_submission', call, (listing, { worker }) => {
        const work = workBy(worker, listing);
        return () => {
          for (const submission of work) submission.rejectedAt = hoursFromNow(0);
        };
      });
      return { txHash };
    },
    'POST /tasks/{taskId}/cancel': async (call) => ({
      txHash: (await act('cancel', call, refund('cancelled'))).txHash,
    }),
    'POST /tasks/{taskId}/refund-expired': async (call) => ({
      txHash: (await act('refund_expired', call, refund('expired'))).txHash,
    }),
  };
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
  if (winners.reduce((sum, { share }) => sum + share, 0) !== WHOLE_BPS) throw forbidden('Shares must total 10000');
  if (new Set(winners.map(({ worker }) => worker)).size < winners.length) throw forbidden('A worker is named twice');
  const awards = winners.map(({ worker, share, submissionId }, index) => {
    const chosen = workBy(worker, listing).findLast(({ id }) => id === (submissionId ?? id));
    if (!chosen) throw forbidden(`${worker} has no such submission`);
    const gross = takeShare(BigInt(task.reward), share);
    const fee = takeShare(gross, task.platformFeeBps ?? 0);
    const amounts = { grossAmount: String(gross), workerPayment: String(gross - fee), platformFee: String(fee) };
    return { workerAddress: worker, submissionId: chosen.id, rank: index + 1, isPrimary: index === 0, ...amounts };
  });
  return () => {
    task.status = 'completed';
    for (const award of awards) {
      listing.awards.push({ ...award, settledAt: hoursFromNow(0), rating: null });
      market.credit(award.workerAddress, BigInt(award.workerPayment));
    }
  };
}
