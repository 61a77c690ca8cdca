import { isDeepStrictEqual } from 'node:util';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findViolations } from '../../src/openapi/client-limits.js';
import { validateAndRepair } from '../../src/pipeline/repair.js';
import { compile, compileSchema, json, ref, specOf } from './support.js';

const key = fc.constantFrom('a', 'b', 'c', 'x1', 'constructor');
const text = fc.constantFrom('', 'a', 'ab', 'abc', '😀', '😀😀', 'É', '2026-02-28', '2026-02-30', 'a@b.co', '1.2.3.4');
const number = fc.constantFrom(-1, 0, 0.5, 1, 2, 3, 4.5, 2 ** 31, 2 ** 60);
const count = fc.nat(3);
const scalar = fc.oneof(text, number, fc.boolean(), fc.constant(null));
const plain = { noNullPrototype: true, maxKeys: 3 };
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    scalar,
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value'), plain),
  ),
}));
const some = (shape: Record<string, fc.Arbitrary<unknown>>) =>
  fc.record(shape, { requiredKeys: [], noNullPrototype: true });
const typed = (type: string, shape: Record<string, fc.Arbitrary<unknown>>) =>
  fc
    .tuple(fc.constantFrom({ type }, { type }, { type: [type, 'null'] }, {}), some(shape))
    .map(([a, b]) => ({ ...a, ...b }));
const bounds = { minimum: number, maximum: number, exclusiveMinimum: number, exclusiveMaximum: number };

const { schema } = fc.letrec((tie) => {
  const list = fc.array(tie('schema'), { minLength: 1, maxLength: 3 });
  const leaf = fc.oneof(
    typed('string', {
      minLength: count,
      maxLength: count,
      pattern: fc.constantFrom('^a', '^.$', '^\\p{Lu}', '(?<!a)b'),
    }),
    typed('string', { format: fc.constantFrom('date', 'email', 'ipv4', 'uri'), default: text }),
    typed('number', bounds),
    typed('integer', { minimum: number, multipleOf: fc.constantFrom(1, 2) }),
    fc.uniqueArray(scalar, { minLength: 1, maxLength: 3 }).map((choices) => ({ enum: choices })),
    fc.constantFrom(true, false, { type: 'boolean' }, { const: { a: 1, b: [2] } }, ref('Tree')),
  );
  const object = typed('object', {
    properties: fc.dictionary(key, tie('schema'), plain),
    required: fc.uniqueArray(key, { maxLength: 2 }),
    additionalProperties: tie('schema'),
  });
  const branch = fc.oneof(
    object,
    typed('object', {
      patternProperties: some({ '^x': tie('schema') }),
      additionalProperties: tie('schema'),
      minProperties: count,
    }),
    typed('object', { propertyNames: fc.constant({ maxLength: 1 }), dependentRequired: fc.constant({ a: ['b'] }) }),
    typed('array', { items: tie('schema'), minItems: count, maxItems: count, uniqueItems: fc.boolean() }),
    typed('array', { prefixItems: list, items: tie('schema') }),
    typed('array', { contains: leaf, maxContains: fc.integer({ min: 1, max: 2 }) }),
    some({ anyOf: list, oneOf: list, allOf: list }),
    fc.tuple(object, some({ allOf: list, oneOf: list })).map(([a, b]) => ({ ...a, ...b })),
    fc
      .tuple(fc.constantFrom('not', 'then', 'else'), tie('schema'), leaf)
      .map(([word, one, test]) => ({ if: test, [word]: one })),
  );
  return { schema: fc.oneof({ maxDepth: 3 }, leaf, branch, branch) };
});

it('agrees with Ajv, changes no value and publishes within the client limits', async () => {
  const schemas = fc.sample(schema, 400);
  const values = fc.sample(value, 150);
  const components = { schemas: { Tree: { type: ['object', 'integer'], properties: { a: ref('Tree') } } } };
  // As items, where a schema without a type keeps its standard meaning.
  const lists = schemas.map((items) => ({ type: 'array', items }));
  const paths = lists.map((list, index) => [`/${index}`, { post: { requestBody: json(list) } }]);
  const { api, skipped } = await compile(specOf(Object.fromEntries(paths), { components }));
  expect(skipped).toEqual([]);
  const ajv = addFormats(new Ajv2020({ strict: false, ownProperties: true, validateSchema: false }));
  const bare = (one: unknown) => JSON.parse(JSON.stringify(one));
  const verdicts = { true: 0, false: 0 };
  for (const [index, list] of lists.entries()) {
    const expected = ajv.compile({ ...list, components });
    const { body } = await api.loadValidators(`POST /${index}`);
    // Ajv's equality takes a key named constructor for the object's class.
    const isComparing = /"(uniqueItems|const|enum)"/.test(JSON.stringify(list));
    for (const one of values.filter((other) => !isComparing || !JSON.stringify(other).includes('constructor'))) {
      const result = body.safeParse([bare(one)]);
      verdicts[`${result.success}`]++;
      if (result.success !== expected([one]))
        expect.fail(`${JSON.stringify(one)} against ${JSON.stringify(list.items)}: ours ${result.success}`);
      if (result.success && !isDeepStrictEqual(result.data, [one])) expect(result.data).toEqual([one]);
    }
    const properties = { body: api.operations[`POST /${index}`].arguments.body.schema };
    expect(findViolations([{ name: 'tool', inputSchema: { type: 'object', properties } }])).toEqual([]);
  }
  expect(Math.min(verdicts.true, verdicts.false)).toBeGreaterThan(10_000);
});

describe.each([
  ['a 3.0 nullable choice', { type: 'string', enum: ['a'], nullable: true }, ['a', null], ['b']],
  ['a 3.0 nullable reference', { allOf: [ref('Name')], nullable: true }, ['ab', null], ['a', 1]],
  [
    '3.0 exclusive bounds',
    { type: 'number', minimum: 0, exclusiveMinimum: true, maximum: 1, exclusiveMaximum: false },
    [1],
    [0],
  ],
  ['keywords beside a 3.0 reference', { ...ref('Name'), maxLength: 2 }, ['abc'], ['a']],
  ['unquoted choices of a string', { type: 'string', enum: [1, true] }, ['1', 'true'], [1]],
  ['a loosely formed UUID', { type: 'string', format: 'uuid' }, ['00000000-0000-f000-0000-00000000000a'], ['x']],
  ['an int32', { type: 'integer', format: 'int32' }, [2 ** 31 - 1], [2 ** 31, 1.5]],
  ['a decimal step', { type: 'number', multipleOf: 0.01 }, [0.07, 19.99], [0.075]],
  ['a pattern that is not valid as Unicode', { type: 'string', pattern: '^[\\w-.]\\_$' }, ['._'], ['a']],
  ['properties without a type', { properties: { a: { type: 'string' } } }, [{}], ['{}', { a: 1 }]],
  ['a required read-only field', { allOf: [ref('Thing'), { required: ['id', 'name'] }] }, [{ name: 'ab' }], [{}]],
  ['kinds that name their parent', ref('Pet'), [{ kind: 'cat', lives: 9 }], [{ kind: 'cat' }, { lives: 9 }]],
  ['a kind that its parent lists', ref('Cat'), [{ kind: 'cat', lives: 9 }], [{ lives: 9 }]],
  ['a reference to itself', ref('Loop'), ['a'], [1]],
  ['deep recursion', ref('Node'), [{ next: { next: { next: {} } } }], [{ next: { next: { next: 1 } } }]],
  [
    'a __proto__ key',
    JSON.parse('{"type":"object","properties":{"__proto__":{"type":"string"}}}'),
    [{}, JSON.parse('{"__proto__":"a"}')],
    [JSON.parse('{"__proto__":1}')],
  ],
])('%s', (_, given, good, bad) => {
  const schemas = {
    Name: { type: 'string', minLength: 2 },
    Thing: {
      type: 'object',
      properties: { id: { type: 'string', readOnly: true }, name: ref('Name') },
      required: ['id'],
    },
    Pet: { type: 'object', required: ['kind'], oneOf: [ref('Cat')], discriminator: { propertyName: 'kind' } },
    Cat: { allOf: [ref('Pet'), { required: ['lives'] }] },
    Loop: { type: 'string', anyOf: [ref('Loop')] },
    Node: { type: 'object', properties: { next: ref('Node') } },
  };
  it('is judged as its author meant', async () => {
    const { accepts } = await compileSchema(given, schemas, '3.0.3');
    expect([good.map(accepts), bad.map(accepts)]).toEqual([good.map(() => true), bad.map(() => false)]);
  });
});

it('judges a deep recursive union without trying every path through it', async () => {
  const kind = (op: string) => ({ type: 'object', properties: { op: { const: op }, of: { items: ref('Filter') } } });
  const { accepts } = await compileSchema(ref('Filter'), { Filter: { oneOf: ['and', 'or', 'not'].map(kind) } });
  const nested = (leaf: object) => Array.from({ length: 30 }).reduce((inner) => ({ op: 'not', of: [inner] }), leaf);
  const leaf = { op: 'or' };
  const filter = nested(leaf);
  expect(accepts(filter)).toBe(true);
  leaf.op = 'xor';
  expect(accepts(filter)).toBe(false);
});

it('applies the keywords beside a 3.1 reference', async () => {
  const { accepts } = await compileSchema({ ...ref('Name'), maxLength: 2 }, { Name: { type: 'string' } });
  expect(['ab', 'abc', 1].map(accepts)).toEqual([true, false, false]);
});

it('lets repair mend a value through allOf, a dictionary and a nullable union', async () => {
  const id = { type: 'integer', format: 'int64' };
  const { validator } = await compileSchema({
    allOf: [
      { type: 'object', properties: { id } },
      { properties: { counts: { type: ['object', 'null'], additionalProperties: id } } },
    ],
  });
  const given = '{"id":"9007199254740993","counts":{"a":"5"}}';
  expect(validateAndRepair(given, validator)).toEqual({
    value: { id: 9007199254740993n, counts: { a: 5 } },
    issues: undefined,
  });
});
