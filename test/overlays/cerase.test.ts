import { describe, expect, it } from 'vitest';
import { createServer } from '../../src/index.js';
import { call, connectStdio, runCli, toolNames } from '../support/executable.js';
import { connectInMemory } from '../support/in-memory.js';
import { startUpstream } from '../support/upstream.js';

const BOARD = '/api/internal/task-board';
const agent_id = 'agent-7f3a';
const secret = 'board-bearer-91c2';

async function board(respond?, options = {}) {
  const { url, requests } = await startUpstream(respond);
  const cerase = { baseUrl: `${url}/`, secret, agentId: options.behindGateway ? undefined : agent_id };
  return { requests, client: await connectInMemory(createServer({ upstreams: ['cerase'], cerase, ...options })) };
}

describe('requests', () => {
  const query = `?agent_id=${agent_id}`;
  it.each([
    [
      'create_task',
      { title: 'T', project: '', phase: null, status: 'doing' },
      'POST /tasks',
      { title: 'T', status: 'doing' },
    ],
    ['create_task', { title: '😀'.repeat(300) }, 'POST /tasks', { title: '😀'.repeat(300) }],
    ['set_status', { task_id: 't1', status: 'done' }, 'POST /tasks/t1/status', { status: 'done' }],
    ['list_tasks', { project: 'A/B' }, `GET /tasks?project=A%2FB&agent_id=${agent_id}`],
    ['delete_task', { task_id: 't1' }, `DELETE /tasks/t1${query}`],
    ['create_project', { name: 'P' }, 'POST /projects', { name: 'P' }],
    ['list_projects', { agent_id }, `GET /projects${query}`],
    ['rename_project', { project: 'Why?', name: 'N' }, 'POST /projects/Why%3F/rename', { name: 'N' }],
    ['merge_projects', { source: 'A', into: 'B' }, 'POST /projects/merge', { source: 'A', into: 'B' }],
    ['delete_project', { project: 'Plan #2' }, `DELETE /projects/Plan%20%232${query}`],
    ['project_folder', { project: 'a%20b' }, 'POST /projects/a%2520b/folder', {}],
  ])('%s %j', async (tool, args, line, body = undefined) => {
    const { client, requests } = await board(() => ({ id: 'p1', extra: 1 }), { unattended: true });
    expect((await call(client, tool, args)).data).toMatchObject({ id: 'p1', extra: 1 });
    const [method, path] = line.split(' ');
    const headers = { accept: 'application/json', authorization: `Bearer ${secret}` };
    expect(requests).toMatchObject([{ method, url: BOARD + path, headers }]);
    expect(body && JSON.parse(requests[0].body)).toEqual(body && { ...body, agent_id });
  });

  it.each([
    ['create_task', { title: 'x'.repeat(301) }, 'INVALID_ARGUMENTS'],
    ['set_status', { task_id: 't1', status: 'finished' }, 'INVALID_ARGUMENTS'],
    ['set_status', { task_id: '../projects/p1', status: 'done' }, 'INVALID_ARGUMENTS'],
    ['delete_task', { task_id: '..' }, 'INVALID_ARGUMENTS'],
    ['delete_project', { project: '' }, 'INVALID_ARGUMENTS'],
    ['list_tasks', { agent_binding: 'binding' }, 'INVALID_ARGUMENTS'],
    ['list_tasks', { agent_id: 'another' }, 'ARGUMENT_PINNED'],
    ['delete_project', { project: 'P' }, 'APPROVAL_REQUIRED'],
    ['merge_projects', { source: 'P', into: 'Q' }, 'APPROVAL_REQUIRED'],
  ])('refuses %s %j unsent', async (tool, args, code) => {
    const { client, requests } = await board();
    expect([(await call(client, tool, args)).code, requests]).toEqual([code, []]);
  });

  it("gives the board's reason without its secrets or stack", async () => {
    const errors = { name: [`already taken by ${agent_id}, with ${secret}`] };
    const answer = { message: 'Invalid', errors, file: '/var/www/Board.php', trace: [{ line: 3 }] };
    const { client } = await board(() => Response.json(answer, { status: 422 }));
    const { text } = await call(client, 'create_project', { name: 'P' });
    expect(text).toMatch(/HTTP 422: .*already taken by/);
    expect(text).not.toMatch(new RegExp(`${agent_id}|${secret}|Board.php`));
  });
});

describe('a name that cannot travel in a path', () => {
  const projects = ['A/B', '..', 'x/y', 'X/Y '].map((name, index) => ({ id: `p${index}`, name }));
  it.each([
    [' a/b ', undefined, ['/projects/p0']],
    ['..', undefined, ['/projects/p1']],
    ['../tasks/t9', 'NOT_FOUND', []],
    ['x/y', 'INVALID_ARGUMENTS', []],
  ])('%j', async (project, code, deleted) => {
    const { client, requests } = await board(() => ({ projects }), { unattended: true });
    expect((await call(client, 'delete_project', { project })).code).toBe(code);
    const writes = requests.filter(({ method }) => method !== 'GET');
    expect(writes.map(({ url }) => url)).toEqual(deleted.map((path) => `${BOARD}${path}?agent_id=${agent_id}`));
  });
});

describe('identity', () => {
  it('is hidden when pinned', async () => {
    const { tools } = await (await board()).client.listTools();
    expect(tools).toHaveLength(10);
    expect(JSON.stringify(tools)).not.toContain('agent_id');
  });

  it('comes with each call behind the gateway, which asks for itself', async () => {
    const { client, requests } = await board(undefined, { behindGateway: true });
    for (const tool of (await client.listTools()).tools) expect(tool.inputSchema.required).toContain('agent_id');
    expect((await call(client, 'list_tasks')).code).toBe('INVALID_ARGUMENTS');
    await call(client, 'list_tasks', { agent_id: 'one', agent_binding: 'binding' });
    await call(client, 'delete_task', { agent_id: 'two', task_id: 't1' });
    expect(requests.map(({ url }) => url)).toEqual([`${BOARD}/tasks?agent_id=one`, `${BOARD}/tasks/t1?agent_id=two`]);
    expect(JSON.stringify(requests)).not.toContain('binding');
  });

  it.each([
    [['cerase'], {}, /CERASE_AGENT_ID.*--behind-gateway/],
    [['cerase', '--behind-gateway'], { CERASE_AGENT_ID: agent_id }, /Drop one/],
    [['cerase', 'lax', '--behind-gateway'], {}, /cerase to be served alone/],
  ])('stops the start of %j', async (args, env, message) => {
    expect(await runCli(['serve', ...args], { env })).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });
});

it('joins the default upstreams, with prefixes, once its URL is set', async () => {
  const { url } = await startUpstream();
  const client = await connectStdio([], { env: { CERASE_CONTROL_PLANE_URL: url, CERASE_AGENT_ID: agent_id } });
  expect(await toolNames(client)).toEqual(
    expect.arrayContaining(['lax_submit', 'taskmarket_create_task', 'cerase_create_task']),
  );
  const { tools } = await client.listTools();
  expect(tools.find(({ name }) => name === 'cerase_create_task').description).toContain('`cerase_set_status`');
});
