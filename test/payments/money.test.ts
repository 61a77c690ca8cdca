import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fingerprint } from '../../src/common/fingerprint.js';
import { formatMoney, toBaseUnits, toDecimal } from '../../src/payments/money.js';
import { currency } from '../support/store.js';

test.each([
  [5, 5_000_000n],
  [0.000001, 1n],
  [1.005, 1_005_000n],
  ['2.50000000', 2_500_000n],
  ['9007199254.740993', 9_007_199_254_740_993n],
  [0, 0n],
  [0.1 + 0.2, undefined],
  [1e-7, undefined],
  ['0.0000011', undefined],
  [-1, undefined],
  [1e21, undefined],
  [Number.NaN, undefined],
  ['.5', undefined],
  ['1,5', undefined],
  ['', undefined],
])('%s is %s base units', (amount, baseUnits) => {
  expect(toBaseUnits(amount, currency)).toBe(baseUnits);
});

test('an amount is written as its shortest exact decimal', () => {
  const written = [0n, 1n, 2_500_000n, 10_000_000n].map((amount) => formatMoney(amount, currency));
  expect(written).toEqual(['0 USDC', '0.000001 USDC', '2.5 USDC', '10 USDC']);
});

test('no amount changes on its way through text, or through a JSON number', () => {
  fc.assert(
    fc.property(fc.bigInt(0n, 10n ** 15n), (amount) => {
      const decimal = toDecimal(amount, currency);
      expect([toBaseUnits(decimal, currency), toBaseUnits(Number(decimal), currency)]).toEqual([amount, amount]);
    }),
  );
});

test('a fingerprint ignores the order of keys, and nothing else', () => {
  const print = fingerprint({ a: 1, b: [{ c: 2, d: 3 }, 4] });
  expect(fingerprint({ b: [{ d: 3, c: 2 }, 4], a: 1 })).toBe(print);
  expect(fingerprint({ a: 1, b: [4, { c: 2, d: 3 }] })).not.toBe(print);
  expect(fingerprint({ a: '1', b: [{ c: 2, d: 3 }, 4] })).not.toBe(print);
  expect(fingerprint(2n ** 60n)).not.toBe(fingerprint(2n ** 60n + 1n));
});
