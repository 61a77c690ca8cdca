/**
 * A ledger that the executable of release 0.1.0 wrote, and what that release said of it. The first test in
 * test/real/store/format-1.test.ts is the recipe: `WRITE_FIXTURE=1 npm run test:real -- format-1 -t "all that"`.
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { scratchFolder } from '../../support/scratch.js';

export const FIXTURE = import.meta.dirname;

/** `env` points the executable at a fresh copy, and sets its clock to when the ledger was written. */
export function unpackFixture() {
  const bytes = gunzipSync(readFileSync(join(FIXTURE, 'state.mdb.gz')));
  const facts = JSON.parse(readFileSync(join(FIXTURE, 'facts.json'), 'utf8'));
  const stateDir = scratchFolder({ 'live/state.mdb': bytes, 'live/state.size': String(bytes.length) });
  const NODE_OPTIONS = `--import=data:text/javascript,Date.now=()=>${facts.writtenAt}`;
  return {
    bytes,
    facts,
    stateDir,
    folder: join(stateDir, 'live'),
    env: { SPECGATE_STATE_DIR: stateDir, NODE_OPTIONS },
  };
}
