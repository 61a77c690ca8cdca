import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CLI } from '../support/executable.js';

// esbuild escapes strings but not patterns, and one such character doubles the memory that the whole source takes.
it("keeps the executable's bundle in ASCII: in a regular expression, write any other character as \\uXXXX", () => {
  const source = readFileSync(join(CLI, '../executable.js'), 'utf8');
  expect([...source.matchAll(/\P{ASCII}/gu)].map(({ index }) => source.slice(index - 30, index + 10))).toEqual([]);
});
