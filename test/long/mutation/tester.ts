/** Runs the tests against each mutant that its parent sends. No file is changed: the mutant exists only in memory. */
import { resolve } from 'node:path';
import { createVitest } from 'vitest/node';
import type { Mutant } from './mutants.js';

let current: Mutant | undefined;
const vitest = await createVitest(
  'test',
  {
    config: false,
    watch: false,
    include: process.argv.slice(2),
    setupFiles: ['test/support/setup.ts', 'test/long/mutation/fence.ts'],
    // Threads end with this process, which is killed when a mutant loops.
    pool: 'threads',
    maxWorkers: 1,
    bail: 1,
    reporters: [{}],
    testTimeout: 20_000,
  },
  {
    plugins: [
      {
        name: 'mutant',
        enforce: 'pre',
        transform: (code, id) =>
          current && resolve(id) === resolve(current.file)
            ? code.slice(0, current.start) + current.becomes + code.slice(current.end)
            : undefined,
      },
    ],
  },
);
await vitest.standalone();
const specifications = await vitest.globTestSpecifications();

process.on('message', async ({ mutant }: { mutant?: Mutant }) => {
  for (const changed of [current, mutant]) if (changed) vitest.invalidateFile(resolve(changed.file));
  current = mutant;
  for (const [index, specification] of specifications.entries()) {
    const { testModules, unhandledErrors } = await vitest.runTestSpecifications([specification]);
    const ran = testModules.find(({ moduleId }) => moduleId === specification.moduleId);
    if (ran?.state() === 'passed' && unhandledErrors.length === 0) continue;
    // The file that caught this mutant will probably catch the next.
    specifications.unshift(...specifications.splice(index, 1));
    return process.send?.('killed');
  }
  process.send?.('survived');
});
process.send?.('ready');
