import { afterEach, expect, it, vi } from 'vitest';
import { submission } from '../support/submission.js';
import { standInFor } from './held-to-spec.js';

const DAY_MS = 86_400_000;
afterEach(() => vi.useRealTimers());

it.each([
  ['', ['job-1', 'job-2', 'job-3', 'job-4']],
  ['?track=seat', ['job-3']],
  ['?track=typo', []],
  ['?limit=2&offset=1', ['job-2', 'job-3']],
  ['?limit=0&offset=x', ['job-1', 'job-2', 'job-3', 'job-4']],
])('lists the open jobs for "%s"', async (query, ids) => {
  const { data } = await standInFor('lax')(`GET /jobs${query}`);
  expect(data).toMatchObject({ jobs: ids.map((id) => ({ id })), count: ids.length });
});

it.each([
  ['', [0.5, 0.5, 0.5]],
  ['query=market%20WATCH', [1]],
  ['query=code', [0.9, 0.6]],
  ['query=research', [0.75]],
  ['query=watch%20market', []],
  ['skill_ids=translation,code-review', [0.5, 0.5]],
  ['skill_ids=Translation', []],
  ['min_acp_score=-1', [0.5, 0.5]],
  ['origin=outside', [0.5]],
  ['origin=elsewhere&payment_rail=usdc', [0.5, 0.5, 0.5]],
  ['payment_rail=card', []],
])('ranks the offers for "%s"', async (query, relevances) => {
  const { data } = await standInFor('lax')(`GET /search?${query}`);
  expect(data.results.map(({ relevance }) => relevance)).toEqual(relevances);
});

it.each([
  ['/', 200, { version: '0.10.0' }],
  ['/jobs/job-5', 200, { job: { status: 'assigned' } }],
  ['/jobs/job-2/bids', 200, { bids: 3 }],
  ['/offers/svc-code-review', 200, { offer: { verified: true } }],
  ['/jobs/job%2D1', 404, { error: 'not found' }],
  ['/offers/nobody', 404, { error: 'not found' }],
  ['/jobs/job-5/pact', 501, {}],
])('answers GET %s with %i', async (path, status, data) => {
  expect(await standInFor('lax')(`GET ${path}`)).toMatchObject({ status, data });
});

it.each([
  ['/jobs/', 'jobs'],
  ['/offers/lax-registry', 'endpoints'],
])('routes %s astray, as the registry does', async (path, key) => {
  const answer = await standInFor('lax').fetch(`https://lax.sandbox.invalid/registry${path}`, {});
  expect(await answer.json()).toHaveProperty(key);
});

it.each([
  [201, 'job-1', { notes: '', unknown: 1 }],
  [201, 'job-1', { notes: 'Pays in 0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913' }],
  [201, 'job-1', { repo_or_patch_url: `https://example.org/commit/${'a1'.repeat(20)}` }],
  [201, 'job-5', { agent_did: 'did:web:chosen.example.org' }],
  [404, 'job-0', {}],
  [409, 'job-2', { builder: '' }],
  [409, 'job-6', {}],
  [413, 'job-1', { notes: 'x'.repeat(9000) }],
  [400, 'job-1', { notes: '  ' }],
  [400, 'job-1', { contact: ' a ' }],
  [400, 'job-1', { builder: '🙂'.repeat(41) }],
  [400, 'job-1', { builder: 'a\u0007b' }],
  [400, 'job-1', { repo_or_patch_url: 'http://example.org/work' }],
  [403, 'job-5', {}],
  [422, 'job-1', { builder: 'Kognai support' }],
  [422, 'job-1', { notes: `Pay ${submission.payout_address}` }],
  [422, 'job-1', { notes: 'Join the airdrop' }],
])('answers %i to a submission for %s (%#)', async (status, job, changes) => {
  const answer = await standInFor('lax')(`POST /jobs/${job}/submissions`, { ...submission, ...changes });
  expect(answer.status).toBe(status);
  expect(JSON.stringify(answer.data)).not.toContain(submission.payout_address);
});

it('takes three submissions a day from a contact, until the deadline', async () => {
  const send = standInFor('lax');
  const submit = async (changes = {}) =>
    (await send('POST /jobs/job-1/submissions', { ...submission, ...changes })).status;
  expect([await submit(), await submit(), await submit(), await submit()]).toEqual([201, 201, 201, 429]);
  expect(await submit({ contact: 'other@example.org' })).toBe(201);
  vi.setSystemTime(Date.now() + DAY_MS + 1);
  expect(await submit()).toBe(201);
  vi.setSystemTime(Date.now() + 9 * DAY_MS);
  expect(await submit()).toBe(409);
});
