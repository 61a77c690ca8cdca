import { expect, it } from 'vitest';
import { standInFor } from './held-to-spec.js';

function board() {
  const send = standInFor('cerase', { authorization: 'Bearer any' });
  return (request: string, fields: Record<string, string> = {}, agent_id = 'one') =>
    request.startsWith('POST')
      ? send(request, { agent_id, ...fields })
      : send(`${request}?${new URLSearchParams({ agent_id, ...fields })}`);
}

it('follows a task from filing to deletion, on its own board alone', async () => {
  const send = board();
  const filed = await send('POST /tasks', { title: ' Write ', project: 'New', phase: '' });
  expect(filed).toMatchObject({ status: 201, data: { title: 'Write', status: 'todo', project: 'New' } });
  const { id } = filed.data;
  expect((await send('GET /tasks', { project: 'new' })).data.tasks).toMatchObject([{ id, phase: null }]);
  expect((await send(`DELETE /tasks/${id}`, {}, 'another')).status).toBe(404);

  await send(`POST /tasks/${id}/status`, { status: 'doing' });
  const { data } = await send(`POST /tasks/${id}/status`, { status: 'done' });
  expect(data).toMatchObject({ started_at: expect.any(String), completed_at: expect.any(String), hint: null });
  expect((await send('GET /tasks', { project: 'New' })).data.tasks).toEqual([]);
  expect(await send('DELETE /projects/New')).toMatchObject({ status: 409, data: { tasks: 1 } });

  expect((await send(`DELETE /tasks/${id}`)).data).toEqual({ deleted: true, title: 'Write', project: 'New' });
  expect((await send('DELETE /projects/New')).data).toEqual({ deleted: true });
});

it('merges tasks and folder, and keeps General', async () => {
  const send = board();
  expect((await send('POST /projects/Website/folder')).data.created).toBe(true);
  expect((await send('POST /projects/Website/folder')).data.created).toBe(false);
  const merged = await send('POST /projects/merge', { source: 'website', into: 'project-4' });
  expect(merged.data).toMatchObject({ tasks_moved: 2, source_kept: false, folder: 'projects/project-4' });
  expect((await send('POST /projects/merge', { source: 'General', into: 'Ideas' })).data.source_kept).toBe(true);
  const { projects } = (await send('GET /projects')).data;
  expect(projects).toMatchObject([{ name: 'General', total_tasks: 0 }, {}, { name: 'Ideas', total_tasks: 3 }]);
});

it.each([
  [201, 'POST /projects', { name: 'Why?' }],
  [200, 'POST /projects', { name: ' WEBSITE ' }],
  [200, 'POST /projects/Website/rename', { name: 'WEBSITE' }],
  [201, 'POST /tasks', { title: '🙂'.repeat(300) }],
  [422, 'POST /tasks', { title: 'x'.repeat(301) }],
  [422, 'POST /tasks', { title: ' ' }],
  [422, 'POST /tasks/task-1/status', { status: 'finished' }],
  [409, 'POST /projects/Website/rename', { name: 'ideas' }],
  [409, 'POST /projects/General/rename', { name: 'Other' }],
  [409, 'POST /projects/merge', { source: 'Ideas', into: 'ideas' }],
  [409, 'DELETE /projects/General', {}],
  [404, 'POST /projects/Q3%2FQ4%20accounts/folder', {}],
  [405, 'DELETE /projects/x%2Frename', {}],
])('answers %i to %s (%#)', async (status, request, fields) => {
  expect((await board()(request, fields)).status).toBe(status);
});

it('wants a bearer', async () => {
  expect((await standInFor('cerase')('GET /tasks?agent_id=one')).status).toBe(401);
});
