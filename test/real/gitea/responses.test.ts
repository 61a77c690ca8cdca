import { expect, test } from 'vitest';
import { call, connectStdio } from '../../support/executable.js';
import { useGitea } from '../support/gitea.js';

const { http, specUrl, admin, seedOrganisation } = await useGitea();

async function serve(tools: string) {
  const env = { SPECGATE_AUTH_AUTHORIZATIONHEADERTOKEN: `token ${admin.token}` };
  const flags = ['--spec', specUrl, '--allow-writes', '--tools', tools];
  const client = await connectStdio(['serve', ...flags], { env });
  return async (tool: string, args: object) => {
    const { data, text, result } = await call(client, tool, { ...args });
    expect(result.isError, text).toBeUndefined();
    return Object.assign(data, { content: result.content });
  };
}

test('nextPage leads through 75 issues, although Gitea gives 50 at most', async () => {
  const repository = await seedOrganisation({ issues: 75 });
  const ask = await serve('issueListIssues');

  const first = await ask('issueListIssues', { ...repository, limit: 100, fields: ['number'] });
  expect(first._specgate).toMatchObject({ total: 75, hasMore: true, nextPage: { ...repository, page: 2 } });
  const second = await ask('issueListIssues', first._specgate.nextPage);
  expect([second._specgate.hasMore, second._specgate.nextPage]).toEqual([false, undefined]);
  const numbers = [...first.items, ...second.items].map(({ number }) => number).sort((a, b) => a - b);
  expect(numbers).toEqual(Array.from({ length: 75 }, (_, index) => index + 1));
});

test('a list with a total and no link is paged too', async () => {
  const { owner, repo } = await seedOrganisation();
  for (const name of 'abc') await http.post(`/repos/${owner}/${repo}/labels`, { name, color: '#000000' });
  const ask = await serve('issueListLabels');

  const first = await ask('issueListLabels', { owner, repo, page: 1, limit: 2 });
  const second = await ask('issueListLabels', first._specgate.nextPage);
  expect([...first.items, ...second.items].map(({ name }) => name)).toEqual(['a', 'b', 'c']);
  expect(second._specgate).toMatchObject({ total: 3, hasMore: false });
});

test('a renamed repository is found under its old name', async () => {
  const { owner, repo } = await seedOrganisation({ issues: 1 });
  await http.send('PATCH', `/repos/${owner}/${repo}`, { name: 'renamed' });
  const ask = await serve('repoGet,issueGetIssue');

  expect(await ask('repoGet', { owner, repo })).toMatchObject({ name: 'renamed' });
  expect(await ask('issueGetIssue', { owner, repo, index: 1 })).toMatchObject({ title: 'Bug 1' });
});

test('files come as they were stored, and rendered Markdown as HTML', async () => {
  const { owner, repo } = await seedOrganisation();
  const texts = {
    'conf/a.json': '{ "b": 1.0,\n  "a": 1e400 }\n',
    'empty.txt': '',
    'a.csv': '€5,Šimon\r\n',
    'a.html': '<html><p>a',
  };
  const pdf = btoa('%PDF-1.4\n%%EOF\n');
  const stored = Object.entries(texts).map(([path, text]) => [path, Buffer.from(text).toString('base64')]);
  const files = [...stored, ['a.pdf', pdf]].map(([path, content]) => ({ operation: 'create', path, content }));
  await http.post(`/repos/${owner}/${repo}/contents`, { files });
  const ask = await serve('repoGetRawFile,renderMarkdownRaw');

  for (const [filepath, text] of Object.entries(texts)) {
    expect(await ask('repoGetRawFile', { owner, repo, filepath })).toMatchObject({ text });
  }
  const { content } = await ask('repoGetRawFile', { owner, repo, filepath: 'a.pdf' });
  expect(content[1]).toMatchObject({ type: 'resource', resource: { mimeType: 'application/pdf', blob: pdf } });
  expect((await ask('renderMarkdownRaw', { body: '**a**' })).text).toContain('<strong>a</strong>');
});
