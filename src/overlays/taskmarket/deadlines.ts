/** The times at which a task's money can move, in words for either party. */
import { inUsdc } from './amounts.js';
import type { TaskDetail } from './types.js';

export interface Deadline {
  readonly at: string;
  readonly what: string;
}

export const isResolved = ({ status }: Pick<TaskDetail, 'status'>): boolean =>
  ['completed', 'cancelled', 'expired'].includes(status);

export const takesManyWorkers = ({ mode }: Pick<TaskDetail, 'mode'>): boolean =>
  mode === 'bounty' || mode === 'benchmark';

/** The form of the settlement deadlines is not documented, so the chain's Unix seconds are read too. */
export function readTime(time: unknown): string | undefined {
  const text = String(time);
  const date = new Date(/^\d+$/.test(text) ? Number(text) * 1000 : text);
  return date.getTime() > 0 ? date.toISOString() : undefined;
}

export const hasPassed = (time: unknown): boolean => Date.parse(readTime(time) ?? '') <= Date.now();

/** When the work must be in. */
export const findDueTime = ({ termsDeadlines, expiryTime }: TaskDetail): string | undefined =>
  readTime(termsDeadlines?.revisionDueAt) ?? readTime(expiryTime);

/** The requester has let the decision window pass, and can now only award. */
export const hasLapsed = ({ termsDeadlines, submissionCount }: TaskDetail): boolean =>
  Boolean(submissionCount) && hasPassed(termsDeadlines?.decisionDeadline);

export function describeRejection({ termsAmounts, mode, claimedBy }: TaskDetail): string {
  // Until an auction has its worker, the price that the share comes from is not known.
  const share = mode === 'auction' && !claimedBy ? undefined : inUsdc(termsAmounts?.rejectFeeAmount);
  return `A rejection ("taskmarket task reject") still pays the worker ${share ? `${share} USDC` : 'a share'}.`;
}

/** Soonest first. */
export function listDeadlines(task: TaskDetail): Deadline[] {
  if (isResolved(task)) return [];
  const isOpen = task.status === 'open';
  const { reviewDeadline, decisionDeadline } = task.termsDeadlines ?? {};
  const isInReview = task.status === 'pending_approval' && !takesManyWorkers(task);
  const mayHaveWork = task.submissionCount !== 0 || !hasPassed(findDueTime(task));
  const all: [time: unknown, what: string][] = [
    [isOpen && task.pitchDeadline, 'Pitches close.'],
    [isOpen && task.bidDeadline, 'Bids close.'],
    [!isInReview && findDueTime(task), 'The work must be in. If none is, the escrow can be refunded.'],
    [
      reviewDeadline,
      'If the delivery is still undecided, the worker can collect the whole pay ("taskmarket task settle"). ' +
        describeRejection(task),
    ],
    [
      mayHaveWork && decisionDeadline,
      'If work is still undecided, the requester loses reject, cancel and refund, and can only award. Anyone can then ' +
        'force a refund that costs the requester reputation ("taskmarket task requester-timeout").',
    ],
  ];
  return all
    .flatMap(([time, what]) => {
      const at = readTime(time);
      return at ? { at, what } : [];
    })
    .sort((one, other) => one.at.localeCompare(other.at));
}

/** For a preview. Until a delivery starts its review, only the terms can be said. */
export function describeDeadlines(task: TaskDetail): string[] {
  const lines = listDeadlines(task).map(({ at, what }) => `${hasPassed(at) ? 'Since' : 'At'} ${at}: ${what}`);
  const { termsDeadlines } = task;
  if (!termsDeadlines || termsDeadlines.reviewDeadline || takesManyWorkers(task)) return lines;
  const review = 'A delivery that is undecided after its review window can be collected in full.';
  return [...lines, `${review} ${describeRejection(task)}`];
}

/** What a task that is posted without other terms gets. */
export function describeStandardTerms(task: Pick<TaskDetail, 'mode'>): string {
  return takesManyWorkers(task)
    ? 'Decide within 7 days of the deadline: after that you lose reject, cancel and refund, and can only award.'
    : 'Decide within 72 hours of a delivery: after that the worker can collect in full. A rejection still pays 20%.';
}
