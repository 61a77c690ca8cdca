import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { compileSpec } from '../../codegen/compile.js';
import { toPairs } from '../../src/http/styles.js';
import { scratchFolder } from '../support/scratch.js';
import { startUpstream } from '../support/upstream.js';
import { apiOf, compile, json, specOf } from './support.js';

const YAML = `openapi: 3.0
paths:
  /café:
    get:
      description: |
        Two
        lines
      parameters:
        - &day { name: from, in: query, schema: { type: string, enum: [2026-01-01, no] } }
        - { <<: *day, name: to }
`;

const compileText = (text: string | Uint8Array) => compileSpec(join(scratchFolder({ spec: text }), 'spec'));
const referring = ($ref: string) =>
  JSON.stringify(specOf({ '/x': { post: { requestBody: json({ $ref }) } }, '/y': { get: {} } }));
const PET = 'properties: { name: { type: string } }';

it.each([
  ['plainly', YAML],
  ['with a BOM and CRLF', `\uFEFF${YAML.replaceAll('\n', '\r\n')}`],
  ['as UTF-16', Buffer.from(`\uFEFF${YAML}`, 'utf16le')],
])('reads YAML saved %s', async (_, text) => {
  const day = { schema: { enum: ['2026-01-01', 'no'] } };
  expect((await compileText(text)).operations).toMatchObject({
    'GET /café': { description: 'Two\nlines', arguments: { from: day, to: day } },
  });
});

it('converts Swagger 2.0', async () => {
  const parameters = [
    { name: 'tags', in: 'query', type: 'array', items: { type: 'string' }, collectionFormat: 'pipes' },
    { name: 'file', in: 'formData', type: 'file', required: true },
  ];
  const { service, operations } = await compile({
    swagger: 2,
    host: 'example.org',
    basePath: '/v1',
    securityDefinitions: { login: { type: 'basic' } },
    paths: { '/x': { post: { consumes: ['multipart/form-data'], parameters } } },
  });
  expect(service).toMatchObject({ baseUrl: 'https://example.org/v1', securitySchemes: { login: { type: 'basic' } } });
  expect(operations['POST /x']).toMatchObject({
    parameters: [{ name: 'tags', style: 'pipeDelimited', explode: false }],
    body: { encoding: 'multipart', fields: { file: { binary: true } } },
  });
});

it.each([
  [undefined, ['a,b']],
  ['ssv', ['a%20b']],
  ['tsv', ['a%09b']],
  ['pipes', ['a%7Cb']],
  ['multi', ['a', 'b']],
])("sends Swagger's collectionFormat %s in a query and a form", async (collectionFormat, values) => {
  const list = { type: 'array', items: { type: 'string' }, collectionFormat };
  const parameters = ['query', 'formData'].map((location) => ({ ...list, name: location, in: location }));
  const { operations } = await compile({ swagger: 2, paths: { '/x': { post: { parameters } } } });
  const {
    parameters: [query],
    body,
  } = operations['POST /x'];
  for (const how of [query, body.fields?.formData ?? { style: 'form', explode: true }]) {
    expect(toPairs('t', ['a', 'b'], how)).toEqual(values.map((value) => ['t', value]));
  }
});

it.each(['path', 'header'])('skips an operation whose list in a %s is not joined by commas', async (location) => {
  const parameters = [{ name: 't', in: location, type: 'array', items: { type: 'string' }, collectionFormat: 'tsv' }];
  const { skipped } = await compile({ swagger: 2, paths: { '/{t}': { get: { parameters } }, '/y': { get: {} } } });
  expect(skipped).toMatchObject([{ key: 'GET /{t}', reason: expect.stringContaining('collectionFormat tsv') }]);
});

it('follows references through several files, and back', async () => {
  const folder = scratchFolder({
    'spec.json': JSON.stringify(specOf({ '/x': { $ref: 'parts/x.yaml' } })),
    'parts/x.yaml': JSON.stringify({ post: { requestBody: json({ $ref: './my%20pet.yaml' }) } }),
    'parts/my pet.yaml': '\uFEFFproperties: { owner: { $ref: "../owner.yaml#/Owner" } }',
    'owner.yaml': 'Owner: { type: object, properties: { pet: { $ref: "parts/my pet.yaml" } } }',
  });
  const compiled = await compileSpec(join(folder, 'spec.json'));
  expect(compiled.files).toEqual(
    ['spec.json', 'owner.yaml', 'parts/my pet.yaml', 'parts/x.yaml'].map((name) => join(folder, name)),
  );
  const { owner } = await apiOf(compiled).loadValidators('POST /x');
  expect([{ pet: { owner: {} } }, { pet: { owner: 1 } }].map((value) => owner.safeParse(value).success)).toEqual([
    true,
    false,
  ]);
});

it.each(['../pet.yaml', 'link/pet.yaml'])(
  "reads %s, outside the spec's folder, only when allowed",
  async (reference) => {
    const folder = scratchFolder({ 'api/spec.json': referring(reference), 'pet.yaml': PET });
    symlinkSync(folder, join(folder, 'api/link'), 'junction');
    const file = join(folder, 'api/spec.json');
    expect(await compileSpec(file)).toMatchObject({
      files: [file],
      skipped: [{ key: 'POST /x', reason: expect.stringContaining("outside the spec's folder") }],
    });
    expect((await compileSpec(file, { allowExternalRefs: true })).operations['POST /x'].arguments).toHaveProperty(
      'name',
    );
  },
);

it('fetches a reference only when allowed', async () => {
  const { url, requests } = await startUpstream(() => new Response(PET));
  const file = join(scratchFolder({ 'spec.json': referring(`${url}/pet.yaml`) }), 'spec.json');
  expect([(await compileSpec(file)).skipped.length, requests.length]).toEqual([1, 0]);
  expect((await compileSpec(file, { allowExternalRefs: true })).operations['POST /x'].arguments).toHaveProperty('name');
});

const laughs = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join('\n');

it.each([
  ['', 'is not an OpenAPI document'],
  ['<!doctype html>', 'holds HTML or XML'],
  ['{"openapi": "3.1.0",\n "paths": {]}', /spec:2:\d+: This is not valid JSON or YAML/],
  ['openapi: 4.0.0', 'specgate reads 3.0, 3.1, 3.2 and Swagger 2.0'],
  ['openapi: 3.1.0\npaths: [a]', 'spec:2:1: This must be a mapping. (at #/paths)'],
  ['openapi: 3.1.0\npaths: {}', 'has no operation that can be served'],
  [`a0: &a0 [x]\n${laughs}`, 'its aliases expand to more than 8 MiB'],
  [`a: &a ${'x'.repeat(100_000)}\nb: [${Array(500).fill('*a')}]`, 'its aliases expand to more than 8 MiB'],
  [`a: &a { ? ${'x'.repeat(100_000)} : 1 }\nb: [${Array(500).fill('*a')}]`, 'its aliases expand to more than 8 MiB'],
  [`${'['.repeat(5000)}${']'.repeat(5000)}`, 'levels deep'],
])('refuses a bad spec, saying why (%#)', async (text, message) => {
  await expect(compileText(text)).rejects.toThrow(message);
});

it('refuses a spec over the size limit', async () => {
  const file = join(scratchFolder({ spec: '' }), 'spec');
  truncateSync(file, 64 * 2 ** 20 + 1);
  await expect(compileSpec(file)).rejects.toThrow('over the limit of 64 MiB');
});
