/** Each market's open work, in one shape. */
import { api as lax } from '../../../generated/lax/operations.js';
import { api as taskmarket } from '../../../generated/taskmarket/operations.js';
import { CallError } from '../../common/errors.js';
import { isObject } from '../../common/json.js';
import type { CallContext } from '../../tools/index.js';
import { inUsdc } from '../taskmarket/amounts.js';
import { BASE, USDC } from '../taskmarket/chain.js';
import { deriveTitle } from '../taskmarket/shown.js';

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

/** A page of LAX jobs holds every spec, and can take seconds. */
const MOST_LAX_PAGES = 5;

export const MARKETS: readonly Market[] = [
  {
    source: 'lax',
    listTool: 'lax_list_jobs',
    detailsTool: 'lax_get_job',
    async search({ query = '' }, context) {
      const limit = Number(lax.operations['GET /jobs'].arguments.limit?.schema.maximum);
      const words = query.toLowerCase().split(/\s+/);
      // By id, since a job posted between two pages pushes another onto both.
      const found = new Map<string, Opening>();
      let isPartial = true;
      for (let page = 0; isPartial && page < MOST_LAX_PAGES; page++) {
        const jobs = checked((await context.request(lax, 'GET /jobs', { limit, offset: page * limit }))?.jobs);
        for (const { id, title, summary, skills, spec_md, bounty_usdc, deadline, bid_closes } of jobs) {
          const text = [title, summary, skills, spec_md].join(' ').toLowerCase();
          if (!words.every((word) => text.includes(word))) continue;
          found.set(id, { id, title, rewardUsdc: bounty_usdc, deadline, kind: bid_closes ? 'tender' : 'bounty' });
        }
        isPartial = jobs.length >= limit;
      }
      return { openings: [...found.values()], isPartial };
    },
  },
  {
    source: 'taskmarket',
    listTool: 'taskmarket_search_tasks',
    detailsTool: 'taskmarket_get_task',
    async search({ query, minRewardUsdc }, context) {
      const page = await context.request(taskmarket, 'GET /tasks', {
        q: query,
        status: 'open',
        minReward: minRewardUsdc ? String(Math.floor(minRewardUsdc * 10 ** USDC.decimals)) : undefined,
        sort: 'reward_desc',
        limit: Number(taskmarket.operations['GET /tasks'].arguments.limit?.schema.maximum),
        chainId: BASE.id,
      });
      const openings = checked(page?.tasks)
        // Another chain pays in another token.
        .filter(({ chainId }) => (chainId ?? BASE.id) === BASE.id)
        .map((task) => ({
          id: task.id,
          title: deriveTitle(task),
          rewardUsdc: Number(inUsdc(task.reward)),
          deadline: task.expiryTime,
          kind: task.mode,
        }));
      return { openings, isPartial: page.hasMore };
    },
  },
];

function checked<Row>(rows: Row[] | undefined): Row[] {
  if (Array.isArray(rows) && rows.every(isObject)) return rows;
  throw new CallError('UPSTREAM_ERROR', 'The answer holds no list of work. Try later.');
}
