import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRedactor } from '../../src/privacy/redactor.js';

const key = fc.constantFrom('rows', 'password', 'owner', 'email', 'note', 'token');
const leaf = fc.constantFrom(
  'plain',
  '--password',
  'hunter2-Xk93-secret',
  'see hunter2-Xk93-secret',
  'known-credential',
  7,
  null,
);
const { data } = fc.letrec((tie) => ({
  data: fc.oneof({ maxDepth: 6 }, leaf, fc.array(tie('data'), { maxLength: 3 }), fc.dictionary(key, tie('data'))),
}));

test('masking in slices gives what masking at once gives, and leaves the data as it was', async () => {
  const redactor = createRedactor({ secrets: ['known-credential'], redact: ['owner.email'], reveal: ['rows.token'] });
  const marks = { private: ['rows[].note'], untrusted: ['rows[].owner'] };
  await fc.assert(
    fc.asyncProperty(data, async (value) => {
      const before = JSON.stringify(value);
      expect(await redactor.dataInSlices(value, marks)).toEqual(redactor.data(value, marks));
      expect(JSON.stringify(value)).toBe(before);
    }),
    { numRuns: 300 },
  );
});

test("masking in slices hides the item after a secret's flag", async () => {
  const { value } = await createRedactor({}).dataInSlices({ args: ['--password', 'hunter2', '--verbose'] });
  expect(value).toEqual({ args: ['--password', '[REDACTED]', '--verbose'] });
});
