import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, it } from 'vitest';
import { policySchema, reference } from './reference.js';

it('keeps the reference current: run `npm run docs` when this fails', async () => {
  await expect(reference()).toMatchFileSnapshot('../../docs/reference.md');
  await expect(`${JSON.stringify(policySchema(), null, 2)}\n`).toMatchFileSnapshot('../../docs/policy.schema.json');
});

it.each([
  [{ rules: [{ decision: 'deny', tools: 'lax_*' }], lax: { allowSubmit: false } }, true],
  [{ rules: { decision: 'ask', effect: ['spend'] }, tools: ['a'] }, true],
  [{ readonly: true }, false],
  [{ rules: [{ decision: 'maybe', tools: 'a' }] }, false],
  [{ lax: { allowSubmit: 'no' } }, false],
])('tells an editor whether %j is valid', (policy, isValid) => {
  expect(new Ajv2020({ strict: false }).validate(policySchema(), policy)).toBe(isValid);
});
