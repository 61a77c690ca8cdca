/** When who may do what. A task's pending actions and the writes both go by this. */
import { isPast } from '../made-up.js';
import { isOnClock, isSame, type Listing, type Market, refusal, standingWork, takesManyWorkers } from './market.js';
import { computeDeadlines } from './terms.js';

/** What stands in an action's way, if anything does. */
type Obstacle = (listing: Listing) => string | false;

interface Rule {
  readonly role: 'requester' | 'worker';
  readonly obstacles: readonly Obstacle[];
  /** The one wallet that may act. Without one, any may. */
  readonly onlyFor?: (listing: Listing) => string | null | undefined;
  readonly isFree?: boolean;
}

export const isResolved = ({ task }: Listing): boolean => ['completed', 'expired', 'cancelled'].includes(task.status);
const areBidsClosed = ({ task }: Listing): boolean => isPast(task.bidDeadline ?? task.expiryTime);

const modeIs =
  (mode: string): Obstacle =>
  ({ task }) =>
    task.mode !== mode && `The task is not in ${mode} mode`;
const statusIs =
  (...statuses: string[]): Obstacle =>
  ({ task }) =>
    !statuses.includes(task.status) && `The task is ${task.status}`;
const notOpen = statusIs('open');
const resolved: Obstacle = (listing) => isResolved(listing) && `The task is ${listing.task.status}`;
const evaluated: Obstacle = ({ task }) => Boolean(task.evaluator) && 'An evaluator judges this task';
const oneWorker: Obstacle = (listing) => !takesManyWorkers(listing) && 'The task is not a bounty or a benchmark';
const noWork: Obstacle = (listing) => standingWork(listing).length === 0 && 'The task has no unrejected submission';
const hasWork: Obstacle = (listing) => standingWork(listing).length > 0 && 'The task has an unrejected submission';
const hasBids: Obstacle = ({ bids }) => bids.length > 0 && 'The task has bids';
const noBids: Obstacle = ({ bids }) => bids.length === 0 && 'The task has no bids';
const noPitches: Obstacle = ({ pitches }) => pitches.length === 0 && 'The task has no pitches';
const running: Obstacle = ({ task }) => !isPast(task.expiryTime) && 'The task has not expired';
const expired: Obstacle = ({ task }) => isPast(task.expiryTime) && 'The task has expired';
const pitchesClosed: Obstacle = ({ task }) => isPast(task.pitchDeadline ?? task.expiryTime) && 'Pitches have closed';
const bidsClosed: Obstacle = (listing) => areBidsClosed(listing) && 'Bids have closed';
const bidsOpen: Obstacle = (listing) => !areBidsClosed(listing) && 'Bids have not closed';
const onClock: Obstacle = (listing) => isOnClock(listing) && 'The auction runs on a clock';
const noClock: Obstacle = (listing) => !isOnClock(listing) && 'The auction has no clock';
const allRated: Obstacle = ({ awards }) => awards.every(({ rating }) => rating !== null) && 'Every winner is rated';
const takesNoWork: Obstacle = (listing) =>
  (takesManyWorkers(listing) ? notOpen : statusIs('claimed', 'worker_selected'))(listing);
const lapsed: Obstacle = (listing) => {
  const { decisionDeadline } = computeDeadlines(listing);
  return Boolean(decisionDeadline && isPast(decisionDeadline)) && 'decision_window_lapsed';
};

const byRequester = (...obstacles: Obstacle[]): Rule => ({
  role: 'requester',
  obstacles,
  onlyFor: ({ task }) => task.requester,
});
const byWorker = (...obstacles: Obstacle[]): Rule => ({ role: 'worker', obstacles: [...obstacles, expired] });

const RULES = {
  accept: byRequester(resolved, evaluated, noWork),
  accept_submissions: byRequester(oneWorker, resolved, evaluated, noWork),
  reject_submission: byRequester(oneWorker, resolved, evaluated, noWork, lapsed),
  cancel: byRequester(notOpen, hasWork, hasBids),
  select_worker: byRequester(notOpen, noPitches),
  rate: byRequester(statusIs('completed'), allRated),
  refund_expired: { role: 'requester', obstacles: [running, resolved, hasWork] },
  select_winner: { role: 'requester', obstacles: [notOpen, noBids, bidsOpen], isFree: true },
  claim: { ...byWorker(modeIs('claim'), notOpen), isFree: true },
  pitch: byWorker(modeIs('pitch'), notOpen, pitchesClosed),
  bid: byWorker(modeIs('auction'), onClock, notOpen, bidsClosed),
  auction_accept: byWorker(noClock, notOpen, bidsClosed),
  proof: byWorker(modeIs('benchmark'), notOpen),
  submit: { ...byWorker(takesNoWork), isFree: true, onlyFor: ({ task }) => task.claimedBy },
} satisfies Record<string, Rule>;

export type Action = keyof typeof RULES;

export function isInvited({ task, allowedViewers }: Listing, wallet: string | null): boolean {
  return task.taskVisibility !== 'private' || [task.requester, ...allowedViewers].some((one) => isSame(one, wallet));
}

/** Without a `wallet`, only the task's state is judged. */
export function obstacleTo(action: Action, listing: Listing, wallet?: string): string | undefined {
  const { role, obstacles, onlyFor }: Rule = RULES[action];
  const inState = obstacles.map((obstacle) => obstacle(listing)).find((reason) => reason !== false);
  if (inState || wallet === undefined) return inState;
  if (!isSame(onlyFor?.(listing) ?? wallet, wallet)) return `Not the ${role}`;
  return role === 'worker' && !isInvited(listing, wallet) ? 'Not invited' : undefined;
}

/** The task of a free write. */
export function requireAllowed(market: Market, action: Action, taskId: string, wallet?: string): Listing {
  const listing = market.find(taskId);
  if (!listing) throw refusal(404, 'not_found', 'Task not found');
  const inState = obstacleTo(action, listing);
  if (inState) throw refusal(400, 'unclassified', inState);
  const ofWallet = obstacleTo(action, listing, wallet);
  if (ofWallet) throw refusal(isInvited(listing, wallet ?? null) ? 401 : 403, 'unclassified', ofWallet);
  return listing;
}

export function possibleActions(listing: Listing): (Rule & { action: string; eligibleAddress: string | null })[] {
  return Object.entries<Rule>(RULES)
    .filter(([, { obstacles }]) => !obstacles.some((obstacle) => obstacle(listing)))
    .map(([action, rule]) => ({ ...rule, action, eligibleAddress: rule.onlyFor?.(listing) ?? null }));
}
