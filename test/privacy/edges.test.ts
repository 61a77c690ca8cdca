/** Leaks that a small slip would open, each at the edge of one rule. */
import { expect, test } from 'vitest';
import { MASK } from '../../src/privacy/mask.js';
import { createRedactor } from '../../src/privacy/redactor.js';

test.each([
  ['in hex entities', 'pass<word>', 'pass&#x3C;word&#x3e;', MASK],
  ['in base64, at the shortest length for that', 'hunter22', 'aHVudGVyMjI', MASK],
  ['of four characters', 'x7q9', 'pin x7q9', `pin ${MASK}`],
  ['just after a near miss', '12-12', 'a12-12-12', `a12-${MASK}`],
])('a known secret %s is masked in data', (_, secret, text, shown) => {
  expect(createRedactor({ secrets: [secret] }).data({ text }).value).toEqual({ text: shown });
});

test('the shortest link with a password is masked', () => {
  expect(createRedactor().data('a://b:c1@d').value).toBe(`a://b:${MASK}@d`);
});

test("the operator's path matches a field wherever it stands among its siblings", () => {
  const { value } = createRedactor({ redact: ['owner.email'] }).data({ owner: { name: 'A', email: 'a@example.org' } });
  expect(value).toEqual({ owner: { name: 'A', email: MASK } });
});

test('a password below a token is masked, though a token that looked the same would pass for a currency', () => {
  expect(createRedactor().data({ token: { password: '1234' } }).value).toEqual({ token: { password: MASK } });
});

test("a field with a private argument's name is masked, and stays so as more secrets are added", () => {
  const redactor = createRedactor().with([], ['contact']).with(['another secret']);
  expect(redactor.data({ contact: 'rewritten by the upstream' }).value).toEqual({ contact: MASK });
});
