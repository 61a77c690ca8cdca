import { api } from '../../../generated/taskmarket/operations.js';
import { CallError } from '../../common/errors.js';
import { type ArgumentValues, argumentsOf, type CallContext, defineTool, optional } from '../../tools/index.js';
import { MARKETS, type Market, type Opening } from './markets.js';

const USUAL_LIMIT = 10;
const MOST_ROWS = 50;
const MOST_USDC = 1e9;
const HOUR_MS = 3_600_000;

const { q } = argumentsOf(api, 'GET /tasks', ['q']);
const filters = {
  query: { ...q, schema: { ...q.schema, description: 'Words that must all appear' } },
  minRewardUsdc: optional({ type: 'number', minimum: 0, maximum: MOST_USDC }),
  minHoursLeft: optional({ type: 'number', minimum: 0 }),
  limit: optional({
    type: 'integer',
    minimum: 1,
    maximum: MOST_ROWS,
    default: USUAL_LIMIT,
    description: 'For each market',
  }),
  offset: optional({ type: 'integer', minimum: 0, description: 'Rows to skip in each market' }),
};

type Filters = ArgumentValues<typeof filters>;

interface Work extends Opening {
  readonly source: string;
  readonly detailsTool: string;
}

interface Failure {
  readonly source: string;
  readonly code: CallError['code'];
  readonly status?: number;
  readonly message: string;
}

interface Findings {
  readonly work: Work[];
  readonly hasMore: boolean;
  readonly nextOffset?: number;
  readonly failed: Failure[];
}

export const findWork = defineTool({
  effect: 'read',
  requires: MARKETS.map(({ listTool }) => listTool),
  description:
    "Find open paid work on LAX and TaskMarket at once, best paid first, without this wallet's own. Give the id of a row to its detailsTool " +
    'for the brief. A tender takes work only from its chosen bidder.',
  arguments: filters,
  async run(args, context): Promise<Findings> {
    const findings = await Promise.all(MARKETS.map((market) => findIn(market, args, context)));
    const failed = findings.flatMap((finding) => finding.failed);
    if (failed.length === MARKETS.length) {
      const reasons = failed.map(({ source, code, message }) => `${source}: ${code}: ${message}`);
      throw new CallError('UPSTREAM_ERROR', `No market answered. ${reasons.join(' ')}`);
    }
    for (const { source } of failed) context.notice(`${source} failed, so its work is missing here.`);
    return {
      work: findings.flatMap(({ work }) => work).sort(bestPaidFirst),
      hasMore: findings.some(({ hasMore }) => hasMore),
      nextOffset: findings.find(({ nextOffset }) => nextOffset)?.nextOffset,
      failed,
    };
  },
  result: {
    untrusted: ['work[].title', 'failed[].message'],
    nextPage: (_args, { nextOffset }) => (nextOffset ? { offset: nextOffset } : undefined),
  },
});

async function findIn(market: Market, args: Filters, context: CallContext): Promise<Findings> {
  const { source, listTool, detailsTool } = market;
  const { minRewardUsdc = 0, minHoursLeft = 0, limit = USUAL_LIMIT, offset = 0 } = args;
  const earliestDeadline = Date.now() + minHoursLeft * HOUR_MS;
  try {
    const { openings, isPartial } = await market.search(
      { query: args.query?.trim() || undefined, minRewardUsdc },
      context,
    );
    const matches = openings
      .filter(({ rewardUsdc, deadline }) => rewardUsdc >= minRewardUsdc && Date.parse(deadline) > earliestDeadline)
      .sort(bestPaidFirst);
    const nextOffset = matches.length > offset + limit ? offset + limit : undefined;
    if (isPartial)
      context.notice(`${source} has more than was searched. Page through ${context.resolveName(listTool)}.`);
    const work = matches
      .slice(offset, offset + limit)
      .map((opening) => ({ source, ...opening, detailsTool: context.resolveName(detailsTool) }));
    return { work, hasMore: isPartial || nextOffset !== undefined, nextOffset, failed: [] };
  } catch (error) {
    if (!(error instanceof CallError) || error.code === 'APPROVAL_REQUIRED' || context.signal?.aborted) throw error;
    const { code, status, message } = error;
    return { work: [], hasMore: false, failed: [{ source, code, status, message }] };
  }
}

/** Tenders come last, since no tool here can bid on one. */
function bestPaidFirst(one: Opening, other: Opening): number {
  const tenderLast = Number(one.kind === 'tender') - Number(other.kind === 'tender');
  return tenderLast || other.rewardUsdc - one.rewardUsdc || Date.parse(one.deadline) - Date.parse(other.deadline);
}
