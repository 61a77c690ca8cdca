/** Each of these would run for hours, or fill the heap, if the work were not bounded. */
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createMatcher } from '../../src/openapi/safe-pattern.js';
import { acceptArguments } from '../../src/pipeline/arguments.js';
import { compileSchema, ref } from './support.js';

async function judgeOf(schema: object, schemas?: object) {
  const { validator } = await compileSchema(schema, schemas);
  return (v: unknown) =>
    acceptArguments({ v }, new Map([['v', { required: true, schema: {}, validator }]]), new Set()).v;
}

const refusal = (message: RegExp) =>
  expect.objectContaining({ code: 'INVALID_ARGUMENTS', message: expect.stringMatching(message) });
const kinds = Array.from({ length: 50 }, (_, n) => ({
  type: 'object',
  properties: { k: { const: n } },
  required: ['k'],
}));

it.each([
  ['a list', { items: { oneOf: kinds } }, (items) => items],
  ['a list in a union', { anyOf: [{ type: 'array', items: { anyOf: kinds } }, { type: 'null' }] }, (items) => items],
  ['a dictionary', { type: 'object', additionalProperties: { oneOf: kinds } }, (items) => ({ ...items })],
])('refuses %s at its first faults', async (_, schema, wrap) => {
  let looks = 0;
  const item = {
    get k() {
      looks++;
      return 'no';
    },
  };
  const { validator } = await compileSchema(schema);
  expect(validator.safeParse(wrap(Array(100_000).fill(item))).success).toBe(false);
  expect(looks).toBeLessThan(50_000);
  const judge = await judgeOf(schema);
  expect(() => judge(wrap(Array.from({ length: 100_000 }, () => ({}))))).toThrow(refusal(/^"v(\[0\]|\.0)": k: /));
});

it('finds a fault that comes after the last one that it describes', async () => {
  const judge = await judgeOf({ items: ref('Count') }, { Count: { type: 'integer' } });
  const texts = Array(6000).fill('1');
  expect(judge(texts)).toEqual(Array(6000).fill(1));
  expect(() => judge([...texts, 'x'])).toThrow(refusal(/^"v\[6000\]"/));
});

it.each([
  ['^([a-z]+ ?)*$', `${'a'.repeat(60)}!`, 'ab cd'],
  ['^.*.*.*.*.*.*.*.*x$', 'a'.repeat(99), 'ax'],
  [`^${'a?'.repeat(50)}${'a'.repeat(50)}$`, 'a'.repeat(49), 'a'.repeat(50)],
  ['\\s+$', `${' '.repeat(9000)}x`, 'x '],
])('judges %s without backtracking', async (pattern, bad, good) => {
  const judge = await judgeOf({ items: { type: 'string', pattern } });
  expect(() => judge(Array(100).fill(bad))).toThrow(refusal(/expected text that matches/));
  expect(judge([good])).toEqual([good]);
});

it('gives the patterns that must backtrack one allowance for the whole call', async () => {
  const judge = await judgeOf({ items: { type: 'string', pattern: '^(?!x)([a-z]+ ?)*$' } });
  expect(() => judge(Array(20_000).fill(`${'a'.repeat(20)}!`))).toThrow(refusal(/too long to check/));
  expect(judge(['ab cd'])).toEqual(['ab cd']);
  expect(() => judge(['xy'])).toThrow(refusal(/expected text that matches/));
});

it('matches as JavaScript does, whichever engine runs', () => {
  const atom = fc.constantFrom(
    'a',
    '.',
    '\\s',
    '\\w',
    '[^a]',
    '(a|b)',
    '(a.)',
    '\\b',
    '(?!b)',
    '\\A',
    '[[:a:]]',
    '$',
    '^',
  );
  const source = fc.array(fc.tuple(atom, fc.constantFrom('', '', '*', '+', '?', '{1,2}')), { maxLength: 4 });
  const text = fc.string({ unit: fc.constantFrom('a', 'b', 'A', ' ', '\u00a0', '\n', '\r', 'é'), maxLength: 12 });
  const property = fc.property(source, fc.constantFrom('u', ''), text, (parts, flags, one) => {
    let expression: RegExp;
    try {
      expression = new RegExp(parts.flat().join(''), flags);
    } catch {
      return fc.pre(false);
    }
    expect(createMatcher(expression)(one)).toBe(expression.test(one));
  });
  fc.assert(property, { numRuns: 1000 });
});

it.each([
  ['email', `a@${'a'.repeat(1e6)}!`],
  ['email', `a@${'a-a.'.repeat(250_000)}!`],
  ['uri', `a://${'a:'.repeat(500_000)} `],
  ['uri', `a:/${'/a'.repeat(500_000)} `],
  ['date-time', `2026-01-01T00:00:00.${'1'.repeat(1e6)}!`],
  ['ipv6', ':'.repeat(1e6)],
])('refuses a megabyte that is nearly the format %s (%#)', async (format, text) => {
  const judge = await judgeOf({ type: 'string', format });
  expect(() => judge(text)).toThrow(refusal(/expected the format/));
});

it('keeps a refusal short, however many keys are wrong', async () => {
  const judge = await judgeOf({ properties: { a: {} }, additionalProperties: false });
  expect(() => judge({ ...Array(50_000).fill(1) })).toThrow(refusal(/^"v": Unrecognized keys.{1,2100}$/));
});
