import { describe, expect, it } from 'vitest';
import { createSandbox } from '../../src/sandbox/index.js';
import { call, connectStdio, toolNames } from '../support/executable.js';
import { startStandIns } from '../support/stand-ins.js';
import { type Responder, startUpstream } from '../support/upstream.js';

const titles = ({ data }) => data.work.map(({ title }) => title);
const down: Responder = () => Response.json({ error: 'maintenance' }, { status: 503 });

/** The stand-ins, but for the markets that are given a responder of their own. */
async function connect(own: { lax?: Responder; taskmarket?: Responder } = {}) {
  const { env, requests } = await startStandIns();
  if (own.lax) env.LAX_REGISTRY_URL = (await startUpstream(own.lax)).url;
  if (own.taskmarket) env.TASKMARKET_API_URL = (await startUpstream(own.taskmarket)).url;
  return { client: await connectStdio(['serve', 'lax', 'taskmarket'], { env }), requests };
}

describe('find_work', () => {
  it('gives both markets in one shape, best paid first and tenders last, and each row leads to its details', async () => {
    const { client } = await connect();
    const { data } = await call(client, 'find_work');
    const rewards = data.work.slice(0, -1).map(({ rewardUsdc }) => rewardUsdc);
    expect(rewards).toEqual(rewards.toSorted((one, other) => other - one));
    expect(data).toMatchObject({ hasMore: false, failed: [] });
    expect(data.work.at(-1)).toEqual({
      source: 'lax',
      id: 'job-2',
      title: 'Streaming CSV importer',
      rewardUsdc: 300,
      deadline: expect.any(String),
      kind: 'tender',
      detailsTool: 'lax_get_job',
    });
    const task = data.work.find(({ source }) => source === 'taskmarket');
    expect((await call(client, task.detailsTool, { taskId: task.id })).data.title).toBe(task.title);
    expect(titles({ data })).not.toContain('Label 200 product photos');
    expect(data._specgate.notices.join()).toContain('work[].title');
  });

  it('filters by text, reward and time left, and says when it left rows out', async () => {
    const { client, requests } = await connect();
    expect(titles(await call(client, 'find_work', { query: 'PYTHON', minRewardUsdc: 12.5 }))).toEqual([
      'Starter template for a paid agent',
      'Speed up a Python JSON flattener',
      'Test the webhook verifier',
    ]);
    expect(requests.map(({ url }) => url).sort()).toEqual([
      '/api/tasks?q=PYTHON&status=open&minReward=12500000&sort=reward_desc&limit=100&chainId=8453',
      '/registry/jobs?limit=100&offset=0',
    ]);
    expect(titles(await call(client, 'find_work', { query: 'python', minHoursLeft: 200 }))).toEqual([
      'Starter template for a paid agent',
    ]);
    const { data } = await call(client, 'find_work', { limit: 1 });
    expect(data).toMatchObject({ hasMore: true, work: [{ source: 'lax' }, { source: 'taskmarket' }] });
    const next = await call(client, 'find_work', data._specgate.nextPage);
    expect([...titles({ data }), ...titles(next)].sort()).toEqual(
      titles(await call(client, 'find_work', { limit: 2 })).sort(),
    );

    requests.length = 0;
    expect((await call(client, 'find_work', { minRewardUsdc: -1 })).code).toBe('INVALID_ARGUMENTS');
    expect(requests).toEqual([]);
  });

  it('finds a job beyond the first page of LAX', async () => {
    const { job } = (await (
      await createSandbox().fetch('https://lax.sandbox.invalid/registry/jobs/job-1', {})
    ).json()) as { job: object };
    const jobs = Array.from({ length: 130 }, (_, index) => ({ ...job, id: `job-${index}`, bounty_usdc: index }));
    const { client } = await connect({
      lax: ({ url }) => ({ jobs: jobs.slice(Number(url.split('offset=')[1])).slice(0, 100) }),
    });
    expect((await call(client, 'find_work')).data.work[0].id).toBe('job-129');
  });

  it.each([
    ['lax', down, 'taskmarket', { code: 'UPSTREAM_ERROR', status: 503 }],
    ['taskmarket', () => ({ tasks: [null] }), 'lax', { code: 'UPSTREAM_ERROR' }],
  ])('names %s when it fails, and gives the other', async (source, responder, other, failure) => {
    const { client } = await connect({ [source]: responder });
    const { data } = await call(client, 'find_work');
    expect(data.failed).toMatchObject([{ source, ...failure }]);
    expect(new Set(data.work.map((row) => row.source))).toEqual(new Set([other]));
  });

  it("leaves out the wallet's own tasks", async () => {
    const client = await connectStdio(['serve', '--sandbox']);
    expect(titles(await call(client, 'find_work', { query: 'design' }))).toEqual(['Design a logo for a bakery']);
    expect((await call(client, 'taskmarket_search_tasks', { q: 'design' })).data.tasks).toHaveLength(2);
  });

  it('fails when both markets do', async () => {
    const { client } = await connect({ lax: down, taskmarket: down });
    expect((await call(client, 'find_work')).text).toMatch(/^UPSTREAM_ERROR: .*lax.*503.*taskmarket.*503/);
  });
});

it.each([
  [[], true, ['find_and_track_work', 'delegate_and_review']],
  [['--role', 'earn'], true, ['find_and_track_work']],
  [['--role=hire,earn', '--no-submit'], true, ['find_and_track_work', 'delegate_and_review']],
  [['taskmarket'], false, ['delegate_and_review']],
  [['lax', 'taskmarket', '--read-only'], true, []],
])('serving %j lists only what has its tools', async (args, findsWork, expected) => {
  const client = await connectStdio(['serve', '--sandbox', ...args]);
  const tools = await toolNames(client);
  expect(tools.includes('find_work')).toBe(findsWork);
  const { prompts } = client.getServerCapabilities()?.prompts ? await client.listPrompts() : { prompts: [] };
  expect(prompts.map(({ name }) => name)).toEqual(expected);

  for (const { name } of prompts) {
    const { messages } = await client.getPrompt({ name, arguments: { task: 'a logo', topic: 'a logo' } });
    const { text } = messages[0].content as { text: string };
    const named = text.match(/\b[a-z]+(_[a-z]+)+\b/g) ?? [];
    expect(text).toContain('a logo');
    expect(named.length).toBeGreaterThan(4);
    expect(tools).toEqual(expect.arrayContaining(named));
  }
});
