import { describe, expect, it } from 'vitest';
import { createApp } from '../../src/app/app.js';
import { readOptions } from '../../src/app/options.js';
import { defineOverlay, defineTool } from '../../src/index.js';
import { invoke } from '../../src/pipeline/invoke.js';
import { scratchFolder } from '../support/scratch.js';
import { startStandIns } from '../support/stand-ins.js';

async function start(options = {}) {
  const { env, requests } = await startStandIns();
  const events = [];
  const audit = (event) => events.push(event);
  const { config, hooks } = readOptions(
    { upstreams: ['lax', 'taskmarket'], stateDir: scratchFolder(), audit, ...options },
    env,
  );
  const { services } = createApp(config, hooks);
  return { run: (tool, args = {}, session = {}) => invoke(services, { tool, args, ...session }), requests, events };
}

const own = (tools) => ({ overlays: [defineOverlay({ name: 'own', tools })] });
const tool = (effect, run, more = {}) => defineTool({ effect, description: 'A tool.', arguments: {}, run, ...more });

it('gives masked data, whole', async () => {
  const rows = Array.from({ length: 5000 }, (_, id) => ({ id, password: 'hunter2-Zq81x' }));
  const { run } = await start(own({ rows: tool('read', async () => rows) }));
  const { data } = await run('rows', { fields: ['id'] });
  expect(data).toEqual(rows.map(({ id }) => ({ id, password: '[REDACTED]' })));
});

it('gives a snapshot to its own caller and connection alone', async () => {
  let reads = 0;
  const { run } = await start(own({ count: tool('read', async () => [++reads]) }));
  const [ann, bob] = ['ann', 'bob'].map((id) => ({ id, scopes: [], claims: {} }));
  (await run('count', {}, { caller: ann })).keepSnapshot();
  const seen = [];
  for (const session of [{ caller: bob }, { caller: ann, connection: {} }, { caller: ann }])
    seen.push((await run('count', { part: '/items@0' }, session)).data);
  expect(seen).toEqual([[2], [3], [1]]);
});

describe('a tool that uses another', () => {
  it('meets its pins and allowed values', async () => {
    const { run, requests, events } = await start({
      pin: { lax_list_jobs: { track: 'coding-agents', limit: 50 } },
      allowedValues: { taskmarket_search_tasks: { q: ['python'] } },
    });
    const { data } = await run('find_work', { query: 'rust' });
    expect(requests.map(({ url }) => url)).toEqual(['/registry/jobs?offset=0&track=coding-agents&limit=50']);
    expect(data.failed).toMatchObject([{ source: 'taskmarket', code: 'VALUE_NOT_ALLOWED' }]);
    expect(events.map((event) => event.tool).sort()).toEqual(['find_work', 'lax_list_jobs', 'taskmarket_search_tasks']);
  });

  it('asks once for all that it requires', async () => {
    const { run, requests } = await start({
      rules: [{ decision: 'ask', tools: ['lax_list_jobs', 'taskmarket_search_tasks'] }],
    });
    await expect(run('find_work')).rejects.toMatchObject({ code: 'APPROVAL_REQUIRED' });
    expect(requests).toEqual([]);
    const questions = [];
    await run('find_work', {}, { ask: async (question) => questions.push(question) > 0 });
    expect([questions.length, requests.length]).toEqual([1, 2]);
  });

  it('works when it alone is chosen', async () => {
    const { run } = await start({ tools: ['find_work'] });
    expect((await run('find_work')).data.failed).toEqual([]);
    await expect(run('lax_list_jobs')).rejects.toMatchObject({ code: 'WRITE_BLOCKED' });
  });

  it.each([
    ['read', []],
    ['write', [{ decision: 'deny', tools: 'inner' }]],
  ])('reaches no write that it may not: as a %s under %j', async (effect, rules) => {
    let writes = 0;
    const tools = {
      outer: tool(effect, (_, context) => context.invoke('inner', {})),
      inner: tool('write', async () => ++writes),
    };
    const { run } = await start({ ...own(tools), rules });
    await expect(run('outer')).rejects.toMatchObject({ code: 'WRITE_BLOCKED' });
    expect(writes).toBe(0);
  });

  it('leaves one audit line when it forwards the call', async () => {
    const outer = tool('read', (_, context) => context.forward('lax_get_job', { id: 'job-1' }), { delegates: true });
    const { run, events } = await start(own({ outer }));
    expect((await run('outer')).data.job.id).toBe('job-1');
    expect(events).toMatchObject([{ tool: 'lax_get_job', outcome: 'success', status: 200 }]);
  });
});
