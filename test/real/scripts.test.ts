import { expect, it } from 'vitest';
import { call, connectStdio } from '../support/executable.js';
import { useGitea } from './support/gitea.js';

it('counts and closes issues on Gitea, over all their pages', async () => {
  const { specUrl, admin, http, seedOrganisation } = await useGitea();
  const repo = await seedOrganisation({ issues: 75 });
  const client = await connectStdio(['serve', '--spec', specUrl, '--allow-writes'], {
    env: { SPECGATE_AUTH_AUTHORIZATIONHEADERTOKEN: `token ${admin.token}` },
  });
  const code = `const repo = ${JSON.stringify(repo)};
    const issues = await tools.issueListIssues.all(repo);
    const chosen = issues.filter(({ number }) => number % 15 === 0);
    for (const { number } of chosen) await tools.issueEditIssue({ ...repo, index: number, state: 'closed' });
    return issues.length;`;
  expect((await call(client, 'run_write_script', { code })).data.result).toBe(75);
  const closed = await http.get(`/repos/${repo.owner}/${repo.repo}/issues?state=closed`);
  expect(closed.map(({ number }) => number).sort()).toEqual([15, 30, 45, 60, 75]);
});

it('stops an endless loop and a slow built-in, while other calls are answered', async () => {
  const client = await connectStdio(['serve', 'lax', '--sandbox', '--scripts']);
  const order: string[] = [];
  const run = async (name, args) => order.push((await call(client, name, args)).code ?? 'ok');
  await Promise.all([
    run('run_read_script', { code: 'for (;;) {}' }),
    run('run_read_script', { code: '/(a+)+b/.test("a".repeat(99))' }),
    run('run_read_script', { code: 'return 1' }),
    run('lax_get_job', { id: 'job-1' }),
  ]);
  expect(order).toEqual(['ok', 'ok', 'SCRIPT_FAILED', 'SCRIPT_FAILED']);
});
