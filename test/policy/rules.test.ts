import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decide } from '../../src/policy/rules.js';
import { createSelector, indexRules } from '../../src/policy/selector.js';

const read = { name: 'shop_list', effect: 'read' };
const write = { name: 'shop_edit', effect: 'write' };
const guarded = { name: 'shop_send', effect: 'write', approval: true };
const spend = { name: 'shop_buy', effect: 'spend' };

const byName = (decision, ...patterns) => ({ decision, tools: createSelector(patterns), origin: `${decision} rule` });
const byEffect = (decision, ...effects) => ({ decision, effects, origin: `${decision} rule` });
const unattended = { unattendedBy: '--unattended' };
const readOnly = { readOnlyBy: '--read-only' };

it.each([
  ['a write is allowed', write, [], {}, 'allow', 'default'],
  ['a payment is asked about', spend, [], {}, 'ask', 'built-in approval'],
  ['a declared approval is asked for', guarded, [], {}, 'ask', 'built-in approval'],
  ['an exact allow lifts it', guarded, [byName('allow', 'shop_send')], {}, 'allow', 'allow rule'],
  ['a glob does not', guarded, [byName('allow', 'shop_*')], {}, 'ask', 'built-in approval'],
  ['an effect does not', spend, [byEffect('allow', 'spend')], {}, 'ask', 'built-in approval'],
  [
    'an exact allow of another tool does not',
    spend,
    [byName('allow', 'shop_send', '*')],
    {},
    'ask',
    'built-in approval',
  ],
  ['--unattended does', spend, [], unattended, 'allow', '--unattended'],
  ["--unattended keeps an operator's ask", spend, [byEffect('ask', 'spend')], unattended, 'ask', 'ask rule'],
  ["--unattended keeps an operator's deny", spend, [byName('deny', '*buy')], unattended, 'deny', 'deny rule'],
  ['ask beats an exact allow', write, [byName('allow', 'shop_edit'), byName('ask', '*')], {}, 'ask', 'ask rule'],
  ['deny beats ask, in any order', write, [byName('ask', '*'), byEffect('deny', 'write')], {}, 'deny', 'deny rule'],
  ['--read-only beats an exact allow', write, [byName('allow', 'shop_edit')], readOnly, 'deny', '--read-only'],
  ['--read-only beats --unattended', spend, [], { ...readOnly, ...unattended }, 'deny', '--read-only'],
  ['--read-only keeps reads', read, [], readOnly, 'allow', 'default'],
  ['a read can be denied', read, [byName('deny', 'shop_*')], {}, 'deny', 'deny rule'],
  ['an exception is left out', read, [byName('deny', 'shop_*', '!shop_list')], {}, 'allow', 'default'],
  ['an exception alone picks the rest', write, [byName('deny', '!shop_list')], {}, 'deny', 'deny rule'],
  ['tools and effect must both hold', read, [{ ...byName('deny', '*'), effects: ['write'] }], {}, 'allow', 'default'],
])('%s', (_, tool, rules, flags, decision, reason) => {
  expect(decide(tool, { rules, ...flags })).toEqual({ decision, reason });
});

it('decides the same from the index of rules as from all of them', () => {
  const made = (...parts) =>
    fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 4 }).map((list) => list.join(''));
  const glob = made('a', 'b', '_', '*', '?', '{a,b}', '[ab]', '+(a|b)', '(a|b)', '|', '+');
  const patterns = fc.array(
    fc.oneof(
      glob,
      glob.map((text) => `!${text}`),
    ),
    { minLength: 1, maxLength: 2 },
  );
  const rule = fc
    .tuple(fc.constantFrom('allow', 'ask', 'deny'), patterns)
    .map(([decision, globs]) => byName(decision, ...globs));
  fc.assert(
    fc.property(fc.array(rule, { maxLength: 3 }), made('a', 'b', '_'), (rules, name) => {
      const tool = { ...guarded, name };
      expect(decide(tool, { rules: indexRules(rules)(name) })).toEqual(decide(tool, { rules }));
    }),
    { numRuns: 2000 },
  );
});
