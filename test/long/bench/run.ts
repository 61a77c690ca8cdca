/** `npm run bench -- [MEASURE...] [--only NAMES] [--rounds N] [--write]` prints the tables of docs/performance.md. */
import assert from 'node:assert';
import { readFileSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { lazy } from '../../../src/common/lazy.js';
import { floor, peers, specgate } from './contenders.js';
import { context } from './context/measure.js';
import { type Bench, type Measure, Report } from './report.js';
import { sideBySide } from './side-by-side.js';
import { wide } from './wide.js';
import { openWorkshop } from './workshop.js';

const GROUPS = { context: { context }, peers: sideBySide, wide };
const MEASURES: Record<string, Measure> = Object.assign({}, ...Object.values(GROUPS));
const PAGE = join(import.meta.dirname, '../../../docs/performance.md');
const LONGEST_MEASURE_MS = 300_000;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '5' }, only: { type: 'string' }, write: { type: 'boolean' } },
});
const named = positionals.length > 0 ? positionals : Object.keys(GROUPS);
const chosen = named.flatMap((name) => (name in GROUPS ? Object.keys(GROUPS[name]) : name));
const rounds = Number(values.rounds);
if (!chosen.every((name) => name in MEASURES) || !(rounds >= 1)) {
  console.error(`Give --rounds a number, and name any of: ${Object.keys({ ...GROUPS, ...MEASURES }).join(', ')}.`);
  process.exit(2);
}
assert.deepEqual(Object.keys(networkInterfaces()), ['lo'], 'The peers may reach only loopback. Run "npm run bench".');

const [load] = loadavg();
const workshop = await openWorkshop();
const isChosen = (name: string) => values.only?.split(',').includes(name) ?? true;
const listContenders = lazy(async () => {
  const others = ['orval', '@ivotoby', 'fastmcp'].some(isChosen) ? await peers(workshop) : [];
  return [specgate('--spec', workshop.spec, '--allow-writes'), ...others, floor(workshop)].filter(({ name }) =>
    isChosen(name),
  );
});
const report = new Report();
const bench: Bench = { workshop, report, rounds, isChosen, listContenders };

// A measure that fails costs its own rows, and not the whole run.
const failed: string[] = [];
for (const name of chosen) {
  console.error(`${Math.round(process.uptime())} s: ${name}`);
  const tooLong = sleep(LONGEST_MEASURE_MS).then(() => assert.fail('Some server does not answer.'));
  await Promise.race([MEASURES[name](bench), tooLong]).catch((error) => {
    console.error(error);
    failed.push(name);
  });
  await workshop.stopServers();
}

const machine = `Node ${process.versions.node} on ${cpus().length} cores of ${cpus()[0]?.model}`;
console.log(
  `${machine}, with a load of ${load.toFixed(1)} beforehand. The run took ${Math.round(process.uptime())} s.\n`,
);
console.log([...report.tables.values()].join('\n'));
if (values.write) writeFileSync(PAGE, report.replaceTables(readFileSync(PAGE, 'utf8')));
if (failed.length > 0) console.error(`These failed, and their rows are missing: ${failed.join(', ')}.`);
process.exit(failed.length > 0 ? 1 : 0);
