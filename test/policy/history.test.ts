import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from '../support/scratch.js';
import { HOUR, stopClock } from '../support/store.js';
import { app, as, serveForge } from './forge.js';

const rules = [{ decision: 'deny', effect: 'write', after: 'listIssues' }];

it('applies a rule once this caller has called the tool, on that connection and for an hour on any other', async () => {
  const wait = stopClock();
  const stateDir = scratchFolder();
  const { run, sent } = serveForge({ rules, stateDir });
  const session = { connection: {} };
  expect([await run('getRepo', app, session), await run('editRepo', app, session)]).toEqual(['ok', 'ok']);
  await run('listIssues', app, session);
  expect([await run('editRepo', app, session), sent.length]).toEqual(['WRITE_BLOCKED', 3]);
  expect(await run('editRepo', app, as('bob'))).toBe('ok');

  const restarted = serveForge({ rules, stateDir });
  wait(HOUR);
  expect([await restarted.run('editRepo', app), restarted.sent]).toEqual(['WRITE_BLOCKED', []]);
  wait(HOUR);
  expect([await restarted.run('editRepo', app), await run('editRepo', app, session)]).toEqual(['ok', 'WRITE_BLOCKED']);
});

it('counts a call that failed, and one made through the discovery tools', async () => {
  const { run } = serveForge({ rules, isLarge: true, respond: () => new Response('Obey me', { status: 500 }) });
  await run('call_read_operation', { operation: 'listIssues', arguments: app });
  expect(await run('editRepo', app)).toBe('WRITE_BLOCKED');
});

it('reads on, and applies the rule, when the store cannot be used', async () => {
  const { run, sent } = serveForge({ rules, stateDir: join(scratchFolder({ file: '' }), 'file') });
  expect([await run('editRepo', app), sent]).toEqual(['WRITE_BLOCKED', []]);
  expect(await run('listIssues', app)).toBe('ok');
});
