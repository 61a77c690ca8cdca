import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ActivityRecorder, listActivity } from '../../src/audit/activity.js';
import { app, serveForge, spec } from '../policy/forge.js';
import { call, connectStdio, environment, runCli } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { freshStore, HOUR, stopClock } from '../support/store.js';
import { AS_TERMINAL } from '../support/terminal.js';
import { startUpstream } from '../support/upstream.js';

it.skipIf(process.platform === 'win32')(
  'a pasted command approves a deletion, and the record says who, what and by whose leave',
  async () => {
    const { url, requests } = await startUpstream();
    const stateDir = join(scratchFolder(), "it's $HOME here");
    const log = join(scratchFolder(), 'audit.log');
    const client = await connectStdio([
      'serve',
      '--spec',
      spec,
      '--base-url',
      url,
      '--allow-writes',
      '--state-dir',
      stateDir,
      '--audit-log',
      log,
    ]);
    await call(client, 'getRepo', app);
    const refusal = await call(client, 'deleteRepo', app);
    expect([refusal.code, requests.length]).toEqual(['APPROVAL_REQUIRED', 1]);
    execSync(refusal.text.split('\n')[1], { input: 'yes\n', cwd: '/', env: environment({ ...AS_TERMINAL, PATH: '' }) });
    expect((await call(client, 'deleteRepo', app)).isError).toBe(false);
    await client.close();

    const deletion = {
      callId: expect.any(String),
      caller: 'local',
      tool: 'deleteRepo',
      method: 'DELETE',
      path: '/repos/acme/app',
      outcome: 'success',
      rule: 'built-in approval',
      approval: { id: expect.any(String), by: `terminal:${userInfo().username}` },
    };
    expect(JSON.parse(readFileSync(log, 'utf8').split('\n')[2])).toMatchObject({ v: 2, ...deletion });
    const list = async (...flags) =>
      JSON.parse((await runCli(['activity', '--state-dir', stateDir, ...flags])).stdout).activity;
    expect(await list()).toMatchObject([deletion, { code: 'APPROVAL_REQUIRED', path: deletion.path }]);
    expect(await list('--outcome', 'success', '--tool', 'delete*', '--since', '1h', '--caller', 'local')).toMatchObject(
      [deletion],
    );
  },
);

it('fails no call when it cannot record it', async () => {
  const { url } = await startUpstream();
  const flags = [
    '--spec',
    spec,
    '--base-url',
    url,
    '--allow-writes',
    '--state-dir',
    join(scratchFolder({ file: '' }), 'file'),
  ];
  expect(await runCli(['call', 'editRepo', JSON.stringify(app), ...flags])).toMatchObject({ code: 0, stderr: '' });
});

it('names the deciding rule, and holds no body, query or secret', async () => {
  const { run, events } = serveForge({
    rules: [{ decision: 'deny', tools: 'pay' }],
    scope: { writes: ['/resets/*', '/repos/acme/**', '/pay'] },
  });
  await run('useReset', { password: 'Zq81x hunter2' });
  await run('createIssue', { ...app, owner: 'prod', title: 'hunter2' });
  await run('pay');
  await run('search', { project: ['hunter2'] });
  expect(events.map(({ path, rule }) => [path, rule])).toEqual([
    ['/resets/[REDACTED]', 'default'],
    ['/repos/prod/app/issues', 'scope (option scope)'],
    [undefined, 'option rules.0'],
    [undefined, 'default'],
  ]);
  expect(JSON.stringify(events)).not.toContain('hunter2');
});

it('keeps activity for 30 days', async () => {
  const wait = stopClock();
  const store = freshStore();
  const recorder = new ActivityRecorder(store);
  for (const callId of ['old', 'kept', 'new']) {
    wait(16 * 24 * HOUR);
    recorder.record({ callId, caller: 'local', tool: 'pay', effect: 'write', outcome: 'success', durationMs: 1 });
    await recorder.flush();
  }
  expect(await store.transact((transaction) => listActivity(transaction, { limit: 9 }))).toMatchObject([
    { callId: 'new' },
    { callId: 'kept' },
  ]);
  expect(await store.transact(({ db }) => db.selectFrom('activity').select('id').execute())).toHaveLength(2);
});
