/** Release 0.1.0, which wrote ledgers of format 1. */
import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { lazy } from '../../../src/common/lazy.js';
import { scratchFolder } from '../../support/scratch.js';

const ROOT = join(import.meta.dirname, '../../..');
const COMMIT = 'dccddfc';

/**
 * Its executable: the one that `RELEASED_CLI` names, or one built from this repository's history with today's packages.
 * `minisearch` is a development dependency for that build alone.
 */
export const findReleasedCli = lazy(() => {
  if (process.env.RELEASED_CLI) return process.env.RELEASED_CLI;
  const cwd = scratchFolder();
  execFileSync('git', ['archive', '--output', join(cwd, 'source.tar'), COMMIT], { cwd: ROOT });
  execFileSync('tar', ['-xf', 'source.tar'], { cwd });
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  execFileSync(process.execPath, ['--import', 'tsx', 'esbuild.config.ts'], { cwd });
  return join(cwd, 'dist/cli.js');
});
