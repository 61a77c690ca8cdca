import { describe, expect, it } from 'vitest';
import { call, toolNames } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { CLIENTS, connectCli, startBoard, TOKEN, until, YES } from './support.js';

const CANNOT_BE_ASKED = '1.x over HTTP';
const NO_YES = [
  { action: 'accept' },
  { action: 'accept', content: {} },
  { action: 'accept', content: { approve: false } },
  { action: 'accept', content: { approve: 'true' } },
  { action: 'decline', content: { approve: true } },
  { action: 'cancel' },
];

describe.each(CLIENTS)('the official client %s, on the built executable', (kind) => {
  it('lists and calls tools, and is sent to the terminal for an approval that it cannot ask for', async () => {
    const { env, requests } = await startBoard(() => ({ tasks: [{ id: 't1', title: 'Café ☕' }] }));
    const client = await connectCli(kind, ['cerase', '--state-dir', scratchFolder()], env);

    expect(await toolNames(client)).toHaveLength(10);
    expect((await call(client, 'list_tasks')).data.tasks).toEqual([{ id: 't1', title: 'Café ☕' }]);
    expect((await call(client, 'list_tasks', { colour: 'red' })).code).toBe('INVALID_ARGUMENTS');
    expect((await call(client, 'delete_task', { task_id: 't1' })).text).toMatch(/^APPROVAL_REQUIRED.*specgate approve/);
    expect(requests.map(({ method }) => method)).toEqual(['GET', 'GET']);
    expect(JSON.stringify(requests)).not.toContain(TOKEN);
  });

  it.skipIf(kind === CANNOT_BE_ASKED)('deletes on an explicit yes alone, and once for each', async () => {
    const { env, requests } = await startBoard(() => ({ tasks: [{ id: 't1', title: 'Filed twice' }] }));
    const writes = () => requests.filter(({ method }) => method !== 'GET').map(({ method }) => method);
    const replies = [...NO_YES, YES, { action: 'decline' }];
    const questions = [];
    const client = await connectCli(
      kind,
      ['cerase', '--state-dir', scratchFolder()],
      env,
      (question) => replies[questions.push(question) - 1],
    );
    const remove = (task_id = 't1') => call(client, 'delete_task', { task_id });

    // Each is called twice, and asked about once.
    for (const index of [...NO_YES.keys(), ...NO_YES.keys()])
      expect((await remove(`other-${index}`)).code).toBe('APPROVAL_REQUIRED');
    expect(writes()).toEqual([]);
    expect((await remove()).isError).toBe(false);
    expect((await remove()).code).toBe('APPROVAL_REQUIRED');

    expect(writes()).toEqual(['DELETE']);
    expect(questions).toHaveLength(replies.length);
    expect(questions.at(-1)).toMatchObject({
      message: expect.stringMatching(/"Filed twice".\nDELETE .*\/tasks\/t1\?agent_id=\(hidden\)/),
      requestedSchema: { required: ['approve'] },
    });
  });

  // Over stateless HTTP the 1.x client cancels with a notification that names no caller, and keeps the connection.
  it.skipIf(kind === '1.x over HTTP')('cancels a read all the way to the upstream', async () => {
    let hungUp = false;
    const { env, requests } = await startBoard((_, response) => response.on('close', () => (hungUp = true)));
    const client = await connectCli(kind, ['cerase', '--timeout-ms', '600000'], env);
    const cancel = new AbortController();
    const options = kind.startsWith('1.x') ? [undefined, { signal: cancel.signal }] : [{ signal: cancel.signal }];

    const read = client.callTool({ name: 'list_tasks' }, ...options);
    await until(() => expect(requests).toHaveLength(1));
    cancel.abort();
    await expect(read).rejects.toThrow();
    await until(() => expect(hungUp).toBe(true));
  });

  it('gets the prompts', async () => {
    const client = await connectCli(kind, ['--sandbox'], {});
    const [{ name, arguments: wanted }] = (await client.listPrompts()).prompts;
    const given = Object.fromEntries(wanted.map((argument) => [argument.name, 'some words']));
    const { messages } = await client.getPrompt({ name, arguments: given });

    expect(messages).toEqual([{ role: 'user', content: { type: 'text', text: expect.stringMatching(/\w/) } }]);
    await expect(client.getPrompt({ name: 'no_such_prompt' })).rejects.toMatchObject({ code: -32602 });
  });
});
