import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createPolicy } from '../../src/policy/policy.js';
import { createSelector, indexSelections, selects } from '../../src/policy/selector.js';
import { Registry } from '../../src/tools/registry.js';

const tools = {
  shop_list: { effect: 'read' },
  shop_edit: { effect: 'write' },
  shop_send: { effect: 'write', approval: true },
  shop_buy: { effect: 'spend' },
  shop_wipe: { effect: 'destructive' },
};
const registry = new Registry([{ definition: { name: 'shop' }, parts: { tools } }]);
const [read, write, guarded, spend, destructive] = registry.tools;

const byName = (decision, ...patterns) => ({ decision, tools: createSelector(patterns), origin: `${decision} rule` });
const byEffect = (decision, ...effects) => ({ decision, effects, origin: `${decision} rule` });
const unattended = { unattendedBy: '--unattended' };
const readOnly = { readOnlyBy: '--read-only' };

it.each([
  ['a write is allowed', write, [], {}, 'allow', 'default'],
  ['a destructive call is asked about', destructive, [], {}, 'ask', 'built-in approval'],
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
  const policy = createPolicy(
    { rules, limits: [], constraints: [], ...flags },
    { registry, listKnownTools: () => registry.tools },
  );
  expect(policy.explain(tool)).toEqual({ decision, reason });
});

it('selects the same from the index of rules as from all of them', () => {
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
      const tool = { ...guarded, prefixedName: name };
      expect(indexSelections(rules)(tool)).toEqual(rules.filter((one) => selects(one, tool)));
    }),
    { numRuns: 2000 },
  );
});
