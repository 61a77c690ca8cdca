/** When a requester may do what. A task's pending actions and the paid writes both go by this. */
import { isPast } from '../made-up.js';
import { type Listing, standingWork, takesManyWorkers } from './market.js';

/** What stands in an action's way, if anything does. */
type Obstacle = (listing: Listing) => string | false;

export const isResolved = ({ task }: Listing): boolean => ['completed', 'expired', 'cancelled'].includes(task.status);

const resolved: Obstacle = (listing) => isResolved(listing) && `The task is ${listing.task.status}`;
const notOpen: Obstacle = ({ task }) => task.status !== 'open' && `The task is ${task.status}`;
const evaluated: Obstacle = ({ task }) => Boolean(task.evaluator) && 'An evaluator judges this task';
const oneWorker: Obstacle = (listing) => !takesManyWorkers(listing) && 'The task is not a bounty or a benchmark';
const noWork: Obstacle = (listing) => standingWork(listing).length === 0 && 'The task has no unrejected submission';
const hasWork: Obstacle = (listing) => standingWork(listing).length > 0 && 'The task has an unrejected submission';
const hasBids: Obstacle = ({ bids }) => bids.length > 0 && 'The task has bids';
const running: Obstacle = ({ task }) => !isPast(task.expiryTime) && 'The task has not expired';

const OBSTACLES = {
  accept: [resolved, evaluated, noWork],
  accept_submissions: [oneWorker, resolved, evaluated, noWork],
  reject_submission: [oneWorker, resolved, evaluated, noWork],
  cancel: [notOpen, hasWork, hasBids],
  refund_expired: [running, resolved, hasWork],
};

export type Action = keyof typeof OBSTACLES;

export function obstacleTo(action: Action, listing: Listing): string | undefined {
  return OBSTACLES[action].map((obstacle) => obstacle(listing)).find((reason) => reason !== false);
}

export function possibleActions(listing: Listing): string[] {
  return Object.entries(OBSTACLES).flatMap(([action, all]) =>
    all.some((obstacle) => obstacle(listing)) ? [] : action,
  );
}
