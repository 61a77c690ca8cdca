/** The LAX registry: its public reads, and submissions. */
import { api } from '../../../generated/lax/operations.js';
import type { Fetch } from '../../http/connection.js';
import { isPast } from '../made-up.js';
import { created, Refusal, standIn } from '../stand-in.js';
import { search, takePage } from './search.js';
import { type Job, seedJobs } from './seed-jobs.js';
import { seedOffers } from './seed-offers.js';
import { createIntake, invalid } from './submissions.js';

const BIDS_ON_A_TENDER = 3;

export function createLax(): Fetch {
  const jobs = seedJobs();
  const offers = seedOffers();
  const submit = createIntake();
  const findJob = (id: string | undefined): Job => found(jobs.find((job) => job.id === id));

  return standIn(
    api,
    { splitPath, unrouted: notFound, invalid, tidy: (text) => (text === '' ? undefined : text.trim()) },
    {
      'GET /': () => ({ name: 'LAX registry (sandbox)', version: '0.10.0', endpoints: Object.keys(api.operations) }),
      'GET /search': ({ query }) => {
        const results = takePage('GET /search', query, search(offers, query));
        return { results, count: results.length };
      },
      'GET /offers/{id}': ({ path }) => ({ offer: found(offers.find(({ id }) => id === path.id)) }),
      'GET /jobs': ({ query }) => {
        const wanted = query.get('track');
        const open = jobs.filter(
          ({ status, deadline, track }) => status === 'open' && !isPast(deadline) && (!wanted || track === wanted),
        );
        const page = takePage('GET /jobs', query, open);
        return { jobs: page, count: page.length };
      },
      'GET /jobs/{id}': ({ path }) => ({ job: findJob(path.id) }),
      'GET /jobs/{id}/bids': ({ path }) => {
        const { id, bid_closes } = findJob(path.id);
        return { job_id: id, bids: bid_closes ? BIDS_ON_A_TENDER : 0, window_closes: bid_closes };
      },
      'POST /jobs/{id}/submissions': async (call) => created({ submission: await submit(findJob(call.path.id), call) }),
    },
  );
}

/** The registry decodes nothing, drops empty segments, and routes afresh after its own name. */
function splitPath(path: string): string[] {
  const segments = path.split('/').filter(Boolean);
  return segments.slice(segments.indexOf('lax-registry') + 1);
}

function found<Row>(row: Row | undefined): Row {
  if (row === undefined) throw notFound();
  return row;
}

function notFound(): Refusal {
  return new Refusal(404, { error: 'not found' });
}
