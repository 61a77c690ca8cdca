import { expect, test } from 'vitest';
import { readLink, signInByLink, startAgent } from '../../support/console.js';
import { call } from '../../support/executable.js';
import { scratchFolder } from '../../support/scratch.js';
import { useGitea } from '../support/gitea.js';

const { http, specUrl, admin, seedOrganisation } = await useGitea();

test("an edit of a file is shown as a diff against Gitea's own, and is made only on a yes", async () => {
  const { owner, repo } = await seedOrganisation();
  const path = `/repos/${owner}/${repo}/contents/app.yaml`;
  const { content } = await http.post(path, { content: btoa('name: app\nreplicas: 2\ndebug: false\n') });
  const { client, opener } = await startAgent(['--spec', specUrl, '--allow-writes', '--config=policy.yaml'], {
    cwd: scratchFolder({ 'policy.yaml': 'rules: [{decision: ask, effect: write}]' }),
    env: { SPECGATE_AUTH_AUTHORIZATIONHEADERTOKEN: `token ${admin.token}` },
  });
  const operation = 'repoUpdateFile';
  const { callWith } = (await call(client, 'describe_operation', { operation })).data;
  const edited = 'name: app\nreplicas: 3\ndebug: false\n';
  const args = { owner, repo, filepath: 'app.yaml', sha: content.sha, message: 'Scale', content: btoa(edited) };
  const writing = call(client, callWith, { operation, arguments: args });

  const { page, id } = await signInByLink(readLink(await opener.next()));
  const { edits, omitted } = (await page.ask(`question?store=live&id=${id}`)).data;
  expect(omitted).toEqual(['message']);
  expect(edits).toEqual([
    { name: 'content', lines: ['@ line 1', '  name: app', '- replicas: 2', '+ replicas: 3', '  debug: false'] },
  ]);
  expect((await http.get(path)).sha).toBe(content.sha);
  await page.answer(id, true);
  expect((await writing).isError).toBe(false);
  expect(atob((await http.get(path)).content)).toBe(edited);
});
