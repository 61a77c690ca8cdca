import { expect, it } from 'vitest';
import { projectOf, specOf, typeErrors } from './support.js';

it('generates code that compiles for several media types, uploads, templates and QUERY', async () => {
  const blank = { schema: { type: 'object' } };
  const content = { 'application/merge-patch+json': blank, 'application/json-patch+json': blank };
  const file = { schema: { properties: { file: { type: 'string', format: 'binary' } } } };
  const answer = { content: { 'application/json': { schema: { properties: { key: { format: 'password' } } } } } };
  const paths = {
    '/{+name}': { patch: { requestBody: { content } }, query: { responses: { 200: answer } } },
    '/files': { post: { requestBody: { content: { 'multipart/form-data': file } } } },
  };
  const use = `import { createShopClient } from './generated/shop/client.js';
    const client = createShopClient();
    const path = { name: 'a/b' };
    await client.PATCH('/{+name}', { params: { path }, body: [{ op: 'remove', path: '/a' }] });
    await client.PATCH('/{+name}', { params: { path, header: { 'Content-Type': 'application/merge-patch+json' } }, body: {} });
    await client.POST('/files', { body: { file: new File([], 'a.txt') } });`;
  const project = projectOf(specOf(paths, { openapi: '3.2.0' }), {}, { 'use.ts': use });
  expect(await project.generate()).toMatchObject({ code: 0 });
  expect(typeErrors(project.root)).toEqual([]);
});
