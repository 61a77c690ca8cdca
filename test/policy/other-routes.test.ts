import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { dryRun } from '../../src/pipeline/dry-run.js';
import { serveForge } from './forge.js';

const BLOCKED = 'WRITE_BLOCKED';
const rule = (decision, tools, when?) => ({ rules: [{ decision, tools, when }] });
const notSecret = rule('deny', 'listIssues', 'args.repo == "secret"');

it.each([
  [{}, 'getRepo', 'app/issues', 'ok'],
  [{}, 'getRepo', 'settings', 'ok'],
  [rule('deny', 'listIssues'), 'getRepo', 'app/issues', BLOCKED],
  [rule('deny', 'listIssues'), 'getRepo', 'app%2FISSUES/', BLOCKED],
  [rule('deny', 'listIssues'), 'getRepo', 'app\\issues.json', BLOCKED],
  [rule('deny', 'listIssues'), 'getRepo', 'app/other', 'ok'],
  [rule('ask', 'listIssues'), 'getRepo', 'app/issues', BLOCKED],
  [{ tools: ['getRepo'] }, 'getRepo', 'app/issues', BLOCKED],
  [{ limits: [{ tools: 'listIssues', calls: 1, per: '1h' }] }, 'getRepo', 'app/issues', BLOCKED],
  [{ allowedValues: { listIssues: { repo: ['app'] } } }, 'getRepo', 'secret/issues', BLOCKED],
  [notSecret, 'getRepo', 'secret/issues', BLOCKED],
  [notSecret, 'getRepo', 'app/issues', 'ok'],
  [rule('deny', 'readFile'), 'getRepo', 'app/raw/a/b.txt', BLOCKED],
  [rule('deny', 'readFile'), 'listIssues', 'app/raw', BLOCKED],
  [rule('deny', 'getSettings'), 'getRepo', 'settings', BLOCKED],
  [rule('deny', 'getSettings'), 'getRepo', 'settings-2', 'ok'],
  [rule('deny', 'patchRepo'), 'editRepo', 'app/patch', BLOCKED],
  [rule('deny', 'patchRepo', 'has(args.body)'), 'editRepo', 'app/patch', BLOCKED],
  [rule('deny', 'createIssue'), 'editRepo', 'app/issues', 'ok'],
])('under %j, %s of the repository %s is %s', async (policy, tool, repo, outcome) => {
  const { run, sent } = serveForge(policy);
  expect([await run(tool, { owner: 'acme', repo }), sent.length]).toEqual([outcome, outcome === 'ok' ? 1 : 0]);
});

it('takes no route for a less specific one', async () => {
  const { run } = serveForge(rule('deny', 'getRepo'));
  expect(await run('getSettings', { owner: 'acme' })).toBe('ok');
  expect(await run('readFile', { owner: 'acme', repo: 'app', path: 'docs/issues' })).toBe('ok');
});

it('asks nobody about such a call, and a dry run says why', async () => {
  const { run, services } = serveForge({ rules: [...rule('ask', 'getRepo').rules, ...notSecret.rules] });
  const [args, ask] = [{ owner: 'acme', repo: 'secret/issues' }, vi.fn()];
  expect([await run('getRepo', args, { ask }), ask.mock.calls]).toEqual([BLOCKED, []]);
  expect(await dryRun(services, 'getRepo', args)).toMatchObject({
    decision: 'deny',
    reason: 'the policy on GET /repos/{owner}/{repo}/issues',
  });
});

it('no values spell a denied route, directly or through the discovery tools', async () => {
  const { run, sent } = serveForge({ isLarge: true, ...rule('deny', 'listIssues') });
  const piece = fc.constantFrom('app', 'issues', '/issues', '/Issues', '/', '%2F', '\\', ' ');
  const value = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(''));
  await fc.assert(
    fc.asyncProperty(value, value, fc.boolean(), async (owner, repo, isDirect) => {
      const args = { owner, repo };
      await (isDirect ? run('getRepo', args) : run('call_read_operation', { operation: 'getRepo', arguments: args }));
    }),
    { numRuns: 1000 },
  );
  const routed = sent.map(({ path }) => decodeURIComponent(decodeURIComponent(path)).replace(/[/\\]+/g, '/'));
  expect(routed.length).toBeGreaterThan(100);
  expect(routed.filter((path) => /^\/repos\/[^/]+\/[^/]+\/issues\/?$/i.test(path))).toEqual([]);
});
