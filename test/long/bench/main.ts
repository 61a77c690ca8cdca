/** `npm run bench -- [MEASURE...] [--only NAMES] [--rounds N] [--dir DIR]` prints the tables of docs/performance.md. */
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import envPaths from 'env-paths';
import { builtIn, floor, peers, specgate } from './contenders.js';
import { figure, median, type Samples, table } from './sampling.js';
import { type Measure, measures } from './side-by-side.js';
import { wideMeasures } from './wide.js';
import { openWorkshop } from './workshop.js';

const PEERS = ['orval', '@ivotoby', 'fastmcp', 'openapi-fetch'];
const COLUMNS = ['specgate', ...PEERS, 'floor'];
const OVERLAYS = ['lax', 'taskmarket', 'cerase'];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    dir: { type: 'string', default: envPaths('specgate-bench', { suffix: '' }).cache },
    rounds: { type: 'string', default: '5' },
    only: { type: 'string' },
  },
});
const groups = { peers: Object.keys(measures), wide: Object.keys(wideMeasures) };
const known = Object.values(groups).flat();
const chosen = positionals.length > 0 ? positionals.flatMap((name) => groups[name] ?? name) : known;
const rounds = Number(values.rounds);
if (!chosen.every((name) => known.includes(name)) || !(rounds >= 1)) {
  console.error(`Give --rounds a number, and name any of: ${[...Object.keys(groups), ...known].join(', ')}.`);
  process.exit(2);
}

function verdict({ target }: Measure, samples: Samples) {
  const ours = median(samples.get('specgate') ?? []);
  const theirs = PEERS.filter((name) => samples.has(name)).map((name) => median(samples.get(name)));
  if (theirs.length === 0 || Number.isNaN(ours)) return ['–', '–'];
  const ratio = ours / (target && 'atLeast' in target ? Math.max(...theirs) : Math.min(...theirs));
  if (!target) return [`${ratio.toFixed(2)}×`, '–'];
  const [goal, isMet] =
    'under' in target
      ? [`under ${target.under}`, ours < target.under]
      : 'atLeast' in target
        ? [`≥ ${target.atLeast}×`, ratio >= target.atLeast]
        : [`≤ ${target.atMost}×`, ratio <= target.atMost];
  return [`${ratio.toFixed(2)}×`, `${goal}: ${isMet ? 'met' : '**missed**'}`];
}

const workshop = await openWorkshop(values.dir);
const ours = specgate('--spec', workshop.spec, '--allow-writes');
const others = chosen.some((name) => name in measures) ? await peers(workshop) : [];
const contenders = [ours, ...others, floor(workshop), ...builtIn(workshop)].filter(
  ({ name }) => values.only?.split(',').includes(name) ?? true,
);

const watchdog = setTimeout(() => {
  throw new Error('A measure has not ended in 5 minutes: some server does not answer.');
}, 300_000);
const rows = { peers: [], overlays: [], wide: [] };
for (const name of chosen) {
  console.error(`${Math.round(process.uptime())} s: ${name}`);
  watchdog.refresh();
  const measure = measures[name];
  if (!measure) {
    rows.wide.push(...(await wideMeasures[name](workshop, rounds)));
    continue;
  }
  const samples = await measure.take(workshop, contenders, rounds);
  const cells = (names: string[]) => [measure.title, ...names.map((one) => figure(samples.get(one)))];
  rows.peers.push([...cells(COLUMNS), ...verdict(measure, samples)]);
  if (OVERLAYS.some((one) => samples.has(one))) rows.overlays.push(cells(OVERLAYS));
}

console.log(`Node ${process.versions.node} on ${cpus().length} cores of ${cpus()[0]?.model}.\n`);
for (const [head, body] of [
  [['Measure', ...COLUMNS, 'To the best peer', 'Target'], rows.peers],
  [['Built-in overlay', ...OVERLAYS], rows.overlays],
  [['Job', 'Size', 'ms'], rows.wide],
]) {
  if (body.length > 0) console.log(table(head, body));
}
process.exit(0);
