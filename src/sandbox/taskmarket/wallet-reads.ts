/** The reads about a wallet, or about the market as a whole. */
import type { Signatures } from '../../../generated/taskmarket/operations.js';
import { hoursFromNow, isPast } from '../made-up.js';
import type { Call, Handlers } from '../stand-in.js';
import { BASE_CHAIN, isSame, type Listing, type Market, refusal, type Schemas } from './market.js';
import { isInvited } from './rules.js';
import { getReader, hasWon, isWorkerOn, toRow, visibleWork } from './views.js';

const INBOX_LENGTH = 50;

export function walletReads(market: Market): Handlers<Signatures> {
  const { listings } = market;
  return {
    'GET /wallet/balance': async (call) => {
      const { address } = await call.checked();
      const balance = readChain(call) === BASE_CHAIN ? market.getBalance(address) : 0n;
      return { address, balanceBaseUnits: String(balance), balanceUsdc: (Number(balance) / 1e6).toFixed(6) };
    },
    // Any text passes for an address here, and gets zeros.
    'GET /requester/{address}/stats': (call) => {
      const chain = readChain(call);
      return countOutcomes(
        listings.filter(({ task }) => task.chainId === chain && isSame(task.requester, call.path.address)),
      );
    },
    'GET /agents/stats': async (call) => {
      const { address = '', agentId = null } = await call.checked();
      const won = listings.flatMap(({ awards }) => awards).filter((award) => isSame(award.workerAddress, address));
      const ratedTasks = won.filter(({ rating }) => typeof rating === 'number').length;
      const earned = won.reduce((sum, { workerPayment = 0 }) => sum + BigInt(workerPayment), 0n);
      return { address, agentId, completedTasks: won.length, ratedTasks, totalEarnings: String(earned) };
    },
    'GET /agents/inbox': async (call) => {
      const { address } = await call.checked();
      const shown = listings.filter(({ task }) => task.taskVisibility === 'public' || isSame(address, getReader(call)));
      const rows = (belongs: (listing: Listing) => boolean): Schemas['Task'][] =>
        shown.filter(belongs).slice(-INBOX_LENGTH).reverse().map(toRow);
      return {
        asRequester: rows(({ task }) => isSame(task.requester, address)),
        asWorker: rows((listing) => isWorkerOn(listing, address)),
        invitedPrivateTasks: rows(({ allowedViewers }) => allowedViewers.some((viewer) => isSame(viewer, address))),
      };
    },
    'GET /bids/my': (call) => {
      const reader = getReader(call);
      if (!reader) throw refusal(401, 'unclassified', 'This read must be signed');
      return listings.flatMap((listing) => {
        const { id: taskId, auctionType, currentLowestBid, bidDeadline, status } = toRow(listing);
        const own = listing.bids.find(({ workerAddress }) => isSame(workerAddress, reader));
        if (!own || !auctionType || !bidDeadline || status !== 'open' || isPast(bidDeadline)) return [];
        const bidCount = listing.bids.length;
        return {
          taskId,
          auctionType,
          myBidPrice: own.price,
          currentLowestBid,
          bidDeadline,
          bidCount,
          taskStatus: status,
        };
      });
    },
    'GET /submissions/mine': async (call) => {
      const args = await call.checked();
      return listings.flatMap((listing) => {
        const { task } = listing;
        const reader = getReader(call);
        const about = { taskDescription: task.description, taskStatus: task.status, taskMode: task.mode };
        return (isInvited(listing, reader) ? visibleWork(listing, reader) : [])
          .filter(({ workerAddress }) => workerAddress === args.workerAddress)
          .map(({ taskId, submittedAt, rejectedAt }) => ({
            taskId,
            ...about,
            taskReward: task.reward,
            submittedAt,
            rejectedAt,
          }));
      });
    },
    'GET /market/stats': () => ({
      openTasks: listings.filter((listing) => toRow(listing).phase === 'active').length,
      registeredWorkers: workersOn(listings).size,
    }),
    'GET /health': () => ({ status: 'ok', timestamp: hoursFromNow(0), environment: 'sandbox' }),
    'GET /intents': async (call) => {
      const { idempotencyKey, intentId } = await call.checked();
      if (!idempotencyKey === !intentId) throw refusal(400, 'invalid_input', 'Give idempotencyKey or intentId');
      const found = [...market.intents.values()].find(
        ({ intent }) => intent.idempotencyKey === idempotencyKey || intent.intentId === intentId,
      );
      if (!found || !isSame(found.payer, getReader(call))) throw refusal(404, 'not_found', 'Intent not found');
      return found.intent;
    },
  };
}

function readChain({ query }: Call<unknown>): number {
  if (!query.has('chainId')) throw refusal(400, 'chain_required', 'chainId is required');
  return Number(query.get('chainId'));
}

function workersOn(listings: readonly Listing[]): Set<string> {
  return new Set(listings.flatMap(({ submissions }) => submissions.map(({ workerAddress }) => workerAddress)));
}

function countOutcomes(posted: readonly Listing[]): Schemas['RequesterStats'] {
  const ended = (status: string, hadWork: boolean): number =>
    posted.filter(({ task, submissions }) => task.status === status && submissions.length > 0 === hadWork).length;
  return {
    completedCount: ended('completed', true),
    selfAwardCount: posted.filter((listing) => hasWon(listing, listing.task.requester)).length,
    cancelledAfterSubmissionsCount: ended('cancelled', true),
    expiredNoActionCount: ended('expired', false),
    expiredAfterRejectionsCount: ended('expired', true),
    totalTasksCreated: posted.length,
    totalSubmissionAttempts: posted.flatMap(({ submissions }) => submissions).length,
    totalUniqueWorkers: workersOn(posted).size,
  };
}
