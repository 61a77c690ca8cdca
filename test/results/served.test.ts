import { expect, it } from 'vitest';
import { call, connectStdio } from '../support/executable.js';
import { startUpstream } from '../support/upstream.js';

const job = (index: number, bytes: number) => ({
  id: `job-${index}`,
  title: `Job ${index}`,
  summary: 'Add retries with backoff to a small HTTP client.',
  spec_md: `${'Build it well. '.repeat(bytes / 15)}The end.`,
  bounty_usdc: 200,
  status: 'open',
});

async function serve(upstream: string, answer: unknown) {
  const { url, requests } = await startUpstream(() => answer);
  return { client: await connectStdio(['serve', upstream, '--base-url', url]), requests };
}

it('keeps every row of a page of jobs in under a quarter of its bytes', async () => {
  const page = { jobs: Array.from({ length: 20 }, (_, index) => job(index, 5000)), count: 20 };
  const { client } = await serve('lax', page);
  const { data, text, result } = await call(client, 'lax_list_jobs', { limit: 20 });
  expect(data.jobs.map(({ id }: { id: string }) => id)).toEqual(page.jobs.map(({ id }) => id));
  expect(text.length).toBeLessThan(JSON.stringify(page).length / 4);
  expect(data).toMatchObject({ count: 20, _specgate: { hasMore: true, nextPage: { limit: 20, offset: 20 } } });
  expect(result.structuredContent).toEqual(data);
});

it('reaches the end of a long spec, and sends no view argument upstream', async () => {
  const { client, requests } = await serve('lax', { job: job(1, 50_000) });
  const first = (await call(client, 'lax_get_job', { id: 'a' })).data;
  const rest = (await call(client, 'lax_get_job', { id: 'a', part: first._specgate.omitted[0].part })).data;
  expect(first.job.spec_md.replace('…[CUT]', rest.spec_md)).toBe(job(1, 50_000).spec_md);
  expect(requests.map(({ url }) => url)).toEqual(['/jobs/a']);
});
