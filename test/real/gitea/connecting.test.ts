import { expect, test } from 'vitest';
import { call, connectStdio, runCli } from '../../support/executable.js';
import { useGitea } from '../support/gitea.js';

const { http, url, specUrl, admin, user, seedOrganisation } = await useGitea();
const token = { SPECGATE_AUTH_AUTHORIZATIONHEADERTOKEN: `token ${admin.token}` };

/** Calls through the discovery tools, as a model must on an API of this size. */
async function serve(env: Record<string, string>, ...flags: string[]) {
  const client = await connectStdio(['serve', '--spec', specUrl, '--allow-writes', '--unattended', ...flags], { env });
  return async (operation: string, args: object = {}) => {
    const { callWith } = (await call(client, 'describe_operation', { operation })).data;
    const { data, text, isError } = await call(client, callWith, { operation, arguments: args });
    expect(isError, text).toBe(false);
    return data;
  };
}

test('a repository, a branch and a pull request are made, and the pull request is merged', async () => {
  const { owner } = await seedOrganisation();
  const where = { owner, repo: 'made' };
  const ask = await serve(token);
  await ask('createOrgRepo', { org: owner, name: 'made', auto_init: true, default_branch: 'main', private: true });
  await ask('repoCreateBranch', { ...where, new_branch_name: 'topic/notes' });
  await ask('repoCreateFile', { ...where, filepath: 'docs/notes.txt', branch: 'topic/notes', content: btoa('Noted') });
  const { number } = await ask('repoCreatePullRequest', {
    ...where,
    head: 'topic/notes',
    base: 'main',
    title: 'Notes',
  });
  const path = `/repos/${owner}/made`;
  // Gitea looks for conflicts in the background.
  await expect.poll(async () => (await http.get(`${path}/pulls/${number}`)).mergeable, { timeout: 30_000 }).toBe(true);
  await ask('repoMergePullRequest', { ...where, index: number, Do: 'merge' });

  expect(await http.get(`${path}/pulls/${number}`)).toMatchObject({ merged: true, merged_by: { login: admin.name } });
  expect(atob((await http.get(`${path}/contents/docs/notes.txt?ref=main`)).content)).toBe('Noted');
});

test.each([
  ['a variable', { ...token, SPECGATE_AUTH_SUDOHEADER: user.name }, []],
  ['a header', token, ['--header', `Sudo: ${user.name}`]],
])('Sudo from %s acts as another user', async (_, env, flags) => {
  const { owner: name } = await seedOrganisation();
  const ask = await serve(env, ...flags);
  expect((await ask('userGetCurrent')).login).toBe(user.name);
  await ask('createCurrentUserRepo', { name });
  expect((await http.get(`/repos/${user.name}/${name}`)).owner.login).toBe(user.name);
});

test('a bare host keeps the path of the spec, and "doctor" names the credential that was carried', async () => {
  const { code, stdout } = await runCli(['doctor', '--spec', specUrl, '--base-url', url], { env: token });
  expect([code, stdout]).toEqual([0, expect.stringContaining('which carried SPECGATE_AUTH_AUTHORIZATIONHEADERTOKEN')]);
  expect(stdout).not.toContain(admin.token);
});

test('a token without its prefix is answered with what the spec says, and with no query key', async () => {
  const env = { SPECGATE_AUTH_AUTHORIZATIONHEADERTOKEN: admin.token };
  const { stderr } = await runCli(['call', 'userGetCurrent', '--spec', specUrl], { env });
  expect(stderr).toMatch(/HTTP 401.*prepended with "token"/s);
  expect(stderr).not.toMatch(/SPECGATE_AUTH_(ACCESS)?TOKEN/);
});
