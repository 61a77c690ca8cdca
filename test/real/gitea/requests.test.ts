import { expect, test } from 'vitest';
import { call, connectStdio } from '../../support/executable.js';
import { useGitea } from '../support/gitea.js';

const { http, specUrl, admin, seedOrganisation } = await useGitea();

async function serve(tools: string) {
  const env = { SPECGATE_AUTH_AUTHORIZATIONHEADERTOKEN: `token ${admin.token}` };
  return connectStdio(['serve', '--spec', specUrl, '--allow-writes', '--tools', tools], { env });
}

test('an attachment arrives under its name, byte for byte', async () => {
  const { owner, repo } = await seedOrganisation({ issues: 1 });
  const client = await serve('issueCreateIssueAttachment');
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  const attachment = { filename: 'Grüße 1.bin', base64: bytes.toString('base64') };
  const { isError, text } = await call(client, 'issueCreateIssueAttachment', { owner, repo, index: 1, attachment });
  expect(isError, text).toBe(false);
  const [stored] = await http.get(`/repos/${owner}/${repo}/issues/1/assets`);
  expect(stored.name).toBe(attachment.filename);
  expect((await http.request('GET', stored.browser_download_url)).bytes).toEqual(bytes);
});

test('a null that the spec does not admit is refused, and changes nothing', async () => {
  const { owner, repo } = await seedOrganisation({ issues: 1 });
  const client = await serve('issueEditIssue');
  const { code } = await call(client, 'issueEditIssue', { owner, repo, index: 1, title: 'New', body: null });
  expect(code).toBe('INVALID_ARGUMENTS');
  expect((await http.get(`/repos/${owner}/${repo}/issues/1`)).title).toBe('Bug 1');
});
