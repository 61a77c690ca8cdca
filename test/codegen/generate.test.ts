import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runCli } from '../support/executable.js';
import { generate, json, projectOf, ROOT, ref, specOf, typeErrors } from './support.js';

const string = { type: 'string' };
const SHOP = specOf({
  '/items': {
    get: {
      parameters: [
        { name: 'a', in: 'query' },
        { name: 'b', in: 'query' },
        { name: 'c', in: 'query' },
      ],
    },
  },
});
const patchOf = (...actions: string[]) => ({
  'openapi/patch.yaml': `overlay: 1.0.0\nactions:\n${actions.map((action) => `  - ${action}\n`).join('')}`,
});
const load = async (root: string) => (await import(join(root, 'generated/shop/operations.ts'))).api;

it("finds this repository's generated code up to date", async () => {
  expect(await generate(ROOT, '--check')).toMatchObject({ code: 0 });
});

it('loads a real validator for every argument of the built-in APIs', async () => {
  for (const name of ['lax', 'taskmarket', 'cerase']) {
    const { api } = await import(`../../generated/${name}/operations.ts`);
    for (const [key, operation] of Object.entries(api.operations)) {
      const validators = await api.loadValidators(key);
      const refusing = Object.keys(validators).filter((argument) => !validators[argument].safeParse(() => {}).success);
      expect(refusing, key).toEqual(Object.keys(operation.arguments));
    }
  }
});

it('writes the same bytes wherever it runs, each file under a banner', async () => {
  const [one, other] = [projectOf(SHOP), projectOf(JSON.stringify(SHOP, null, 2))];
  await one.generate();
  expect(await runCli(['generate'], { cwd: other.root })).toMatchObject({ code: 0 });
  const generated = (project: typeof one) =>
    Object.entries(project.files()).filter(([name]) => name.startsWith('generated'));
  expect(generated(one)).toEqual(generated(other));
  expect(generated(one).map(([, text]) => text.slice(0, 99).includes('Do not edit'))).toEqual(Array(7).fill(true));
});

it('checks without writing, and removes only its own leftovers', async () => {
  const project = projectOf(SHOP);
  await project.generate();
  const clean = project.files();
  writeFileSync(join(project.root, 'generated/shop/old.ts'), clean['generated/overlays.ts']);
  writeFileSync(join(project.root, 'generated/mine.ts'), '');
  writeFileSync(join(project.root, 'generated/shop/types.ts'), 'edited');
  const stale = project.files();
  expect(await project.generate('--check')).toMatchObject({
    code: 1,
    output: expect.stringContaining('generated/shop/types.ts, generated/shop/old.ts'),
  });
  expect(project.files()).toEqual(stale);
  await project.generate();
  expect(project.files()).toEqual({ ...clean, 'generated/mine.ts': '' });
  expect(await project.generate('--check')).toMatchObject({ code: 0 });
});

it('names the file and the place of a defect, and leaves the old output whole', async () => {
  const project = projectOf(SHOP);
  await project.generate();
  project.write(
    "openapi: 3.1.0\npaths:\n  /items:\n    get:\n      responses:\n        200:\n          $ref: '#/gone'\n",
  );
  const before = project.files();
  const { code, stderr } = await runCli(['generate'], { cwd: project.root });
  expect([code, stderr]).toEqual([2, expect.stringContaining('shop.yaml:7:11: The reference "#/gone" leads nowhere.')]);
  expect(project.files()).toEqual(before);
});

it('changes no file when one cannot be written', async () => {
  const project = projectOf(SHOP);
  await project.generate();
  project.write(specOf({ '/other': { get: {} } }));
  rmSync(join(project.root, 'generated/shop/validators.ts'));
  mkdirSync(join(project.root, 'generated/shop/validators.ts'));
  const before = project.files();
  expect(await project.generate()).toMatchObject({
    code: 'BAD_CONFIG',
    error: expect.stringContaining('validators.ts'),
  });
  expect(project.files()).toEqual(before);
});

it('applies a patch, strips a prefix and generates only the selected operations', async () => {
  const spec = specOf(
    {
      '/v1/items': SHOP.paths['/items'],
      '/v1/broken': { post: { requestBody: json(ref('Gone')) } },
      '/health': { get: {} },
    },
    { servers: [{ url: 'https://example.org' }] },
  );
  const patch = patchOf(
    `{ target: "$.paths.*.get.parameters[?(@.name != 'b')]", remove: true }`,
    '{ target: "$.paths.*.get.parameters", update: { name: d, in: query } }',
    '{ target: $, update: { paths: { /v1/new: { get: {} } } } }',
  );
  const entry = { patch: 'patch.yaml', stripPrefix: '/v1', operations: ['get /items', 'GET /new', 'GET /itms'] };
  const project = projectOf(spec, entry, patch);
  expect((await project.generate()).output).toContain('GET /itms: apis.yaml lists it, but the spec does not have it.');
  const { baseUrl, operations } = await load(project.root);
  expect([baseUrl, Object.keys(operations)]).toEqual(['https://example.org/v1', ['GET /items', 'GET /new']]);
  expect(Object.keys(operations['GET /items'].arguments)).toEqual(['b', 'd']);
});

it.each([
  [
    { patch: 'patch.yaml' },
    '{ target: $.paths.gone, remove: true }',
    'patch.yaml:3:7: The action on $.paths.gone matches nothing.',
  ],
  [{ patch: 'patch.yaml' }, '{ target: "$.paths[", remove: true }', 'patch.yaml:3:7:'],
  [
    { patch: 'patch.yaml' },
    '{ target: $.paths }',
    'patch.yaml:3:5: An action needs one of "update", "copy" and "remove: true".',
  ],
  [{ patch: 'gone.yaml' }, '', 'gone.yaml: there is no such file.'],
  [{ patch: null }, '', '"patch" has no value.'],
  [{ operations: ['GET /api/items'] }, '', 'no operations that apis.yaml lists'],
  [{ stripprefix: '/v1' }, '', 'Did you mean "stripPrefix"?'],
  [{ operations: ['/items'] }, '', 'Name an operation by method and path'],
  [{ overlay: { module: 'a.ts', export: 'a; b' } }, '', 'This must be the name of an export.'],
])('refuses the set-up %j %s', async (entry, action, message) => {
  const project = projectOf(SHOP, entry, patchOf(action));
  expect(await project.generate()).toMatchObject({ code: 'BAD_CONFIG', error: expect.stringContaining(message) });
  expect(project.files()).not.toHaveProperty(['generated/overlays.ts']);
});

const RUN = 'globalThis.ranSpecText = true';
const HOSTILE = [
  `*/ ${RUN} /*`,
  `\`\${${RUN}}\``,
  `"; ${RUN}; "`,
  `'+(${RUN})+'\\`,
  `\n${RUN}\u2028${RUN}`,
  '__proto__',
  '$&</script>',
];

it('emits code that type-checks and runs none of the text of a hostile or tangled spec', async () => {
  const named = (make: (text: string) => unknown) => Object.fromEntries(HOSTILE.map((text) => [text, make(text)]));
  const field = (text: string) => ({ ...string, description: text, default: text, format: text, enum: [text, 'b'] });
  const schemas = {
    ...named((text) => ({ type: 'object', properties: named(field), required: [text], default: { [text]: text } })),
    Json: {
      anyOf: [string, { type: 'array', items: ref('Json') }, { type: 'object', additionalProperties: ref('Json') }],
    },
    Pet: { oneOf: [ref('Cat')], properties: { id: { ...string, readOnly: true } }, required: ['id'] },
    Cat: { allOf: [ref('Pet'), { properties: { friend: ref('Pet'), notes: ref('Json') } }] },
  };
  const hostile = (text: string) => ({
    operationId: text,
    summary: text,
    tags: [text],
    security: [{ [text]: [] }],
    parameters: [{ name: text, in: 'query', schema: { ...string, pattern: text }, description: text }],
    requestBody: json({ properties: { v: ref(encodeURIComponent(text.replaceAll('/', '~1'))) } }),
    responses: { 200: { description: text, content: { [`application/json; a=${text}`]: { schema: field(text) } } } },
  });
  const paths = Object.fromEntries(HOSTILE.map((text) => [`/${text.replace(/[\\{}]/g, '')}`, { post: hostile(text) }]));
  paths['/cats'] = { post: { requestBody: json(ref('Cat')), responses: { 200: json(ref('Cat')) } } };
  const securitySchemes = named((name) => ({ type: 'apiKey', in: 'cookie', name }));
  const use = `import type { Signatures } from './generated/shop/operations.js';
    type Cats = Signatures['POST /cats'];
    export const id = (cat: Cats['result']): string => cat.id;
    export const fine: Cats['arguments'] = { notes: ['a', { b: [] }] };
    export const wrong: Cats['arguments'] = { id: 'a' };`;
  const project = projectOf(specOf(paths, { components: { schemas, securitySchemes } }), {}, { 'use.ts': use });
  expect(await project.generate()).toMatchObject({ code: 0 });
  expect(typeErrors(project.root)).toEqual([expect.stringMatching(/^use.ts: .*'id' does not exist/)]);

  const api = await load(project.root);
  await Promise.all(['types', 'client'].map((name) => import(join(project.root, `generated/shop/${name}.ts`))));
  expect(Object.keys(api.securitySchemes)).toEqual(HOSTILE);
  for (const [index, text] of HOSTILE.entries()) {
    const key = `POST ${Object.keys(paths)[index]}`;
    const { v } = await api.loadValidators(key);
    expect(api.operations[key].parameters[0].name).toBe(text);
    expect([text, 'c'].map((value) => v.safeParse({ [text]: value }).success)).toEqual([true, false]);
  }
  expect(globalThis).not.toHaveProperty('ranSpecText');
});
