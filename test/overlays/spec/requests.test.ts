import { expect, it } from 'vitest';
import { call, runCli, toolNames } from '../../support/executable.js';
import { startUpstream } from '../../support/upstream.js';
import { body, document, object, operation, parameter, serveSpec, specFile, text } from './serve-spec.js';

const LIST = { schema: { type: 'array', items: text }, value: ['a', 'b'] };
const MAP = { schema: object({ R: text, G: text }), value: { R: '1', G: '2' } };

/** The table of style examples in the OpenAPI standard. */
const STYLES = [
  ['path', 'simple', false, LIST, '/a,b'],
  ['path', 'simple', false, MAP, '/R,1,G,2'],
  ['path', 'simple', true, MAP, '/R=1,G=2'],
  ['path', 'label', false, LIST, '/.a,b'],
  ['path', 'label', true, LIST, '/.a.b'],
  ['path', 'label', true, MAP, '/.R=1.G=2'],
  ['path', 'matrix', false, LIST, '/;v=a,b'],
  ['path', 'matrix', true, LIST, '/;v=a;v=b'],
  ['path', 'matrix', true, MAP, '/;R=1;G=2'],
  ['query', 'form', true, LIST, '?v=a&v=b'],
  ['query', 'form', false, LIST, '?v=a,b'],
  ['query', 'form', true, MAP, '?R=1&G=2'],
  ['query', 'form', false, MAP, '?v=R,1,G,2'],
  ['query', 'spaceDelimited', false, LIST, '?v=a b'],
  ['query', 'pipeDelimited', false, LIST, '?v=a|b'],
  ['query', 'deepObject', true, MAP, '?v[R]=1&v[G]=2'],
  ['header', 'simple', false, LIST, 'a,b'],
  ['header', 'simple', true, MAP, 'R=1,G=2'],
  ['cookie', 'form', false, LIST, 'v=a,b'],
];

const styled = STYLES.map(([place, style, explode, { schema }], index) => [
  place === 'path' ? `/${index}/{v}` : `/${index}`,
  { get: operation(`style${index}`, { parameters: [parameter(place, 'v', schema, { style, explode })] }) },
]);
const int64 = { type: 'integer', format: 'int64' };

const spec = document({
  ...Object.fromEntries(styled),
  '/items/{id}': {
    parameters: [parameter('path', 'id')],
    patch: operation('update', {
      parameters: [parameter('query', 'page', { type: 'integer', default: 1 })],
      ...body(
        object({
          name: text,
          count: { type: 'integer' },
          open: { type: 'boolean', default: true },
          tags: { type: 'array', items: text },
          owner: object({ name: text, role: { type: 'string', default: 'member' } }),
          note: { type: 'string', nullable: true },
          state: { type: 'string', enum: ['new', 'done'] },
        }),
      ),
    }),
  },
  '/big/{id}': {
    put: operation('big', { parameters: [parameter('path', 'id', int64)], ...body(object({ parent: int64 })) }),
  },
  '/exact': {
    post: operation('exact', {
      parameters: [parameter('query', 'q', { type: 'number' })],
      ...body(object({ n: { type: 'number' }, any: {} })),
    }),
  },
  '/rest?method=search&lat={lat}&page={page}': {
    get: operation('written', {
      parameters: [parameter('path', 'lat'), parameter('query', 'page'), parameter('query', 'method')],
    }),
  },
  '/filter': {
    get: operation('filter', {
      parameters: [{ in: 'query', name: 'where', content: { 'application/json': { schema: { type: 'object' } } } }],
    }),
  },
  '/form': {
    post: operation('form', body(object({ name: text, tags: LIST.schema }), 'application/x-www-form-urlencoded')),
  },
  '/upload': {
    post: operation(
      'upload',
      body(object({ name: text, file: { type: 'string', format: 'binary' } }), 'multipart/form-data'),
    ),
  },
});

it('sends every location, style and explode as the standard shows it', async () => {
  const { client, requests } = await serveSpec(spec);
  for (const [index, [, , , { value }]] of STYLES.entries()) await call(client, `style${index}`, { v: value });
  const seen = requests.map(({ url, headers }) => headers.v ?? headers.cookie ?? url.replace(/^\/\d+/, ''));
  expect(seen.map(decodeURIComponent)).toEqual(STYLES.map((row) => row.at(-1)));
});

it('sends a JSON parameter, a form and a multipart body', async () => {
  const { client, requests } = await serveSpec(spec);
  await call(client, 'filter', { where: { a: { b: 1 } } });
  await call(client, 'form', { name: 'a&b', tags: ['x', 'y'] });
  await call(client, 'upload', { name: 'notes', file: btoa('file text') });
  const [form, upload] = await Promise.all(
    requests.slice(1).map(({ body, headers }) => new Response(body, { headers }).formData()),
  );
  expect(decodeURIComponent(requests[0].url)).toBe('/filter?where={"a":{"b":1}}');
  expect(requests[1].headers['content-type']).toMatch(/^application\/x-www-form-urlencoded/);
  expect([...form]).toEqual([
    ['name', 'a&b'],
    ['tags', 'x'],
    ['tags', 'y'],
  ]);
  expect([upload.get('name'), await upload.get('file').text()]).toEqual(['notes', 'file text']);
});

it('sends a query that is written into the path, and lets no argument change its fixed part', async () => {
  const { client, requests } = await serveSpec(spec);
  expect((await call(client, 'written', { lat: '1', method: 'delete' })).code).toBe('INVALID_ARGUMENTS');
  await call(client, 'written', { lat: '1&method=delete' });
  await call(client, 'written', { lat: '1', page: '2' });
  expect(requests.map(({ url }) => url)).toEqual([
    '/rest?method=search&lat=1%26method%3Ddelete',
    '/rest?method=search&lat=1&page=2',
  ]);
});

it('converts text only where the schema excludes it and nothing is lost', async () => {
  const { client, requests } = await serveSpec(spec);
  expect((await call(client, 'update', { id: '1', count: '1.5' })).code).toBe('INVALID_ARGUMENTS');
  expect(requests).toEqual([]);
  await call(client, 'update', { id: '1', name: '7', count: '7', open: 'false', tags: '["a"]', owner: '{"name":"n"}' });
  expect(JSON.parse(requests[0].body)).toEqual({ name: '7', count: 7, open: false, tags: ['a'], owner: { name: 'n' } });
});

it('drops placeholders, keeps a null that clears a value, and fills in no default', async () => {
  const { client, requests } = await serveSpec(spec);
  expect((await call(client, 'update', { id: '1', name: null })).code).toBe('INVALID_ARGUMENTS');
  expect(requests).toEqual([]);
  await call(client, 'update', { id: '1', page: null, count: '', state: '', note: null, owner: {} });
  expect(requests[0].url).toBe('/items/1');
  expect(JSON.parse(requests[0].body)).toEqual({ note: null, owner: {} });
});

it('refuses an unknown argument, and lists the valid ones', async () => {
  const { client, requests } = await serveSpec(spec);
  const { text } = await call(client, 'update', { id: '1', nmae: 'x' });
  expect(text).toMatch(/^INVALID_ARGUMENTS: "nmae".*The arguments are id, page, name, count/);
  expect(requests).toEqual([]);
});

it('keeps a path value within its segment', async () => {
  const { client, requests } = await serveSpec(spec);
  for (const id of ['', '.', '..']) expect((await call(client, 'update', { id })).code).toBe('INVALID_ARGUMENTS');
  expect(requests).toEqual([]);
  await call(client, 'update', { id: 'a/b?c#d' });
  expect(requests[0].url).toBe('/items/a%2Fb%3Fc%23d');
});

it('carries integers past 2^53 exactly, both ways', async () => {
  const respond = () => new Response('{"id":9007199254740993}', { headers: { 'content-type': 'application/json' } });
  const { client, requests } = await serveSpec(spec, { respond });
  const { data } = await call(client, 'big', { id: '9007199254740993', parent: '9223372036854775807' });
  expect(requests[0]).toMatchObject({ url: '/big/9007199254740993', body: '{"parent":9223372036854775807}' });
  expect(data.id).toBe('9007199254740993');
});

it('lists a long name short enough for Cursor, while rules and calls keep the whole one', async () => {
  const long = (middle: string) => `listAllTheThingsThatBelongTo${middle}OfOneAccountInEveryRegionStatus`;
  const paths = ['Shops', 'Tills', 'Vault'].map((middle) => [`/${middle}`, { get: operation(long(middle)) }]);
  const flags = ['--tools', '!*Vault*'];
  const { client, requests } = await serveSpec(document(Object.fromEntries(paths)), { flags });
  const names = await toolNames(client);
  expect(names).toEqual(Array(2).fill(expect.stringMatching(/^listAllTheThingsThat_[\da-f]{6}_\w{17}Status$/)));
  for (const name of [...names, long('Shops')]) await call(client, name);
  expect(requests.map(({ url }) => url)).toEqual(['/Shops', '/Tills', '/Shops']);
});

it('sends every digit of a number, whether it came as a number or in a string', async () => {
  const { url, requests } = await startUpstream();
  const fields = '"n":1234567890.123456789,"any":[9007199254740993,0.10000000000000000001,"9007199254740993"]';
  const args = `{"q":"0.1234567890123456789",${fields}}`;
  const flags = ['--spec', specFile(spec), '--base-url', url, '--allow-writes'];
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '0' } };
  const lines = [
    JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params }),
    `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"exact","arguments":${args}}}`,
  ];
  await runCli(['serve', ...flags], { input: `${lines.join('\n')}\n` });
  await runCli(['call', 'exact', args, ...flags]);
  expect(requests).toMatchObject(Array(2).fill({ url: '/exact?q=0.1234567890123456789', body: `{${fields}}` }));
});
