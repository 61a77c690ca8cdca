import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { expect, it } from 'vitest';
import { startUpstream } from '../support/upstream.js';
import { json, projectOf, ROOT, ref, specOf, typeErrors } from './support.js';

const string = { type: 'string' };

function shop() {
  const Item = { type: 'object', properties: { title: string, colour: string, parent: ref('Item') } };
  const order = { type: 'object', properties: { email: string, count: { type: 'integer', maximum: 10 } } };
  const parameters = [{ name: 'sort', in: 'query', schema: { enum: ['new', 'cheap'] } }];
  const paths = {
    '/items': { get: { parameters, responses: { 200: json({ properties: { items: { items: ref('Item') } } }) } } },
    '/orders': { post: { requestBody: json(order) } },
    '/carts': { get: {} },
  };
  return structuredClone(
    specOf(paths, { servers: [{ url: 'https://example.org' }], components: { schemas: { Item } } }),
  );
}

const overlayIn = (folder: string) => `
import { defineOverlay } from '${relative(folder, ROOT).replaceAll('\\', '/')}/src/tools/index.js';
import { api } from '../generated/shop/operations.js';
export const shop = defineOverlay({ name: 'shop', api, tools: {
  browse: { operation: 'GET /items', effect: 'read', description: '', result: { untrusted: ['items[].title'] } },
  order: { operation: 'POST /orders', effect: 'write', description: '', arguments: ['email', 'count'], private: ['email'] },
  cart: { operation: 'GET /carts', effect: 'read', description: '' },
} });`;

async function generatedShop(entry: object = {}, files: Record<string, string> = {}) {
  const overlay = { module: '../overlay/index.ts', export: 'shop' };
  const text = overlayIn(join(homedir(), 'project', 'overlay'));
  const project = projectOf(shop(), { overlay, ...entry }, { 'overlay/index.ts': text, ...files });
  expect(await project.generate()).toMatchObject({ code: 0 });
  return project;
}

it('reports a local edit in terms of tools, the gravest first, and the overlay stops compiling', async () => {
  const project = await generatedShop();
  expect(typeErrors(project.root)).toEqual([]);
  const spec = shop();
  const { paths, components } = spec;
  delete paths['/carts'];
  paths['/refunds'] = { post: {} };
  paths['/items'].get.parameters = [
    { name: 'sort', in: 'query', schema: { enum: ['new', 'cheap', 'old'] } },
    { name: 'page', in: 'query' },
  ];
  paths['/orders'].post.requestBody = json({
    properties: { contact: string, count: { type: 'integer', maximum: 5 } },
    required: ['count'],
  });
  components.schemas.Item.properties = { name: string };
  spec.servers[0].url = 'https://example.net';
  project.write(spec);

  expect((await project.generate()).output).toBe(`shop: 3 operations
  Breaking
    the server changed: "https://example.org" -> "https://example.net"
    browse (GET /items, in overlay/index.ts): response field items[].title was removed, and the overlay relies on it
    order (POST /orders, in overlay/index.ts): argument email was removed
    order (POST /orders, in overlay/index.ts): argument count is now required
    order (POST /orders, in overlay/index.ts): argument count changed: maximum 10 -> 5
    cart (GET /carts, in overlay/index.ts): removed
  Changes to writes
    order (POST /orders, in overlay/index.ts): argument contact was added; not exposed until the overlay lists it
    POST /refunds: added; not a tool until an overlay names it
  Other changes
    browse (GET /items, in overlay/index.ts): argument page was added; the tool takes it
    browse (GET /items, in overlay/index.ts): argument sort changed: enum gained "old"
Updated 5 files.
`);
  const errors = typeErrors(project.root).join('\n');
  for (const gone of ['GET /carts', '"email"', 'items[].title']) expect(errors).toContain(gone);
});

it('pulls the published document, and with --check only tells of the drift', async () => {
  const published = shop();
  const { url } = await startUpstream(() => published);
  const patch = 'overlay: 1.0.0\nactions:\n  - { target: "$.paths[\'/carts\'].get", update: { summary: Carts } }\n';
  const entry = { published: url, patch: 'patch.yaml', operations: ['GET /items', 'POST /orders', 'GET /carts'] };
  const project = await generatedShop(entry, { 'openapi/patch.yaml': patch });
  const before = project.files();
  expect(await project.generate('--pull')).toMatchObject({ code: 0 });

  published.paths['/carts'].get.summary = 'Carts';
  for (let index = 0; index < 200; index++) published.paths[`/admin/${index}`] = { delete: {} };
  const { code, output } = await project.generate('--pull', '--check');
  expect([code, project.files()]).toEqual([1, before]);
  expect(output).toMatch(/added, and not generated: DELETE \/admin\/0, .* and 195 more/);
  expect(output).toContain("patch.yaml:3:7: The action on $.paths['/carts'].get is no longer needed.");

  await project.generate('--pull', 'shop');
  const changed = Object.entries(project.files()).filter(([name, text]) => text !== before[name]);
  expect(changed.map(([name]) => name).sort()).toEqual(['generated/shop/snapshot.json', 'openapi/shop.yaml']);
  expect(await project.generate('--check')).toMatchObject({ code: 0 });
});

async function patchedShop(...actions: object[]) {
  const published = shop();
  const { url } = await startUpstream(() => published);
  const files = { 'openapi/patch.yaml': JSON.stringify({ overlay: '1.0.0', actions }) };
  const project = await generatedShop({ published: url, patch: 'patch.yaml' }, files);
  return { project, published, order: published.paths['/orders'].post.requestBody.content['application/json'].schema };
}

it('takes patch actions that no longer match for drift in a pull, and for a mistake without one', async () => {
  const { project, published, order } = await patchedShop(
    { target: '$..properties.email', update: { maxLength: 120 } },
    { target: "$.paths['/carts'].get", update: { summary: 'Carts' } },
  );
  const before = project.files();
  order.properties = { phone: string, count: order.properties.count };
  delete published.paths['/carts'];

  const { code, output } = await project.generate('--pull', '--check');
  expect([code, project.files()]).toEqual([1, before]);
  expect(output).toContain(`Breaking
    order (POST /orders, in overlay/index.ts): argument email was removed
    cart (GET /carts, in overlay/index.ts): removed`);
  expect(output).toMatch(/Patch actions that no longer match\n.*email matches nothing.*\n.*carts.*matches nothing/);

  published.paths['/carts'] = { get: {} };
  expect(await project.generate('--pull')).toMatchObject({ code: 0 });
  expect(typeErrors(project.root).join()).toContain('"email"');
  expect(await project.generate('--pull', '--check')).toMatchObject({ code: 1 });
  expect(await project.generate()).toMatchObject({
    code: 'BAD_CONFIG',
    error: expect.stringMatching(/patch.yaml:1:\d+: The action on \S+email matches nothing/),
  });
});

it('reports, once, each value that the spec newly states or has changed and the patch overrides', async () => {
  const { project, published, order } = await patchedShop(
    { target: '$..properties.email', update: { maxLength: 120, description: 'Ours' } },
    { target: '$..properties.count', update: { maximum: 20 } },
    { target: '$..parameters', update: { name: 'limit', in: 'query', schema: { maximum: 100 } } },
  );
  order.properties.email = { ...string, maxLength: 50, description: 'Theirs' };
  published.paths['/items'].get.parameters.push({ name: 'limit', in: 'query', schema: { maximum: 50 } });
  const fields = 'order (POST /orders, in overlay/index.ts): requestBody.content.application/json.schema.properties';
  expect(await project.generate('--pull', '--check')).toMatchObject({ code: 1 });
  expect((await project.generate('--pull')).output).toBe(`shop: 3 operations
  Changes that the patch overrides
    browse (GET /items, in overlay/index.ts): parameters.query.limit.schema.maximum is 50 in the spec, and the patch makes it 100
    ${fields}.email.maxLength is 50 in the spec, and the patch makes it 120
Updated 2 files.
`);
  order.properties.count.maximum = 5;
  const { output } = await project.generate('--pull');
  expect(output).toContain(`${fields}.count.maximum is 5 in the spec, and the patch makes it 20`);
  expect(output).not.toContain('email');
});

it('says that no tool changed when only the wording did, and not when a style did', async () => {
  const { project, published } = await patchedShop();
  published.paths['/carts'].get.summary = 'Carts';
  expect(await project.generate('--pull', '--check')).toMatchObject({
    code: 1,
    output: expect.stringMatching(/No tool changed .* descriptions.* in .*operations.ts/),
  });
  published.paths['/items'].get.parameters[0].style = 'pipeDelimited';
  const { output } = await project.generate('--pull', '--check');
  expect(output).toMatch(/the code differs in .*routes.ts/);
  expect(output).not.toContain('No tool changed');
});

it.each([
  ['a failed download', () => new Response('', { status: 503 }), 'HTTP 503'],
  ['a redirect', () => new Response('', { status: 302, headers: { location: '/login' } }), 'a redirect to /login'],
  ['an HTML page', () => new Response('<html>Sign in</html>'), 'holds HTML'],
  ['other JSON', () => ({ error: 'no' }), 'is not an OpenAPI document'],
  ['a spec without operations', () => specOf({}), 'has no operations'],
  ['a spec that does not compile', () => ({ ...shop(), components: {} }), 'leads nowhere'],
  ['a reference to a local file', () => ({ ...shop(), components: { $ref: 'apis.yaml' } }), 'refers to other files'],
])('changes no file after %s', async (_, respond, message) => {
  const { url } = await startUpstream(respond);
  const project = await generatedShop();
  const before = project.files();
  expect(await project.generate('--pull', '--from', url)).toMatchObject({
    code: 'BAD_CONFIG',
    error: expect.stringContaining(message),
  });
  expect(project.files()).toEqual(before);
});

it.each([
  [['--pull', 'shpo'], 'Did you mean "shop"?'],
  [['--pull', 'shop'], 'shop has no "published" URL'],
  [['shop'], 'shop goes with --pull'],
  [['--chek'], 'There is no flag --chek. Did you mean "--check"?'],
  [['-x'], 'There is no flag -x. See --help.'],
])('refuses %j', async (flags, message) => {
  expect((await projectOf(shop()).generate(...flags)).error).toContain(message);
});
