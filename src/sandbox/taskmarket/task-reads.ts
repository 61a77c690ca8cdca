/** The reads of tasks. Whatever is unknown or hidden comes back as null or an empty list, with status 200. */
import type { Signatures } from '../../../generated/taskmarket/operations.js';
import { hoursFromNow } from '../made-up.js';
import type { Call, Handlers } from '../stand-in.js';
import { getKey } from './deliveries.js';
import { type Listing, type Market, refusal, type Schemas } from './market.js';
import { isInvited } from './rules.js';
import { search } from './search.js';
import { getReader, isSealed, toDetail, visibleWork } from './views.js';

const LINKED = /^(image\/|video\/|text\/html$)/;

export function taskReads(market: Market): Handlers<Signatures> {
  function findListing(call: Call<unknown>): Listing | undefined {
    const listing = market.find(call.path.taskId);
    if (!listing || !isInvited(listing, getReader(call))) return undefined;
    const chain = call.query.get('chainId');
    if (chain && Number(chain) !== listing.task.chainId) throw refusal(400, 'chain_conflict', 'Not on that chain');
    return listing;
  }

  function workOn(call: Call<unknown>): Schemas['Submission'][] {
    const listing = findListing(call);
    return listing ? visibleWork(listing, getReader(call)) : [];
  }

  const linkTo = (file: Schemas['Artifact']): string => market.storage.linkTo(getKey(file));

  function withLinks(submission: Schemas['Submission']): Schemas['Submission'] {
    const artifacts = submission.artifacts?.map((file) =>
      LINKED.test(file.mimeType ?? '')
        ? { ...file, previewUrl: linkTo(file), previewExpiresAt: hoursFromNow(1) }
        : file,
    );
    return { ...submission, artifacts };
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
      const listing = market.find(call.path.taskId);
      const artifact = listing?.submissions
        .flatMap(({ artifacts = [] }) => artifacts)
        .find(({ id }) => id === call.path.artifactId);
      if (!artifact) throw refusal(404, 'not_found', 'Artifact not found');
      if (!workOn(call).some(({ id }) => id === artifact.submissionId)) throw refusal(403, 'unclassified', 'Hidden');
      return { previewUrl: linkTo(artifact), expiresAt: hoursFromNow(1) };
    },
    'GET /tasks/{taskId}/pitches': async (call) => takePage(findListing(call)?.pitches, await call.checked()),
    'GET /tasks/{taskId}/proofs': async (call) => takePage(findListing(call)?.proofs, await call.checked()),
    'GET /tasks/{taskId}/bids': (call) => {
      const listing = findListing(call);
      if (!listing) return [];
      return listing.bids.map((bid) => (isSealed(listing) ? { ...bid, workerAddress: null, price: null } : bid));
    },
  };
}

function takePage<Row extends { id: string }>(
  rows: Row[] = [],
  { cursor, limit }: { cursor?: string; limit?: number },
): Row[] {
  return rows.slice(rows.findIndex(({ id }) => id === cursor) + 1).slice(0, limit);
}
