import { join } from 'node:path';
import { expect, it } from 'vitest';
import { app, spec } from '../policy/forge.js';
import { runCli } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { startUpstream } from '../support/upstream.js';

const POLICY = `scope: { writes: [/repos/acme/**] }
rules:
  - { decision: ask, tools: createIssue, when: args.priority > 2 }
limits:
  - { tools: createIssue, calls: 1, per: 1h }
`;

async function setUp() {
  const { url, requests } = await startUpstream();
  const folder = scratchFolder({ 'policy.yaml': POLICY });
  const flags = [
    '--spec',
    spec,
    '--base-url',
    url,
    '--allow-writes',
    '--config',
    join(folder, 'policy.yaml'),
    '--state-dir',
    folder,
  ];
  return { url, requests, run: async (...args) => JSON.parse((await runCli([...args, ...flags])).stdout) };
}

it('prints the decision, its rule and the exact request, and sends and uses up nothing', async () => {
  const { url, requests, run } = await setUp();
  const dryRun = (args) => run('call', 'createIssue', JSON.stringify({ ...app, ...args }), '--dry-run');
  expect(await dryRun({ priority: 3, title: 'a\u202eb' })).toMatchObject({
    decision: 'ask',
    reason: 'policy.yaml:3',
    request: { method: 'POST', url: `${url}/repos/acme/app/issues`, body: '{"title":"a\u202eb","priority":3}' },
  });
  expect(await dryRun({ priority: 1 })).toMatchObject({ decision: 'allow', reason: 'default' });
  expect(await dryRun({ owner: 'prod' })).toMatchObject({ decision: 'deny', reason: 'scope (policy.yaml:1)' });
  expect(requests).toEqual([]);
});

it('shows which decisions depend on the call', async () => {
  const { tools } = await (await setUp()).run('tools');
  const find = (name) => tools.find((tool) => tool.name === name).dependsOn;
  expect(find('createIssue')).toEqual([
    'ask when args.priority > 2 (policy.yaml:3)',
    'scope (policy.yaml:1)',
    '1 call in any hour (policy.yaml:5)',
  ]);
  expect(find('getRepo')).toBeUndefined();
});
