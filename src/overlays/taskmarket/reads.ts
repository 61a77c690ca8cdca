/** The reads whose answers need more than passing on. */
import { api } from '../../../generated/taskmarket/operations.js';
import { CallError } from '../../common/errors.js';
import { isObject } from '../../common/json.js';
import { invalid } from '../../http/failures.js';
import type { CallContext } from '../../tools/index.js';
import { inUsdc } from './amounts.js';
import { BASE } from './chain.js';
import { type Cli, noSuchTask } from './cli.js';
import { type Deadline, listDeadlines } from './deadlines.js';
import { type Shown, shown } from './shown.js';
import {
  type ArgumentsOf,
  type Bid,
  malformed,
  type Pitch,
  type ProofRow,
  type ResultOf,
  requireRows,
  type Submission,
  type Task,
  type TaskDetail,
} from './types.js';

export interface TaskPage {
  readonly tasks: Shown<Task>[];
  readonly hasMore: boolean;
  readonly nextCursor: string | null;
}

export interface Submissions {
  readonly submissions: Submission[];
  /** How many more there are, which this wallet may not see. Absent when the task could not be read. */
  readonly hiddenCount?: number;
}

export type FullTask = Shown<TaskDetail> & { readonly deadlines: Deadline[] };

export interface Entries {
  readonly kind: 'pitches' | 'bids' | 'proofs' | 'none';
  readonly entries: Partial<Omit<Pitch & ProofRow, keyof Bid> & Bid & { readonly priceUsdc: string }>[];
}

type Balance = ResultOf<'GET /wallet/balance'> & { readonly chain: string };

const PAGE_LENGTH = 500;
const MOST_ENTRIES = 5000;

export async function searchTasks(args: ArgumentsOf<'GET /tasks'>, context: CallContext): Promise<TaskPage> {
  // Under any other order the API ignores the cursor, and would give the first page for ever.
  const canPage = (args.sort ?? 'newest') === 'newest';
  if (args.cursor && !canPage) throw invalid('"cursor" works only with sort newest. Leave one of them out.');
  if (args.sort === 'relevance' && !args.q) throw invalid('Sort relevance needs "q".');
  const page = await context.request(api, 'GET /tasks', {
    ...args,
    status: args.status ?? (args.phase ? undefined : 'open'),
    tags: args.tags?.length ? args.tags : undefined,
    chainId: args.chainId ?? BASE.id,
  });
  const tasks = requireRows(page?.tasks).map(shown);
  if (page.hasMore && !canPage) context.notice('More tasks match. Only sort newest has pages: use it, or raise limit.');
  if (args.requester && tasks.length === 0) context.notice('The requester filter can miss. Try the address as q.');
  return { ...page, tasks, nextCursor: canPage && page.hasMore ? page.nextCursor : null };
}

/** `owner` is absent where the wallet may not be used. */
export async function getTask(idOrCode: string, context: CallContext, owner: Cli | undefined): Promise<FullTask> {
  const taskId = idOrCode.startsWith('0x') ? idOrCode : await findByCode(idOrCode, context, owner);
  const task = await readTask(taskId, context, owner);
  return { ...shown(task), deadlines: listDeadlines(task) };
}

export async function readTask(taskId: string, context: CallContext, owner: Cli | undefined): Promise<TaskDetail> {
  const task =
    (await context.request(api, 'GET /tasks/{taskId}', { taskId })) ??
    (await asOwner(owner, context, (cli) => cli.read('task get', context, taskId)));
  if (!task) throw noSuchTask();
  if (!isObject(task)) throw malformed();
  return task;
}

/** A search also finds tasks that merely mention the code, and never one that is unlisted. */
async function findByCode(code: string, context: CallContext, owner: Cli | undefined): Promise<string> {
  const q = code.toUpperCase();
  const pick = (tasks: Task[] = []): Task | undefined => tasks.find(({ referenceCode }) => referenceCode === q);
  const listed = pick(requireRows((await context.request(api, 'GET /tasks', { q, limit: 100 }))?.tasks));
  const inbox = listed ? undefined : await asOwner(owner, context, (cli) => cli.read('inbox', context));
  const task = listed ?? pick(inbox?.asRequester) ?? pick(inbox?.asWorker) ?? pick(inbox?.invitedPrivateTasks);
  if (task) return task.id;
  throw new CallError('NOT_FOUND', "No listed task has this code, and none of this wallet's. Give the task's 0x id.");
}

export async function listSubmissions(
  args: ArgumentsOf<'GET /tasks/{taskId}/submissions'>,
  context: CallContext,
  owner: Cli | undefined,
): Promise<Submissions> {
  const { submissions, hiddenCount, isSigned } = await readSubmissions(args, context, owner);
  if (hiddenCount) context.notice(`${hiddenCount} submissions are hidden. Only the requester's wallet sees them all.`);
  const lacksLinks = submissions.some(({ artifacts }) => artifacts?.some(({ previewUrl }) => !previewUrl));
  if (args.includePreviewUrls === 'media' && lacksLinks) {
    const cause = isSigned ? 'Hidden or private work has no links' : 'TaskMarket links only images, video and HTML';
    context.notice(`${cause}, so some files have none. Read those with ${context.resolveName('read_submission')}.`);
  }
  return { submissions, hiddenCount };
}

/** `isSigned` says that only the wallet's own read showed them. */
export async function readSubmissions(
  args: ArgumentsOf<'GET /tasks/{taskId}/submissions'>,
  context: CallContext,
  owner: Cli | undefined,
): Promise<Submissions & { readonly isSigned: boolean }> {
  // The list is empty for an unknown task and for hidden work alike. Only the task tells which.
  const listing = context.request(api, 'GET /tasks/{taskId}/submissions', args).then(requireRows);
  const [open, task] = await Promise.all([
    listing,
    readTask(args.taskId, context, owner).catch(async (error) => {
      if ((await listing).length === 0) throw error;
    }),
  ]);
  if (!task) return { submissions: open, isSigned: false };
  if (!isRestricted(task) && open.length > 0) return { submissions: open, hiddenCount: 0, isSigned: false };

  const signed = (cli: Cli): Promise<Submission[]> => cli.submissions(args.taskId, context);
  const own = isRestricted(task) ? await asOwner(owner, context, signed).catch(() => undefined) : undefined;
  const submissions = own && own.length > open.length ? own : open;
  const hiddenCount = Math.max(0, (task.submissionCount ?? 0) - submissions.filter(isStanding).length);
  return { submissions, hiddenCount, isSigned: submissions === own };
}

function isRestricted({ taskVisibility, submissionVisibility }: TaskDetail): boolean {
  return taskVisibility === 'private' || (submissionVisibility ?? 'public') !== 'public';
}

export async function listEntries(taskId: string, context: CallContext, owner: Cli | undefined): Promise<Entries> {
  const task = await readTask(taskId, context, owner);
  if (task.mode === 'pitch') return { kind: 'pitches', entries: await readPitches(task, context, owner) };
  if (task.mode === 'benchmark') return { kind: 'proofs', entries: await readProofs(task, context, owner) };
  if (task.mode !== 'auction') {
    context.notice(
      `This task takes no pitches, bids or proofs. ${context.resolveName('list_submissions')} shows its work.`,
    );
    return { kind: 'none', entries: [] };
  }
  const bids = requireRows(await context.request(api, 'GET /tasks/{taskId}/bids', { taskId }));
  if (bids.some(({ price }) => price === null)) context.notice('The bids are sealed until they close.');
  return {
    kind: 'bids',
    entries: bids.map((bid) => ({ ...bid, priceUsdc: shown({ ...task, reward: bid.price ?? '' }).rewardUsdc })),
  };
}

export async function readPitches(task: TaskDetail, context: CallContext, owner: Cli | undefined): Promise<Pitch[]> {
  if (owner && task.taskVisibility === 'private')
    return requireRows(await owner.read('task pitches', context, task.id));
  return readPages(
    (page) => context.request(api, 'GET /tasks/{taskId}/pitches', { taskId: task.id, ...page }),
    context,
  );
}

export async function readProofs(task: TaskDetail, context: CallContext, owner: Cli | undefined): Promise<ProofRow[]> {
  const own = isRestricted(task) && (await asOwner(owner, context, (cli) => cli.read('task proofs', context, task.id)));
  if (own) return requireRows(own);
  return readPages((page) => context.request(api, 'GET /tasks/{taskId}/proofs', { taskId: task.id, ...page }), context);
}

/** The older API ignores the cursor, so a page that brings nothing new is the last. */
async function readPages<Row extends { readonly id: string }>(
  read: (page: { limit: number; cursor?: string }) => Promise<Row[]>,
  context: CallContext,
): Promise<Row[]> {
  const rows = new Map<string, Row>();
  let cursor: string | undefined;
  while (rows.size < MOST_ENTRIES) {
    const known = rows.size;
    const page = requireRows(await read({ limit: PAGE_LENGTH, cursor }));
    for (const row of page) rows.set(row.id, row);
    if (page.length < PAGE_LENGTH || rows.size === known) return [...rows.values()];
    cursor = page.at(-1)?.id;
  }
  context.notice(`Only the first ${rows.size} entries were read.`);
  return [...rows.values()];
}

export async function getBalance(address: string, context: CallContext): Promise<Balance> {
  const balance = await context.request(api, 'GET /wallet/balance', { address, chainId: BASE.id });
  if (!isObject(balance)) throw malformed();
  return {
    ...balance,
    balanceUsdc: balance.balanceUsdc ?? inUsdc(balance.balanceBaseUnits),
    chainId: BASE.id,
    chain: BASE.name,
  };
}

export const isStanding = ({ rejectedAt }: Submission): boolean => !rejectedAt;

/** Reads work without the CLI or a wallet, and then show what anyone may see. */
async function asOwner<Data>(
  cli: Cli | undefined,
  context: CallContext,
  read: (cli: Cli) => Promise<Data>,
): Promise<Data | undefined> {
  const wallet = await cli?.wallet(context).catch(() => undefined);
  return cli && wallet ? read(cli) : undefined;
}
