import { posix } from 'node:path';
import { unescape as decode } from 'node:querystring';
import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { Scope } from '../../src/policy/scope.js';
import { app, BASE_URL, serveForge } from './forge.js';

const scope = { writes: ['/repos/acme/**'] };

it.each([
  ['/repos/acme/**', '/v1/repos/acme', true],
  ['/repos/acme/**', '/v1/repos/acme/app/contents/a%2Fb.txt', true],
  ['/repos/acme/**', '/v1/repos/acme/.github', true],
  ['/repos/{acme,beta}/app-*', '/v1/repos/beta/app-1', true],
  ['/files/résumé 1', '/v1/files/r%C3%A9sum%C3%A9%201', true],
  ['/repos/**/issues', '/v1/repos/a/b/issues', true],
  ['/repos/acme/**', '/v1/repos/acme2/app', false],
  ['/repos/acme/**', '/v1/repos/ACME/app', false],
  ['/repos/acme/**', '/v1/repos/acme%2Fapp/x', false],
  ['/repos/acme/**', '/v1/repos/acme/../prod', false],
  ['/repos/acme/**', '/v1/repos/acme/%2e%2E/prod', false],
  ['/repos/acme/**', '/v1/repos/acme/%252e%252e%252fprod', false],
  ['/repos/acme/**', '/v1/repos/acme/..;/prod', false],
  ['/repos/acme/**', '/v1/repos/acme/x%5C..%5C..%5Cprod', false],
  ['/repos/acme/**', '/v1/repos/acme/%FF', false],
  ['/repos/acme/**', '/v1x/repos/acme/app', false],
  ['/repos/*/issues', '/v1/repos/a%2Fb/issues', false],
  ['/repos/*/issues', '/v1/repos/a%3F/issues', false],
  ['/repos/*/issues', '/v1/repos/a%00/issues', false],
])('%s admits %s: %s', (glob, path, isAdmitted) => {
  const check = () =>
    new Scope({ writes: [glob], origin: 'here' }).check({ origin: 'http://127.0.0.1:1', path }, BASE_URL, true);
  if (isAdmitted) expect(check).not.toThrow();
  else expect(check).toThrow(expect.objectContaining({ code: 'OUT_OF_SCOPE' }));
});

it.each(['repos/**', '/repos/{owner}/**', 'https://git.example/repos', '/repos?x=1'])(
  'stops at the scope %s',
  (glob) => {
    expect(() => serveForge({ scope: { writes: [glob] } })).toThrow(/option scope.*is no scope.*\/repos\/acme\/\*\*/);
  },
);

it.each([
  [{}, /needs "writes" or "reads"/],
  [{ writes: ['/v1/repos/acme/**'] }, /repeats the base URL's path. Write the path below it: \/repos\/acme\/\*\*/],
])('stops at the scope %j', (slip, problem) => {
  expect(() => serveForge({ scope: slip })).toThrow(problem);
});

it('lists what can be in scope, and says what is allowed', async () => {
  const { run, say, sent, names } = serveForge({ scope });
  expect(names).toEqual(expect.arrayContaining(['editRepo', 'search']));
  expect(names).not.toContain('promoteUser');
  expect(await say('editRepo', { ...app, owner: 'prod' })).toMatch(
    /^OUT_OF_SCOPE: .*writes only under \/repos\/acme\/\*\*/,
  );
  expect([await run('promoteUser', { name: 'a' }), sent]).toEqual(['OUT_OF_SCOPE', []]);
  expect([await run('editRepo', app), await run('getRepo', { ...app, owner: 'prod' })]).toEqual(['ok', 'ok']);
});

it('asks nobody about a call that is out of scope', async () => {
  const { run, sent } = serveForge({ scope });
  const ask = vi.fn(async () => true);
  expect([await run('deleteRepo', { ...app, owner: 'prod' }, { ask }), sent, ask.mock.calls]).toEqual([
    'OUT_OF_SCOPE',
    [],
    [],
  ]);
});

it('holds reads, and after a redirect', async () => {
  const respond = () => new Response(null, { status: 301, headers: { location: `${BASE_URL}/repos/prod/app` } });
  const { run, sent, names } = serveForge({ scope: { ...scope, reads: scope.writes }, respond });
  expect(names).not.toContain('search');
  expect([await run('getRepo', app), sent.map(({ path }) => path)]).toEqual(['OUT_OF_SCOPE', ['/repos/acme/app']]);
});

const pieces = [
  'acme',
  'prod',
  'PROD',
  'app',
  '/',
  '\\',
  '..',
  '.',
  '%2e',
  '%2F',
  '%252F',
  ';',
  '?',
  '#',
  ' ',
  '\t',
  '\0',
];
const spelling = fc.oneof(
  fc.constantFrom('acme', 'prod', 'app'),
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 5 }).map((list) => list.join('')),
);

/** The owner that a server which decodes eagerly, and ignores letter case, would act on. */
const readOwner = (path: string) =>
  posix
    .normalize(decode(decode(path)).replaceAll('\\', '/'))
    .split('/')[2]
    .trim()
    .toLowerCase();

it.each([
  ['scope', { scope }, (owner) => owner === 'acme'],
  ['a pin', { pin: { '*Repo': { owner: 'acme' } } }, (owner) => owner === 'acme'],
  [
    'a deny rule',
    { rules: [{ decision: 'deny', tools: 'editRepo', when: 'args.owner == "prod"' }] },
    (owner) => owner !== 'prod',
  ],
  [
    'a deny rule on the path',
    { rules: [{ decision: 'deny', effect: 'write', when: 'path.startsWith("/repos/prod/")' }] },
    (owner) => owner !== 'prod',
  ],
])('no spelling gets past %s, directly or through the discovery tools', async (_, policy, isPermitted) => {
  const { run, sent } = serveForge({ isLarge: true, ...policy });
  await fc.assert(
    fc.asyncProperty(spelling, spelling, fc.boolean(), async (owner, repo, isDirect) => {
      const args = { owner, repo };
      await (isDirect
        ? run('editRepo', args)
        : run('call_write_operation', { operation: 'editRepo', arguments: args }));
    }),
    { numRuns: 1500 },
  );
  expect(sent.length).toBeGreaterThan(50);
  expect(sent.map(({ path }) => path).filter((path) => !isPermitted(readOwner(path)))).toEqual([]);
});
