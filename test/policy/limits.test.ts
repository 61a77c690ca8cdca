import { expect, it, vi } from 'vitest';
import { scratchFolder } from '../support/scratch.js';
import { HOUR, stopClock } from '../support/store.js';
import { app, as, serveForge } from './forge.js';

const limits = [{ effect: ['write', 'destructive'], calls: 2, per: '1h' }];

it('counts for each caller in any period, across restarts, and says when to try again', async () => {
  const wait = stopClock();
  const stateDir = scratchFolder();
  const { run } = serveForge({ limits, stateDir });
  await run('editRepo', app);
  wait(HOUR / 2);
  await run('createIssue', app);
  const restarted = serveForge({ limits, stateDir });
  expect(await restarted.say('editRepo', app)).toMatch(
    /^RATE_LIMITED: .*2 calls in any hour.*Try again in 1800 seconds, at \d{4}-/,
  );
  expect(restarted.sent).toEqual([]);
  expect([await run('getRepo', app), await run('editRepo', app, as('bob'))]).toEqual(['ok', 'ok']);
  wait(HOUR / 2);
  expect([await run('editRepo', app), await run('editRepo', app)]).toEqual(['ok', 'RATE_LIMITED']);
});

it('uses nothing up for a refused call, and asks nobody about a call past the limit', async () => {
  const { run, sent } = serveForge({
    limits: [...limits, { tools: 'createIssue', calls: 1, per: 'day' }],
    scope: { writes: ['/repos/acme/**'] },
  });
  const outcomes = [];
  for (const [tool, args] of [
    ['editRepo', { ...app, owner: 'prod' }],
    ['editRepo', {}],
    ['deleteRepo', app],
    ['createIssue', app],
    ['createIssue', app],
    ['editRepo', app],
  ]) {
    outcomes.push(await run(tool, args));
  }
  expect(outcomes).toEqual(['OUT_OF_SCOPE', 'INVALID_ARGUMENTS', 'APPROVAL_REQUIRED', 'ok', 'RATE_LIMITED', 'ok']);
  const ask = vi.fn(async () => true);
  expect([await run('deleteRepo', app, { ask }), ask.mock.calls, sent.length]).toEqual(['RATE_LIMITED', [], 2]);
});

it('gives back what a call took that could not be sent', async () => {
  const { run } = serveForge({ limits: [{ calls: 1, per: '1h' }] });
  expect([
    await run('editRepo', { ...app, repo: '..' }),
    await run('editRepo', app, { signal: AbortSignal.abort() }),
    await run('editRepo', app),
  ]).toEqual(['INVALID_ARGUMENTS', 'CANCELLED', 'ok']);
});

it('counts a call through the discovery tools once, however many come at once', async () => {
  const { run, sent } = serveForge({ limits, isLarge: true });
  await Promise.all(
    Array.from({ length: 10 }, () => run('call_write_operation', { operation: 'editRepo', arguments: app })),
  );
  expect(sent).toHaveLength(2);
});

it.each([
  [{ calls: 0, per: '1h' }],
  [{ calls: 1, per: 60 }],
  [{ calls: 1, per: '1 fortnight' }],
  [{ calls: 1, per: '1h', tools: 'none' }],
])('stops start-up at %j', (limit) => {
  expect(() => serveForge({ limits: [limit] })).toThrow(/option limits\.0/);
});
