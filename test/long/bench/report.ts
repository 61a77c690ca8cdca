/** The tables of docs/performance.md. */
import type { Contender } from './contenders.js';
import { figure, median, type Samples } from './sampling.js';
import type { Workshop } from './workshop.js';

export interface Bench {
  readonly workshop: Workshop;
  readonly report: Report;
  readonly rounds: number;
  isChosen(name: string): boolean;
  /** specgate, the peers and the floor, less those that `--only` leaves out. */
  listContenders(): Promise<Contender[]>;
}

export type Measure = (bench: Bench) => Promise<void>;

/** `under` is a figure. The others are ratios to the best peer, or to the best of those in `against`. */
export interface Target {
  readonly under?: number;
  readonly atMost?: number;
  readonly atLeast?: number;
  readonly against?: string[];
}

const PEERS = ['orval', '@ivotoby', 'fastmcp', 'executor', 'openapi-fetch'];
const COLUMNS = ['specgate', ...PEERS, 'floor'];
const OVERLAYS = ['lax', 'taskmarket', 'cerase'];

export const judge = (goal: string, isMet: boolean) => `${goal}: ${isMet ? 'met' : '**missed**'}`;

function weigh(samples: Samples, { under, atMost, atLeast, against = PEERS }: Target) {
  if (!samples.has('specgate')) return { ratio: '–', verdict: '–' };
  const ours = median(samples.get('specgate'));
  const theirs = against.filter((name) => samples.has(name)).map((name) => median(samples.get(name)));
  const times = theirs.length > 0 ? ours / (atLeast ? Math.max(...theirs) : Math.min(...theirs)) : undefined;
  const ratio = times ? `${times.toFixed(times < 0.1 ? 3 : 2)}×` : '–';
  if (under) return { ratio, verdict: judge(`under ${under}`, ours < under) };
  if (times && atLeast) return { ratio, verdict: judge(`≥ ${atLeast}×`, times >= atLeast) };
  return { ratio, verdict: times && atMost ? judge(`≤ ${atMost}×`, times <= atMost) : '–' };
}

const writeRow = (cells: string[]) => `| ${cells.join(' | ')} |\n`;

export class Report {
  /** By the heading of their first column. */
  readonly tables = new Map<string, string>();

  add(head: string[], cells: string[]) {
    const table = this.tables.get(head[0]) ?? writeRow(head) + writeRow(head.map(() => '---'));
    this.tables.set(head[0], table + writeRow(cells));
  }

  compare(title: string, samples: Samples, ...targets: Target[]) {
    const cells = (names: string[]) => [title, ...names.map((name) => figure(samples.get(name)))];
    const weighed = (targets.length > 0 ? targets : [{}]).map((target) => weigh(samples, target));
    const ends = ['ratio', 'verdict'].map((key) => weighed.map((one) => one[key]).join('; '));
    this.add(['Side by side', ...COLUMNS, 'To the best peer', 'Target'], [...cells(COLUMNS), ...ends]);
    if (OVERLAYS.some((name) => samples.has(name))) this.add(['Built-in overlay', ...OVERLAYS], cells(OVERLAYS));
  }

  time(job: string, size: string, milliseconds: number[]) {
    this.add(['Job', 'Size', 'ms'], [job, size, figure(milliseconds)]);
  }

  /** Puts each table in the place of the one that has the same first heading. */
  replaceTables(page: string) {
    return page.replace(/^\| (.+?) \|.*\n(\|.*\n)+/gm, (old, heading) => this.tables.get(heading) ?? old);
  }
}
