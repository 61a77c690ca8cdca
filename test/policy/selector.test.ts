import { expect, test } from 'vitest';
import { selectorOf } from '../../src/policy/selector.js';

const TOOLS = ['shop_list', 'shop_buy', 'bank_pay'];

test.each([
  [['shop_*'], ['shop_list', 'shop_buy']],
  [['shop_*', '!*_buy'], ['shop_list']],
  [['!shop_*'], ['bank_pay']],
])('%j picks %j and nothing else', (patterns, picked) => {
  expect(TOOLS.filter((name) => selectorOf(patterns).matches(name))).toEqual(picked);
});
