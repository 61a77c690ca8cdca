import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson } from '../../src/common/exact-json.js';
import { parseLargeJson } from '../../src/common/large-json.js';

const roomy = { values: 1e6, keys: 1e6 };
const sliceBytes = fc.integer({ min: 1, max: 12 });

/** Written out again, so that the order of keys counts. */
async function outcome(parse) {
  try {
    return JSON.stringify(await parse());
  } catch (error) {
    return error instanceof SyntaxError ? 'malformed' : error;
  }
}

async function expectSameAsWhole(text, size) {
  const bytes = Buffer.from(text);
  expect(await outcome(() => parseLargeJson(bytes, roomy, size))).toBe(await outcome(() => parseJson(String(bytes))));
}

test.each([
  '{"a":1,"__proto__":{"b":[1,2]},"a":[3,4],"__proto__":5}',
  ' [ [1,2] , {"é,\\"]":[1e400,12345678901234567890]} ] ',
  `${'[1,'.repeat(50)}2${',3]'.repeat(50)}`,
  '"a,b"',
  '',
  '1,2',
  '[1,2],[3,4]',
  '[[1,2][3,4]]',
  '[[1,2],]',
  '[,[1,2]]',
  '[1 [1,2]]',
  '[[1,2] 3]',
  '[1,2}',
  '{[1,2]}',
  '{"a" [1,2]}',
  '[1,2]]',
  '["a,2]',
])('reads %s as one parse does', (text) => expectSameAsWhole(text, 1));

test('reads any JSON as one parse does, and refuses the same slips', async () => {
  const slip = fc.constantFrom('', '', ...',:[]{}"\\ 1');
  await fc.assert(
    fc.asyncProperty(
      fc.json({ depthSize: 'small' }),
      fc.nat(),
      fc.nat(1),
      slip,
      sliceBytes,
      (json, place, cut, added, size) => {
        const at = place % json.length;
        return expectSameAsWhole(json.slice(0, at) + added + json.slice(at + cut), size);
      },
    ),
    { numRuns: 300 },
  );
});

test('counts values and different keys', async () => {
  const bytes = Buffer.from('[{"a":1,"b":"x,y:z"},{"a":[],"b":{}}]');
  await expect(parseLargeJson(bytes, { values: 7, keys: 2 })).resolves.toHaveLength(2);
  await expect(parseLargeJson(bytes, { values: 6, keys: 2 })).rejects.toThrow('more than 6 values');
  await expect(parseLargeJson(bytes, { values: 7, keys: 1 })).rejects.toThrow('more than 1 different keys');
});

test('counts a key again in each large table, but not in each row', async () => {
  const repeat = (keys, times) =>
    Buffer.from(
      JSON.stringify(Array(times).fill(Object.fromEntries(Array.from({ length: keys }, (_, key) => [key, 0])))),
    );
  const limits = { values: 1e6, keys: 10_000 };
  await expect(parseLargeJson(repeat(100, 200), limits)).resolves.toHaveLength(200);
  await expect(parseLargeJson(repeat(5000, 4), limits)).rejects.toThrow('different keys');
});

test('lets other work run meanwhile', async () => {
  let hasRun = false;
  setImmediate(() => {
    hasRun = true;
  });
  await parseLargeJson(Buffer.from(JSON.stringify(Array(100_000).fill('row'))), roomy);
  expect(hasRun).toBe(true);
});
