/** Each market's open work, in one shape. */
import { api as lax } from '../../../generated/lax/operations.js';
import { api as taskmarket } from '../../../generated/taskmarket/operations.js';
import { CallError } from '../../common/errors.js';
import { splitFieldPath, valuesAt } from '../../common/field-path.js';
import { isObject, type JsonObject } from '../../common/json.js';
import type { CallContext } from '../../tools/index.js';
import { inUsdc } from '../taskmarket/amounts.js';
import { BASE, isSameHex, USDC } from '../taskmarket/chain.js';
import type { TaskPage } from '../taskmarket/reads.js';

export interface Opening {
  readonly id: string;
  readonly title: string;
  readonly rewardUsdc: number;
  readonly deadline: string;
  /** How the work is won, such as `bounty`, `tender` or `auction`. */
  readonly kind: string;
}

export interface Wanted {
  readonly query?: string;
  readonly minRewardUsdc?: number;
}

export interface Market {
  readonly source: string;
  /** The prefixed names of the tools that list its work, and that give one piece in full. */
  readonly listTool: string;
  readonly detailsTool: string;
  /** It applies the query. `isPartial` says that the market holds more than was read. */
  search(wanted: Wanted, context: CallContext): Promise<{ openings: Opening[]; isPartial: boolean }>;
}

type JobPage = NonNullable<(typeof lax)['signatures']>['GET /jobs']['result'];
type Page<Data> = { readonly data: Data; readonly nextPage?: JsonObject };

/** A page of LAX jobs holds every spec, and can take seconds. */
const MOST_LAX_PAGES = 5;

export const MARKETS: readonly Market[] = [
  {
    source: 'lax',
    listTool: 'lax_list_jobs',
    detailsTool: 'lax_get_job',
    async search({ query = '' }, context) {
      const words = query.toLowerCase().split(/\s+/);
      // By id, since a job posted between two pages pushes another onto both.
      const found = new Map<string, Opening>();
      let args: JsonObject | undefined = {
        limit: lax.operations['GET /jobs'].arguments.limit?.schema.maximum,
        offset: 0,
      };
      for (let page = 0; args && page < MOST_LAX_PAGES; page++) {
        const { data, nextPage }: Page<JobPage> = await list(context, this.listTool, {}, args);
        const jobs = checked(data?.jobs);
        for (const { id, title, summary, skills, spec_md, bounty_usdc, deadline, bid_closes } of jobs) {
          const text = [title, summary, skills, spec_md].join(' ').toLowerCase();
          if (!words.every((word) => text.includes(word))) continue;
          found.set(id, { id, title, rewardUsdc: bounty_usdc, deadline, kind: bid_closes ? 'tender' : 'bounty' });
        }
        args = nextPage;
      }
      return { openings: [...found.values()], isPartial: args !== undefined };
    },
  },
  {
    source: 'taskmarket',
    listTool: 'taskmarket_search_tasks',
    detailsTool: 'taskmarket_get_task',
    async search({ query, minRewardUsdc }, context) {
      const finding = findWallet(context);
      const { data: page } = await list<TaskPage>(
        context,
        this.listTool,
        { q: query },
        {
          status: 'open',
          minReward: minRewardUsdc ? String(Math.floor(minRewardUsdc * 10 ** USDC.decimals)) : undefined,
          sort: 'reward_desc',
          limit: taskmarket.operations['GET /tasks'].arguments.limit?.schema.maximum,
        },
      );
      const wallet = await finding;
      const openings = checked(page?.tasks)
        .filter(({ requester }) => !isSameHex(wallet, String(requester)))
        // Another chain pays in another token.
        .filter(({ chainId }) => (chainId ?? BASE.id) === BASE.id)
        .map((task) => ({
          id: task.id,
          title: task.title,
          rewardUsdc: Number(inUsdc(task.reward)),
          deadline: task.expiryTime,
          kind: task.mode,
        }));
      return { openings, isPartial: page.hasMore };
    },
  },
];

/** Without a wallet, no task is our own. */
async function findWallet(context: CallContext): Promise<unknown> {
  const whoami = context.resolveName('taskmarket_whoami');
  const answer = context.canUse(whoami) ? await context.invoke(whoami, {}).catch(() => undefined) : undefined;
  return valuesAt(answer, splitFieldPath('data.data.address'))[0];
}

/** Calls a market's own list tool. The `preferred` arguments give way to any that the operator has pinned. */
function list<Data>(context: CallContext, tool: string, needed: JsonObject, preferred: JsonObject): Promise<Page<Data>>;
function list(context: CallContext, tool: string, needed: JsonObject, preferred: JsonObject): Promise<Page<unknown>> {
  const name = context.resolveName(tool);
  const { properties } = context.describeTool(name).inputSchema;
  const open = Object.entries(preferred).filter(([argument]) => Object.hasOwn(properties, argument));
  return context.invoke(name, { ...Object.fromEntries(open), ...needed });
}

function checked<Row>(rows: Row[] | undefined): Row[] {
  if (Array.isArray(rows) && rows.every(isObject)) return rows;
  throw new CallError('UPSTREAM_ERROR', 'The answer holds no list of work. Try later.');
}
