/** The reads whose answers need more than passing on. */
import { api } from '../../../generated/taskmarket/operations.js';
import { CallError } from '../../common/errors.js';
import { isObject } from '../../common/json.js';
import { invalid } from '../../http/failures.js';
import type { CallContext } from '../../tools/index.js';
import { inUsdc } from './amounts.js';
import { BASE } from './chain.js';
import { type Cli, noSuchTask } from './cli.js';
import { type Shown, shown } from './shown.js';
import type { ArgumentsOf, ResultOf, Submission, Task, TaskDetail } from './types.js';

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

type Balance = ResultOf<'GET /wallet/balance'> & { readonly chain: string };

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
export async function getTask(
  taskId: string,
  context: CallContext,
  owner: Cli | undefined,
): Promise<Shown<TaskDetail>> {
  const task =
    (await context.request(api, 'GET /tasks/{taskId}', { taskId })) ??
    (await asOwner(owner, context, (cli) => cli.read('task get', context, taskId)));
  if (!task) throw noSuchTask();
  if (!isObject(task)) throw malformed();
  return shown(task);
}

export async function listSubmissions(
  args: ArgumentsOf<'GET /tasks/{taskId}/submissions'>,
  context: CallContext,
  owner: Cli | undefined,
): Promise<Submissions> {
  // The list is empty for an unknown task and for hidden work alike. Only the task tells which.
  const listing = context.request(api, 'GET /tasks/{taskId}/submissions', args).then(requireRows);
  const [open, task] = await Promise.all([
    listing,
    getTask(args.taskId, context, owner).catch(async (error) => {
      if ((await listing).length === 0) throw error;
    }),
  ]);
  if (!task) return { submissions: open };
  const isRestricted = task.taskVisibility === 'private' || (task.submissionVisibility ?? 'public') !== 'public';
  if (!isRestricted && open.length > 0) return { submissions: open, hiddenCount: 0 };

  const signed = (cli: Cli): Promise<Submission[]> =>
    cli.read('task submissions', context, args.taskId).then(requireRows);
  const own = isRestricted ? await asOwner(owner, context, signed).catch(() => undefined) : undefined;
  const submissions = own && own.length > open.length ? own : open;
  const hiddenCount = Math.max(0, (task.submissionCount ?? 0) - submissions.filter(isStanding).length);
  if (hiddenCount > 0)
    context.notice(`${hiddenCount} submissions are hidden. Only the requester's wallet sees them all.`);
  return { submissions, hiddenCount };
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

export function requireRows<Row>(rows: Row[] | undefined): Row[] {
  if (Array.isArray(rows) && rows.every((row) => isObject(row))) return rows;
  throw malformed();
}

/** Reads work without the CLI or a wallet, and then show what anyone may see. */
async function asOwner<Data>(
  cli: Cli | undefined,
  context: CallContext,
  read: (cli: Cli) => Promise<Data>,
): Promise<Data | undefined> {
  const wallet = await cli?.wallet(context).catch(() => undefined);
  return cli && wallet ? read(cli) : undefined;
}

function malformed(): CallError {
  return new CallError('UPSTREAM_ERROR', 'The answer is not in the form that TaskMarket gives. Try later.');
}
