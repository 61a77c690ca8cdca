import { expect, test } from 'vitest';
import { call, connectStdio } from '../../support/executable.js';
import { useGitea } from '../support/gitea.js';

const { http, specUrl, admin, seedOrganisation } = await useGitea();
const env = { SPECGATE_AUTH_AUTHORIZATIONHEADERTOKEN: `token ${admin.token}` };

test('a request in plain words leads to the call, and the answer has the fields that were promised', async () => {
  const client = await connectStdio(['serve', '--spec', specUrl, '--allow-writes', '--unattended'], { env });
  const find = async (query: string) => (await call(client, 'search_operations', { query })).data.operations[0];
  const run = async ({ callWith, operation }, args = {}) =>
    (await call(client, callWith, { operation, arguments: args })).data;

  const whoAmI = await find('who am I');
  const me = await run(whoAmI);
  expect(me.login).toBe(admin.name);
  expect(Object.keys(me)).toEqual(expect.arrayContaining(whoAmI.returns.match(/(?<=[{,])\w+/g)));

  const { owner, repo } = await seedOrganisation({ issues: 1 });
  await run(await find('close an issue'), { owner, repo, index: 1, state: 'closed' });
  expect(await http.get(`/repos/${owner}/${repo}/issues/1`)).toMatchObject({ state: 'closed' });

  expect(await find('create PR')).toMatchObject({ operation: 'repoCreatePullRequest' });
});
