import { expect, test } from 'vitest';
import { createSelector } from '../../src/policy/selector.js';

const TOOLS = ['shop_list', 'shop_buy', 'bank_pay'];

test.each([
  [['shop_*'], ['shop_list', 'shop_buy']],
  [['shop_*', '!*_buy'], ['shop_list']],
  [['!shop_*'], ['bank_pay']],
])('%j picks %j and nothing else', (patterns, picked) => {
  expect(TOOLS.filter((name) => createSelector(patterns).matches({ prefixedName: name }))).toEqual(picked);
});
