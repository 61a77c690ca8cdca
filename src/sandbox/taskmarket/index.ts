/** TaskMarket's multi-chain API. It believes the wallet that a request names, and checks no signature. */
import { api } from '../../../generated/taskmarket/operations.js';
import type { Fetch } from '../../http/connection.js';
import { type Habits, standIn } from '../stand-in.js';
import { deliveries } from './deliveries.js';
import { type Market, refusal } from './market.js';
import { requesterWrites } from './requester-writes.js';
import { taskReads } from './task-reads.js';
import { walletReads } from './wallet-reads.js';
import { workerWrites } from './worker-writes.js';

const HABITS: Habits = {
  unrouted: () => refusal(404, 'not_found', 'Not found'),
  invalid: (field, problem) => refusal(400, 'invalid_input', `${field} ${problem}`),
};

export function createTaskmarket(market: Market): Fetch {
  return standIn(api, HABITS, {
    ...taskReads(market),
    ...walletReads(market),
    ...requesterWrites(market),
    ...workerWrites(market),
    ...deliveries(market),
  });
}
