import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson, stringifyJson } from '../../src/common/exact-json.js';

test.each([
  ['9007199254740991', 9007199254740991],
  ['9007199254740992', '9007199254740992'],
  ['{"a": -9007199254740993 }', { a: '-9007199254740993' }],
  ['[1234567890.123456789, 12345678901234567890.5]', ['1234567890.123456789', '12345678901234567890.5']],
  ['[1e400, -1.5E-400, 4e-324, 1.2345678901234567891e5]', ['1e400', '-1.5E-400', '4e-324', '1.2345678901234567891e5']],
  ['[1e21, 6.02e23, 1E+300, 0e999, 0.30000000000000004]', [1e21, 6.02e23, 1e300, 0, 0.30000000000000004]],
  ['[12.500000000000000000, 0.000000000000000000125, 0.0000000000000000]', [12.5, 1.25e-19, 0]],
  ['["a, 12345678901234567890, b"]', ['a, 12345678901234567890, b']],
  ['["\\", 12345678901234567890]"]', ['", 12345678901234567890]']],
  ['["\\\\", 12345678901234567890]', ['\\', '12345678901234567890']],
])('parses %s', (text, expected) => {
  expect(parseJson(text)).toEqual(expected);
});

test.each(['{12345678901234567890:1}', '[012345678901234567890]', '[12345678901234567890'])('refuses %s', (text) => {
  expect(() => parseJson(text)).toThrow(SyntaxError);
});

test('writes a bigint bare, and still refuses a cycle', () => {
  expect(stringifyJson({ a: [-(2n ** 64n)], b: '1' })).toBe('{"a":[-18446744073709551616],"b":"1"}');
  const cycle: unknown[] = [];
  cycle.push(cycle);
  expect(() => stringifyJson(cycle)).toThrow(TypeError);
});

test('no integer is rounded and no string is touched', () => {
  const text = fc.string({ unit: fc.constantFrom('"', '\\', ',', ':', ']', ' ', '12345678901234567890') });
  const item = fc.oneof(text, fc.bigInt({ min: -(2n ** 70n), max: 2n ** 70n }), fc.dictionary(text, text));
  const asParsed = (value: unknown) =>
    typeof value !== 'bigint' ? value : Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  fc.assert(
    fc.property(fc.array(item), (items) => {
      expect(parseJson(stringifyJson(items))).toEqual(items.map(asParsed));
    }),
    { numRuns: 500 },
  );
});

test('every double comes back as itself', () => {
  const double = fc.double({ noNaN: true, noDefaultInfinity: true }).filter((value) => value !== 0);
  fc.assert(fc.property(double, (value) => parseJson(value.toExponential()) === value));
});

test('takes megabytes of escapes and of digits', () => {
  const [quotes, digits] = ['"'.repeat(4_000_000), '9'.repeat(4_000_000)];
  expect(parseJson(`[${JSON.stringify(quotes)},${digits}]`)).toEqual([quotes, digits]);
  const zeros = `1.${'0'.repeat(4_000_000)}`;
  expect(parseJson(`[${zeros},${zeros}1]`)).toEqual([1, `${zeros}1`]);
});
