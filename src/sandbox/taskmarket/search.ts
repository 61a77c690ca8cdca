import type { Signatures } from '../../../generated/taskmarket/operations.js';
import { HOUR_MS, isPast } from '../made-up.js';
import { type Listing, refusal, type Schemas } from './market.js';
import { isWorkerOn, toRow } from './views.js';

type Filters = Signatures['GET /tasks']['arguments'];
type Task = Schemas['Task'];

const USUAL_LIMIT = 20;
/** Asking for one of these leaves out the tasks that are past their deadline. */
const LIVE_STATUSES = ['open', 'claimed', 'worker_selected'];

const newest = (one: Task, other: Task): number => other.createdAt.localeCompare(one.createdAt);
const ORDERS: Record<NonNullable<Filters['sort']>, typeof newest> = {
  newest,
  relevance: newest,
  reward_desc: (one, other) => Number(other.reward) - Number(one.reward),
  reward_asc: (one, other) => Number(one.reward) - Number(other.reward),
  deadline_asc: (one, other) => one.expiryTime.localeCompare(other.expiryTime),
};

export function search(listings: readonly Listing[], filters: Filters): Signatures['GET /tasks']['result'] {
  const { sort = 'newest', limit = USUAL_LIMIT, cursor, worker, q } = filters;
  if (sort === 'relevance' && !q) throw refusal(400, 'invalid_input', 'Sorting by relevance needs q');
  const matches = listings
    .filter((listing) => listing.task.taskVisibility === 'public' && (!worker || isWorkerOn(listing, worker)))
    .map(toRow)
    .filter((task) => hasExactValues(task, filters) && isInRange(task, filters) && (!q || holdsText(task, q)))
    // Every order hands out a cursor, and only one heeds it.
    .filter(({ createdAt }) => !cursor || sort !== 'newest' || createdAt < cursor)
    .sort(ORDERS[sort]);
  const tasks = matches.slice(0, limit);
  const hasMore = matches.length > limit;
  return { tasks, hasMore, nextCursor: (hasMore && tasks.at(-1)?.createdAt) || null };
}

function hasExactValues(task: Task, filters: Filters): boolean {
  // The filter is lower-cased and the stored address is not, so it misses one in mixed case.
  const wanted = { ...filters, requester: filters.requester?.toLowerCase() };
  const fields = [
    'status',
    'phase',
    'mode',
    'auctionType',
    'requester',
    'requesterActorType',
    'taskDropId',
    'chainId',
  ] as const;
  return (
    fields.every((field) => [undefined, 'ALL', task[field]].includes(wanted[field])) &&
    (!filters.tags || filters.tags.some((tag) => task.tags.includes(tag))) &&
    (!filters.verifiedBy || Boolean(task.verifiedBy?.includes(filters.verifiedBy)))
  );
}

function isInRange(
  { reward, expiryTime }: Task,
  { status = 'ALL', minReward, maxReward, deadlineHours }: Filters,
): boolean {
  if (isPast(expiryTime) && (deadlineHours || LIVE_STATUSES.includes(status))) return false;
  if (deadlineHours && Date.parse(expiryTime) - Date.now() > deadlineHours * HOUR_MS) return false;
  return BigInt(reward) >= BigInt(minReward ?? 0) && BigInt(reward) <= BigInt(maxReward ?? reward);
}

/** Every word and "quoted phrase" must appear, and no -word may. */
function holdsText({ id, referenceCode, requester, description, tags }: Task, q: string): boolean {
  const text = [id, referenceCode, requester, description, ...tags].join(' ').toLowerCase();
  const terms = [...q.toLowerCase().matchAll(/(-?)(?:"([^"]*)"|(\S+))/g)];
  return terms.every(([, minus, phrase, word]) => text.includes(phrase ?? word ?? '') === (minus === ''));
}
