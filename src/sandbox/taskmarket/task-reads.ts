/** The reads of tasks. Whatever is unknown or hidden comes back as null or an empty list, with status 200. */
import type { Signatures } from '../../../generated/taskmarket/operations.js';
import { hoursFromNow, isPast } from '../made-up.js';
import type { Call, Handlers } from '../stand-in.js';
import { type Listing, type Market, refusal, type Schemas } from './market.js';
import { search } from './search.js';
import { getReader, mayRead, toDetail, visibleWork } from './views.js';

export function taskReads(market: Market): Handlers<Signatures> {
  function findListing(call: Call<unknown>): Listing | undefined {
    const listing = market.find(call.path.taskId);
    if (!listing || !mayRead(listing, getReader(call))) return undefined;
    const chain = call.query.get('chainId');
    if (chain && Number(chain) !== listing.task.chainId) throw refusal(400, 'chain_conflict', 'Not on that chain');
    return listing;
  }

  function workOn(call: Call<unknown>): Schemas['Submission'][] {
    const listing = findListing(call);
    return listing ? visibleWork(listing, getReader(call)) : [];
  }

  return {
    'GET /tasks': async (call) => search(market.listings, await call.checked()),
    'GET /tasks/{taskId}': (call) => {
      const listing = findListing(call);
      return listing ? toDetail(listing) : null;
    },
    'GET /tasks/{taskId}/submissions': async (call) =>
      (await call.checked()).includePreviewUrls === 'media' ? workOn(call).map(withLinks) : workOn(call),
    'GET /tasks/{taskId}/artifacts/{artifactId}/preview': (call) => {
      const artifact = workOn(call)
        .flatMap(({ artifacts = [] }) => artifacts)
        .find(({ id }) => id === call.path.artifactId);
      if (!artifact) throw refusal(404, 'not_found', 'Artifact not found');
      return { previewUrl: linkTo(artifact), expiresAt: hoursFromNow(1) };
    },
    'GET /tasks/{taskId}/pitches': async (call) => takePage(findListing(call)?.pitches, await call.checked()),
    'GET /tasks/{taskId}/proofs': async (call) => takePage(findListing(call)?.proofs, await call.checked()),
    'GET /tasks/{taskId}/bids': (call) => {
      const { task, bids = [] } = findListing(call) ?? {};
      const isSealed = task?.auctionType === 'reverse_english' && !isPast(task.bidDeadline ?? task.expiryTime);
      return isSealed ? bids.map((bid) => ({ ...bid, workerAddress: null, price: null })) : bids;
    },
  };
}

function takePage<Row extends { id: string }>(
  rows: Row[] = [],
  { cursor, limit }: { cursor?: string; limit?: number },
): Row[] {
  return rows.slice(rows.findIndex(({ id }) => id === cursor) + 1).slice(0, limit);
}

const linkTo = ({ id }: Schemas['Artifact']): string => `https://files.sandbox.invalid/${id}?signature=sandbox`;

function withLinks(submission: Schemas['Submission']): Schemas['Submission'] {
  const previewExpiresAt = hoursFromNow(1);
  const artifacts = submission.artifacts?.map((file) => ({ ...file, previewUrl: linkTo(file), previewExpiresAt }));
  return { ...submission, artifacts };
}
