import { expect, it } from 'vitest';
import { breachesOf } from '../../long/corpus/limits.js';
import { call, toolNames } from '../../support/executable.js';
import { body, document, object, operation, parameter, ref, serveSpec, text } from './serve-spec.js';

const LONG = 'listEveryInvoiceOfEveryCustomerInEveryRegionThatWasEverOverdueForMoreThan';

const spec = document(
  {
    '/merged': { post: operation('merged', body({ allOf: [object({ a: text }), object({ b: text })] })) },
    '/union': { post: operation('union', body({ oneOf: [object({ a: text }, { required: ['a'] }), text] })) },
    '/array': { post: operation('array', body({ type: 'array', items: text })) },
    '/scalar': { post: operation('scalar', body({ type: 'integer' })) },
    '/dialect': {
      post: operation(
        'dialect',
        body(
          object(
            {
              id: { type: 'string', readOnly: true },
              note: { type: 'string', nullable: true },
              price: { type: 'number', minimum: 0, exclusiveMinimum: true },
            },
            { required: ['id'] },
          ),
        ),
      ),
    },
    '/portable': {
      post: operation(
        'portable',
        body(
          object({
            tree: ref('Node'),
            untyped: {},
            list: { type: 'array' },
            count: { type: 'integer', format: 'int64', maximum: 2 ** 63 },
            code: { type: 'string', pattern: '^(?!admin)\\p{L}+$' },
          }),
        ),
      ),
    },
    '/names/1': { get: operation('pets/list all') },
    '/names/2': { get: operation('2fa') },
    '/names/3': { get: operation(`${LONG}30Days`) },
    '/names/4': { get: operation(`${LONG}60Days`) },
    '/names/5': { get: operation('twice'), put: operation('twice'), delete: operation(undefined) },
    '/arguments/{id}': {
      parameters: [parameter('path', 'id')],
      post: operation('awkward', {
        parameters: ['id', 'filter[id]', 'ids[]', '$top'].map((name) => parameter('query', name)),
        ...body(object({ id: text })),
      }),
    },
    '/wordy': { get: operation('wordy', { description: '長い説明。'.repeat(2000) }) },
    '/hidden': { get: operation('hidden', { summary: 'Plain\u{E0041}\u202E\u001B words' }) },
    '/formats': {
      post: operation(
        'formats',
        body(object({ ip: { type: 'string', format: 'ipv4' }, uuid: { type: 'string', format: 'uuid' } })),
      ),
    },
    '/broken': { post: operation('broken', body(ref('Missing'))) },
  },
  {
    components: {
      schemas: { Node: object({ size: { type: 'integer' }, children: { type: 'array', items: ref('Node') } }) },
    },
  },
);

async function served() {
  const { client, requests } = await serveSpec(spec);
  const { tools } = await client.listTools();
  const schemaOf = (name) => tools.find((tool) => tool.name === name).inputSchema;
  return { client, requests, tools, schemaOf };
}

it('keeps every tool within the limits of clients, with no output schema and no hidden text', async () => {
  const { tools } = await served();
  expect(tools).toHaveLength(17);
  expect(breachesOf(tools)).toEqual([]);
  expect(tools.filter((tool) => tool.outputSchema)).toEqual([]);
  expect(tools.find(({ name }) => name === 'hidden').description).toBe('Plain words');
});

it('merges allOf into the arguments, and puts any other body under one', async () => {
  const { client, requests, schemaOf } = await served();
  expect(Object.keys(schemaOf('merged').properties)).toEqual(['a', 'b']);
  for (const [tool, value] of [
    ['union', { a: 'x' }],
    ['array', ['x']],
    ['scalar', 7],
  ]) {
    expect(Object.keys(schemaOf(tool).properties)).toEqual(['body']);
    await call(client, tool, { body: value });
    expect(JSON.parse(requests.at(-1).body)).toEqual(value);
  }
});

it('converts the 3.0 dialect, and leaves out read-only fields', async () => {
  const { client, requests, schemaOf } = await served();
  expect(Object.keys(schemaOf('dialect').properties)).toEqual(['note', 'price']);
  expect(schemaOf('dialect').properties.price).toEqual({ type: 'number', exclusiveMinimum: 0 });
  expect((await call(client, 'dialect', { price: 0 })).code).toBe('INVALID_ARGUMENTS');
  expect(requests).toEqual([]);
});

it('enforces what it cannot publish: a hard pattern, and recursion to any depth', async () => {
  const { client, requests, schemaOf } = await served();
  const nested = (size) => Array.from({ length: 12 }).reduce((child) => ({ children: [child] }), { size });
  expect(schemaOf('portable').properties.code.pattern).toBeUndefined();
  expect((await call(client, 'portable', { code: 'admin' })).code).toBe('INVALID_ARGUMENTS');
  expect((await call(client, 'portable', { tree: nested('big') })).code).toBe('INVALID_ARGUMENTS');
  expect(requests).toEqual([]);
  await call(client, 'portable', { code: 'Zoë', tree: nested(1) });
  expect(JSON.parse(requests[0].body)).toEqual({ code: 'Zoë', tree: nested(1) });
});

it('gives odd, long, repeated and missing ids short names that other operations do not change', async () => {
  const { tools } = await served();
  const names = tools.map(({ name }) => name);
  expect(names.filter((name) => name.length > 40)).toEqual([]);
  const { client } = await serveSpec(
    document({ '/new': { get: operation('added') }, '/names/4': spec.paths['/names/4'] }),
  );
  const [long] = (await toolNames(client)).filter((name) => name !== 'added');
  expect(names).toContain(long);
});

it('renames awkward and shared argument names, and sends each under its own', async () => {
  const { client, requests, schemaOf } = await served();
  const names = Object.keys(schemaOf('awkward').properties);
  expect(names).toHaveLength(6);
  await call(client, 'awkward', Object.fromEntries(names.map((name, index) => [name, `v${index}`])));
  expect(decodeURIComponent(requests[0].url)).toBe('/arguments/v0?id=v1&filter[id]=v2&ids[]=v3&$top=v4');
  expect(requests[0].body).toBe('{"id":"v5"}');
});

it('checks formats without refusing a loosely formed id', async () => {
  const { client, requests } = await served();
  expect((await call(client, 'formats', { ip: '300.1.1.1' })).code).toBe('INVALID_ARGUMENTS');
  expect(requests).toEqual([]);
  const args = { ip: '192.0.2.1', uuid: '11111111-1111-1111-1111-111111111111' };
  await call(client, 'formats', args);
  expect(JSON.parse(requests[0].body)).toEqual(args);
});

it('skips an operation that cannot work, and says why at every start', async () => {
  for (const { client, tools } of [await served(), await served()]) {
    expect(tools.map(({ name }) => name)).not.toContain('broken');
    expect(client.stderr()).toMatch(/POST \/broken.*Missing/);
  }
});
