/** What needs this wallet now, in either role, and what became of the work that it handed in. */
import pLimit from 'p-limit';
import type { CallContext } from '../../tools/index.js';
import { inUsdc } from './amounts.js';
import { BASE, isSameHex } from './chain.js';
import type { Cli } from './cli.js';
import { type Deadline, findDueTime, hasLapsed, hasPassed, isResolved, listDeadlines, readTime } from './deadlines.js';
import { readTask } from './reads.js';
import { deriveTitle, shown } from './shown.js';
import { type OwnBid, type OwnSubmission, requireRows, type Task, type TaskDetail } from './types.js';

/** A step with neither a tool nor a command is the other party's to take. */
interface Step {
  readonly next: string;
  readonly dueAt?: string;
  readonly tool?: string;
  /** For the operator to run: a command of a newer CLI than specgate was tested with. */
  readonly command?: string;
}

interface Row extends Step {
  readonly taskId: string;
  readonly title: string;
  readonly role: 'requester' | 'worker';
  readonly mode: string;
  readonly chain: string;
  readonly rewardUsdc?: string;
  readonly deadlines: Deadline[];
}

interface HandedIn {
  readonly taskId: string;
  readonly title: string;
  readonly submittedAt: string;
  readonly outcome: 'won' | 'lost' | 'rejected' | 'undecided' | 'unknown';
  readonly paidUsdc?: string;
  readonly paidBaseUnits?: string;
  readonly settlementTxHash?: string | null;
  readonly rating?: number | null;
  readonly deadlines?: Deadline[];
}

export interface Agenda {
  readonly wallet: string;
  /** Most urgent first. */
  readonly needsYou: Row[];
  readonly waiting: Row[];
  /** Newest first. */
  readonly handedIn: HandedIn[];
}

/** TaskMarket lists this many tasks in each role. */
const MOST_LISTED = 50;
const READS_AT_ONCE = 6;

export async function readAgenda(cli: Cli, context: CallContext): Promise<Agenda> {
  const [wallet, inbox, submitted] = await Promise.all([
    cli.wallet(context),
    cli.read('inbox', context),
    cli.read('task my-submissions', context).then(requireRows),
  ]);
  const [posted, taken] = [requireRows(inbox?.asRequester), requireRows(inbox.asWorker)];
  const work = listLatestByTask(submitted);
  if ([posted, taken, work].some(({ length }) => length >= MOST_LISTED)) {
    context.notice(
      `Only the latest ${MOST_LISTED} tasks in each role are shown. "taskmarket actions" lists older ones.`,
    );
  }

  const { readDetail, unread } = createDetailReader(cli, context);
  async function toRow(role: Row['role'], row: Task, findStep: (task: TaskDetail) => Step | undefined): Promise<Row[]> {
    // The row is fresh, and the detail may come from a cache. Only the detail has the deadlines and the awards.
    const task = { ...(await readDetail(row.id, row.status)), ...row };
    const step = findStep(task);
    const { id: taskId, title, mode, chain, rewardUsdc } = shown(task);
    return step ? [{ taskId, title, role, mode, chain, rewardUsdc, ...step, deadlines: listDeadlines(task) }] : [];
  }
  const bidRows = (inbox.pendingBids ?? []).map(async (bid) => {
    const task = await readDetail(bid.taskId);
    return task ? toRow('worker', task, () => findBidderStep(bid)) : [];
  });
  const [rows, handedIn] = await Promise.all([
    Promise.all([
      ...posted.filter(isUnfinished).map((row) => toRow('requester', row, findRequesterStep)),
      ...taken.filter((row) => !isResolved(row)).map((row) => toRow('worker', row, findWorkerStep)),
      ...bidRows,
    ]),
    Promise.all(work.map(async (row) => judgeWork(row, await readDetail(row.taskId, row.taskStatus), wallet))),
  ]);
  if (unread.size > 0)
    context.notice(`${unread.size} tasks could not be read in full, so deadlines or payments may be missing.`);

  const all = rows.flat().sort((one, other) => (one.dueAt ?? 'never').localeCompare(other.dueAt ?? 'never'));
  const isOurs = ({ tool, command }: Row): boolean => Boolean(tool ?? command);
  return {
    wallet,
    needsYou: all.filter(isOurs).map((row) => withServedTool(row, context)),
    waiting: all.filter((row) => !isOurs(row)),
    handedIn,
  };
}

/** Reads each task once. Where the cached answer lags behind `status`, the wallet asks again. */
function createDetailReader(
  cli: Cli,
  context: CallContext,
): {
  readDetail(id: string, status?: string): Promise<TaskDetail | undefined>;
  unread: ReadonlySet<string>;
} {
  const inTurn = pLimit(READS_AT_ONCE);
  const details = new Map<string, Promise<TaskDetail | undefined>>();
  const unread = new Set<string>();
  async function read(id: string, status?: string): Promise<TaskDetail> {
    const task = await readTask(id, context, cli);
    return status && task.status !== status ? cli.read('task get', context, id) : task;
  }
  return {
    unread,
    readDetail(id, status) {
      const detail = details.get(id) ?? inTurn(read, id, status).catch(() => void unread.add(id));
      details.set(id, detail);
      return detail;
    },
  };
}

function isUnfinished(task: Task): boolean {
  const isRated = typeof task.primaryAward?.rating === 'number' && (task.awardCount ?? 1) <= 1;
  return !isResolved(task) || (task.status === 'completed' && !isRated);
}

function listLatestByTask(submitted: readonly OwnSubmission[]): OwnSubmission[] {
  const oldestFirst = submitted.toSorted((one, other) => Date.parse(one.submittedAt) - Date.parse(other.submittedAt));
  const latest = new Map(oldestFirst.map((row) => [row.taskId, row]));
  return oldestFirst
    .filter((row) => latest.get(row.taskId) === row)
    .reverse()
    .slice(0, MOST_LISTED);
}

function findRequesterStep(task: TaskDetail): Step | undefined {
  const { reviewDeadline, decisionDeadline } = task.termsDeadlines ?? {};
  const dueAt = findDueTime(task);
  if (isResolved(task)) {
    const unrated = task.awards?.filter(({ rating }) => typeof rating !== 'number') ?? [];
    const workers = unrated.map(({ workerAddress }) => workerAddress).join(', ');
    return workers ? { next: `If you like, rate ${workers}.`, tool: 'preview_rate_worker' } : undefined;
  }
  if (task.submissionCount) {
    if (task.evaluator) return { next: 'An evaluator is to judge the work.' };
    const next = hasLapsed(task)
      ? 'The decision is overdue, and only an award is left. List the work, read it, and award it.'
      : 'Work is in. List it, read it, and decide.';
    return { next, dueAt: readTime(reviewDeadline) ?? readTime(decisionDeadline), tool: 'list_submissions' };
  }
  if (hasPassed(dueAt))
    return { next: 'No work came in time. Take the escrow back.', tool: 'preview_refund_expired_task' };
  if (task.status !== 'open') return { next: 'The worker has yet to deliver.', dueAt };
  if (task.pitchCount) {
    return { next: 'Read the pitches, and select one while there is time for the work.', dueAt, tool: 'list_entries' };
  }
  if (task.auctionBidCount && hasPassed(task.bidDeadline)) {
    return {
      next: 'Bids have closed. Close the auction, so that the winner can start.',
      dueAt,
      tool: 'preview_select_worker',
    };
  }
  return { next: task.auctionBidCount ? 'Bids are still open.' : 'Nobody has answered yet.', dueAt };
}

function findWorkerStep(task: TaskDetail): Step | undefined {
  if (task.status === 'claimed' || task.status === 'worker_selected') {
    const dueAt = findDueTime(task);
    return hasPassed(dueAt)
      ? undefined
      : { next: 'The task is yours. Hand the work in.', dueAt, tool: 'preview_submit_work' };
  }
  const dueAt = readTime(task.termsDeadlines?.reviewDeadline);
  if (!hasPassed(dueAt)) return { next: 'The work awaits a decision.', dueAt };
  const next = 'The review is overdue, so the whole pay can be collected. No tool does that: tell the user.';
  return { next, dueAt, command: `taskmarket task settle ${task.id}` };
}

function findBidderStep({ myBidPrice, currentLowestBid, bidDeadline }: OwnBid): Step {
  const dueAt = readTime(bidDeadline);
  const yours = `Your bid of ${inUsdc(myBidPrice)} USDC`;
  return currentLowestBid && Number(currentLowestBid) < Number(myBidPrice)
    ? { next: `${yours} is beaten by one of ${inUsdc(currentLowestBid)} USDC.`, dueAt, tool: 'preview_bid_on_task' }
    : { next: `${yours} stands until bids close.`, dueAt };
}

/** That a task is completed does not say who won it. Only its awards do. */
function judgeWork(work: OwnSubmission, task: TaskDetail | undefined, wallet: string): HandedIn {
  const { taskId, submittedAt, rejectedAt, taskDescription = '' } = work;
  const about = { taskId, title: deriveTitle(task ?? { description: taskDescription }), submittedAt };
  const award = task?.awards?.find(({ workerAddress }) => isSameHex(workerAddress, wallet));
  if (task && award) {
    const { workerPayment: paidBaseUnits, settlementTxHash, rating } = award;
    const paidUsdc = (task.chainId ?? BASE.id) === BASE.id ? inUsdc(paidBaseUnits) : undefined;
    return { ...about, outcome: 'won', paidUsdc, paidBaseUnits, settlementTxHash, rating };
  }
  if (rejectedAt) return { ...about, outcome: 'rejected' };
  if (!task || (task.status === 'completed' && !task.awards?.length)) return { ...about, outcome: 'unknown' };
  return isResolved(task)
    ? { ...about, outcome: 'lost' }
    : { ...about, outcome: 'undecided', deadlines: listDeadlines(task) };
}

function withServedTool({ tool, ...row }: Row, context: CallContext): Row {
  const served = tool && context.resolveName(tool);
  if (!served) return row;
  if (context.canUse(served)) return { ...row, tool: served };
  const role = row.role === 'worker' ? 'earn' : 'hire';
  return { ...row, next: `${row.next} This server does not serve ${tool}, which takes --role ${role}. Tell the user.` };
}
