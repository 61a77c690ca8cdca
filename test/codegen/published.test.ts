import { expect, it } from 'vitest';
import { findViolations, isPortablePattern } from '../../src/openapi/client-limits.js';
import { compileSchema, ref } from './support.js';

const string = { type: 'string' };

it.each([
  [
    'a type list',
    { type: ['string', 'null'], maxLength: 3 },
    { anyOf: [{ ...string, maxLength: 3 }, { type: 'null' }] },
  ],
  ['a constant', { const: 'a' }, { ...string, enum: ['a'] }],
  ['a default, as an annotation', { type: 'integer', default: 5 }, { type: 'integer', default: 5 }],
  ['int64 bounds', { type: 'integer', format: 'int64', minimum: 0, maximum: 2 ** 63 }, { type: 'integer', minimum: 0 }],
  ['a lookahead', { ...string, pattern: '^(?!x)' }, string],
  ['hidden characters in prose', { ...string, description: 'a\u202Eb\u{E0041}' }, { ...string, description: 'ab' }],
  ['oneOf', { oneOf: [string, { type: 'integer' }] }, { anyOf: [string, { type: 'integer' }] }],
  [
    'allOf, without read-only fields',
    {
      allOf: [
        { properties: { id: { ...string, readOnly: true }, a: string }, required: ['id'] },
        { properties: { a: { minLength: 1 } }, required: ['a'] },
      ],
    },
    { type: 'object', properties: { a: { ...string, minLength: 1 } }, required: ['a'] },
  ],
  ['recursion', ref('Node'), { type: 'object', properties: { next: { type: 'array', items: { type: 'object' } } } }],
])('publishes %s portably', async (_, schema, expected) => {
  const schemas = { Node: { type: 'object', properties: { next: { type: 'array', items: ref('Node') } } } };
  expect((await compileSchema(schema, schemas)).published).toEqual(expected);
});

it('still enforces what it does not publish', async () => {
  const { accepts } = await compileSchema({ ...string, pattern: '^(?!x)' });
  expect(['a', 'x'].map(accepts)).toEqual([true, false]);
});

it('keeps the schema of a densely recursive model small', async () => {
  const names = Array.from({ length: 60 }, (_, index) => `T${index}`);
  const properties = () => Object.fromEntries(names.map((name) => [name, { anyOf: [ref(name), string] }]));
  const schemas = Object.fromEntries(names.map((name) => [name, { type: 'object', properties: properties() }]));
  const { published, accepts } = await compileSchema(ref('T0'), schemas);
  expect(Object.keys(published.properties)).toEqual(names);
  expect(JSON.stringify(published).length).toBeLessThan(10_000);
  expect([{ T1: { T2: { T3: 'a' } } }, { T1: { T2: { T3: 1 } } }].map(accepts)).toEqual([true, false]);
});

it.each([
  ['^[a-z\\[\\]]+(?:-\\d+)?$', true],
  ['\\\\p', true],
  ['(?<=a)b', false],
  ['\\p{L}', false],
  ['[[:alpha:]', false],
  ['(a)\\1', false],
  ['\\_', false],
])('finds the pattern %s portable: %s', (pattern, expected) => {
  expect(isPortablePattern(pattern)).toBe(expected);
});

const toolWith = (properties: object) => ({ name: 't', inputSchema: { type: 'object', properties } });

it.each([
  [[{ ...toolWith({}), name: '1t' }], '1t: the name is not portable'],
  [[toolWith({}), toolWith({})], 't: the name is repeated'],
  [[{ ...toolWith({}), description: 'é'.repeat(1025) }], 't: the description is too long'],
  [[{ name: 't', inputSchema: { anyOf: [string] } }], 't: the root is not a plain object'],
  [[toolWith({ 'ids[]': string })], 't: an argument name is not portable'],
  [[toolWith({ a: true })], 't.a: the schema is not an object'],
  [[toolWith({ a: { type: ['string', 'null'] } })], 't.a: it needs one type, or anyOf'],
  [[toolWith({ a: { anyOf: [{ type: 'array' }] } })], 't.a: the array has no items'],
  [[toolWith({ a: { type: 'array', items: { ...string, $ref: '#' } } })], 't.a[]: $ref is not portable'],
  [[toolWith({ a: { type: 'integer', maximum: 2 ** 63 } })], 't.a: a bound is not a safe number'],
  [Array.from({ length: 129 }, (_, index) => ({ ...toolWith({}), name: `t${index}` })), 'more than 128 tools'],
])('names the broken client limit %#', (tools, violation) => {
  expect(findViolations(tools)).toEqual([violation]);
});
