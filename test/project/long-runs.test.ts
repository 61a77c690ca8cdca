import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, it } from 'vitest';

const LONG = join(import.meta.dirname, '../long');

// CI does not start the long runs, so nothing else would notice a file or a name that has moved.
it('has every file and name that the long runs import', async () => {
  const entryPoints = readdirSync(LONG, { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => join(LONG, name));
  const options = { bundle: true, splitting: true, format: 'esm', platform: 'node', packages: 'external' } as const;
  const { errors } = await build({ ...options, entryPoints, outdir: LONG, write: false, logLevel: 'silent' }).catch(
    (failure) => failure,
  );
  expect(errors.map(({ location, text }) => `${location?.file}: ${text}`)).toEqual([]);
});
