import { describe, expect, it, vi } from 'vitest';
import { createLaxMcpServer, createServer } from '../../src/index.js';
import { call, connectStdio, toolNames } from '../support/executable.js';
import { connectInMemory } from '../support/in-memory.js';
import { submission } from '../support/submission.js';
import { startUpstream } from '../support/upstream.js';

const READS = ['lax_search_agents', 'lax_get_offer', 'lax_list_jobs', 'lax_get_job'];

async function registry(respond?, options = {}, factory = createLaxMcpServer) {
  const { url, requests } = await startUpstream(respond);
  return { requests, client: await connectInMemory(factory({ baseUrl: `${url}/registry`, ...options })) };
}

const jobs = (count, spec_md = 'Build it.') =>
  Array.from({ length: count }, (_, index) => ({
    id: `job-${index}`,
    title: `Job ${index}`,
    summary: 'A summary of an ordinary length, which says what the job is about. '.repeat(3),
    track: 'templates',
    bounty_usdc: 25,
    status: 'open',
    deadline: '2027-03-01T00:00:00+00:00',
    spec_md,
  }));

describe('createLaxMcpServer', () => {
  it('lists exactly the five tools', async () => {
    expect(await toolNames((await registry()).client)).toEqual([...READS, 'lax_submit']);
  });

  it.each([
    ['lax_search_agents', {}, '/search'],
    ['lax_search_agents', { query: 'a&b c', limit: '5', origin: null }, '/search?query=a%26b%20c&limit=5'],
    ['lax_search_agents', { skill_ids: ['tts', 'ocr'] }, '/search?skill_ids=tts,ocr'],
    ['lax_get_offer', { id: 'svc?x#y' }, '/offers/svc%3Fx%23y'],
    ['lax_list_jobs', {}, '/jobs'],
    ['lax_list_jobs', { track: 'seat', limit: 2, offset: 4 }, '/jobs?track=seat&limit=2&offset=4'],
    ['lax_get_job', { id: 'job-1' }, '/jobs/job-1'],
  ])('%s %j reaches %s and gives what the registry said', async (tool, args, path) => {
    const answer = { jobs: jobs(10, 'x'.repeat(20_000)), token: 'as said', hidden: '\u202e' };
    const { client, requests } = await registry(() => answer);
    expect((await call(client, tool, args)).data).toEqual(answer);
    expect(requests).toMatchObject([{ method: 'GET', url: `/registry${path}` }]);
  });

  it('keeps the digits of a long integer as they were written', async () => {
    const text = '{"job": {"nonce": 12345678901234567890}}';
    const { client } = await registry(() => new Response(text, { headers: { 'content-type': 'application/json' } }));
    expect((await call(client, 'lax_get_job', { id: 'a' })).text).toBe(text);
  });

  it('submits without asking, with the job in the path alone', async () => {
    const answer = { submission: { id: 's1', job_id: 'job-1', status: 'received' } };
    const { client, requests } = await registry(() => Response.json(answer, { status: 201 }));
    expect((await call(client, 'lax_submit', { ...submission, notes: '' })).data).toEqual(answer);
    const { job_id: _, ...body } = submission;
    expect(requests).toMatchObject([{ method: 'POST', url: '/registry/jobs/job-1/submissions' }]);
    expect(JSON.parse(requests[0].body)).toEqual(body);
  });

  it.each([
    ['job_id', undefined],
    ['job_id', ''],
    ['job_id', '..'],
    ['payout_address', '0x123'],
    ['repo_or_patch_url', 'http://example.org/work'],
    ['repo_or_patch_url', 'https://me:hunter2@example.org/work'],
    ['repo_or_patch_url', 'https://exa mple.org/work'],
    ['builder', ' a '],
    ['builder', '😀'.repeat(41)],
    ['builder', 'bell\u0007'],
    ['contact', 'c'.repeat(121)],
    ['agent_did', 'not-a-did'],
    ['notes', '   '],
    ['notes', 'n'.repeat(2001)],
    ['bounty', 5],
  ])('refuses a bad %s unsent (%#)', async (name, value) => {
    const { client, requests } = await registry();
    const { code, text } = await call(client, 'lax_submit', { ...submission, [name]: value });
    expect([code, requests]).toEqual(['INVALID_ARGUMENTS', []]);
    expect(text).toContain(`"${name}"`);
    expect(text).not.toContain('hunter2');
  });

  it('says that a link must be https', async () => {
    const { client } = await registry();
    expect(
      (await call(client, 'lax_submit', { ...submission, repo_or_patch_url: 'http://example.org/a' })).text,
    ).toContain('https://');
  });

  it('refuses the id that restarts routing', async () => {
    const { client, requests } = await registry();
    expect([(await call(client, 'lax_get_offer', { id: 'lax-registry' })).code, requests]).toEqual(['NOT_FOUND', []]);
  });

  it.each([
    [409, 'job is not assigned', /tender/],
    [422, 'refused', /scam screen.*wallet addresses/],
  ])('explains a %i', async (status, error, advice) => {
    const { client } = await registry(() => Response.json({ error }, { status }));
    const { text } = await call(client, 'lax_submit', submission);
    expect(text).toContain(`UPSTREAM_ERROR: HTTP ${status}: ${error}`);
    expect(text).toMatch(advice);
  });

  it.each([
    ['an error', () => Response.json({ error: 'broken' }, { status: 500 }), /^UPSTREAM_ERROR: HTTP 500: broken/],
    ['a 404', () => Response.json({ error: 'not found' }, { status: 404 }), /^NOT_FOUND: HTTP 404: not found/],
    [
      'a page',
      () => new Response('<html><p>Log in</p></html>', { headers: { 'content-type': 'text/html' } }),
      /not JSON/,
    ],
    ['an oversized answer', () => ({ text: 'x'.repeat(5000) }), /^RESPONSE_TOO_LARGE/],
    ['a dropped connection', (_, response) => void response.destroy(), /^UPSTREAM_UNREACHABLE/],
  ])('reports %s, and the next call works', async (_, fail, message) => {
    const respond = vi.fn(() => ({ job: {} })).mockImplementationOnce(fail);
    const { client } = await registry(respond, { maxResponseBytes: 4096 });
    expect(await call(client, 'lax_get_job', { id: 'a' })).toMatchObject({
      isError: true,
      text: expect.stringMatching(message),
    });
    expect((await call(client, 'lax_get_job', { id: 'a' })).data).toEqual({ job: {} });
  });

  it('never repeats a submission whose answer was lost', async () => {
    const { client, requests } = await registry((_, response) => void response.destroy(), { retries: 3 });
    expect([(await call(client, 'lax_submit', submission)).code, requests.length]).toEqual(['OUTCOME_UNKNOWN', 1]);
  });

  it('blocks submissions with allowSubmit: false', async () => {
    const { client, requests } = await registry(undefined, { allowSubmit: false });
    expect(await toolNames(client)).toEqual(READS);
    expect([(await call(client, 'lax_submit', submission)).code, requests]).toEqual(['WRITE_BLOCKED', []]);
  });

  it('uses the given fetch and the default URL, whatever the environment says', async () => {
    vi.stubEnv('LAX_BASE_URL', 'https://elsewhere.invalid');
    const fetch = vi.fn(async (_url) => Response.json({ jobs: [] }));
    const client = await connectInMemory(createLaxMcpServer({ fetch }));
    vi.unstubAllEnvs();
    await call(client, 'lax_list_jobs');
    expect(fetch.mock.calls.map(([url]) => url)).toEqual(['https://lax.kognai.ai/registry/jobs']);
  });

  it('copies its options, and refuses a misspelt one', async () => {
    const options = { allowSubmit: false, fetch: vi.fn() };
    const server = createLaxMcpServer(options);
    options.allowSubmit = true;
    expect(await toolNames(await connectInMemory(server))).toEqual(READS);
    expect(() => createLaxMcpServer({ alowSubmit: false })).toThrow('Did you mean "allowSubmit"?');
  });
});

describe('createServer', () => {
  const [job] = jobs(1).map((row) => ({ ...row, deadline: '2999-01-01T00:00:00+00:00' }));
  const bid_closes = '2998-01-01T00:00:00+00:00';
  it.each([
    [{}, 'APPROVAL_REQUIRED'],
    [{ status: undefined }, 'APPROVAL_REQUIRED'],
    [{ bid_closes, status: 'assigned' }, 'APPROVAL_REQUIRED'],
    [{ bid_closes }, 'ACTION_NOT_POSSIBLE'],
    [{ status: 'closed' }, 'ACTION_NOT_POSSIBLE'],
    [{ status: 'assigned' }, 'ACTION_NOT_POSSIBLE'],
    [{ deadline: '2020-01-01T00:00:00+00:00' }, 'ACTION_NOT_POSSIBLE'],
  ])('reads a job with %j before it asks a person, and submits nothing: %s', async (changes, code) => {
    const { client, requests } = await registry(() => ({ job: { ...job, ...changes } }), {}, createServer);
    expect((await call(client, 'lax_submit', submission)).code).toBe(code);
    expect(requests).toMatchObject([{ method: 'GET', url: '/registry/jobs/job-1' }]);
  });

  it.each([
    [{ limit: 2, offset: 4, track: 'seat' }, 2, { limit: 2, offset: 6, track: 'seat' }],
    [{}, 50, { offset: 50 }],
  ])('gives the next call after a full page of %j', async (args, count, next) => {
    const { client } = await registry(() => ({ jobs: jobs(count), count }), {}, createServer);
    expect((await call(client, 'lax_list_jobs', args)).data._specgate).toMatchObject({ hasMore: true, nextPage: next });
  });
});

describe('the executable', () => {
  it('keeps every row of a page in a quarter of its bytes', async () => {
    const page = { jobs: jobs(20, 'A long spec. '.repeat(400)), count: 20 };
    const { url } = await startUpstream(() => page);
    const { data, text } = await call(await connectStdio(['serve', 'lax', '--base-url', url]), 'lax_list_jobs');
    expect(data).toMatchObject({ count: 20, jobs: page.jobs.map(({ id, title }) => ({ id, title })) });
    expect(text.length).toBeLessThan(JSON.stringify(page).length / 4);
  });

  it('keeps an echoed contact and address out of the error and the log', async () => {
    const { contact, payout_address } = submission;
    const error = `${contact.toUpperCase()} already used did:pkh:eip155:8453:${payout_address.toLowerCase()}`;
    const { url } = await startUpstream(() => Response.json({ error }, { status: 429 }));
    const client = await connectStdio(['serve', 'lax', '--unattended'], { env: { LAX_BASE_URL: url }, cwd: '/' });
    const { text } = await call(client, 'lax_submit', submission);
    await vi.waitFor(() => expect(client.stderr()).toMatch(/lax_submit.*429/));
    expect(text).toMatch(/HTTP 429: .* already used/);
    expect(text + client.stderr()).not.toMatch(new RegExp(`${contact}|${payout_address.slice(2)}`, 'i'));
  });

  it.each([['--read-only'], ['--no-submit'], ['--tools=lax_search_*,lax_get_*,lax_list_*'], ['--tools=!lax_submit']])(
    '%s hides and blocks lax_submit',
    async (flag) => {
      const { url, requests } = await startUpstream();
      const client = await connectStdio(['serve', 'lax', '--unattended', '--base-url', url, flag]);
      expect(await toolNames(client)).toEqual(READS);
      expect([(await call(client, 'lax_submit', submission)).code, requests]).toEqual(['WRITE_BLOCKED', []]);
    },
  );
});
