import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { runCli } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { MODERN_META, rpc } from './support.js';

/** A word that each heavy part holds, and minifying leaves alone. */
const HEAVY = {
  ajv: 'strictTuples',
  undici: 'llhttp_alloc',
  yaml: 'BAD_INDENT',
  successorSdk: 'subscriptions/listen',
};

/** The text of each of our files that Node compiles for one message. */
async function filesLoadedFor(message: object) {
  const folder = scratchFolder();
  const { code } = await runCli([], { env: { NODE_V8_COVERAGE: folder }, input: JSON.stringify(message) });
  expect(code).toBe(0);
  const { result } = JSON.parse(readFileSync(join(folder, readdirSync(folder)[0]), 'utf8'));
  return result.filter(({ url }) => url.startsWith('file:')).map(({ url }) => readFileSync(fileURLToPath(url), 'utf8'));
}

const heavyPartsIn = (files: string[]) => Object.keys(HEAVY).filter((part) => files.join().includes(HEAVY[part]));

it('lists tools from three files, with nothing heavy in them', async () => {
  const files = await filesLoadedFor(rpc('tools/list'));
  expect(files.length).toBe(3);
  expect(heavyPartsIn(files)).toEqual([]);
});

it('loads the successor SDK for a 2026-07-28 client', async () => {
  expect(heavyPartsIn(await filesLoadedFor(rpc('tools/list', { _meta: MODERN_META })))).toContain('successorSdk');
});
