/** Interleaved rounds, and their medians as Markdown. */
export type Samples = Map<string, number[]>;
type Trials = (readonly [name: string, trial: () => Promise<number>])[];

/** Each round tries everyone, in an order that turns, so that a busy moment falls on all alike. */
export async function interleave(trials: Trials, rounds: number): Promise<Samples> {
  const samples: Samples = new Map(trials.map(([name]) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    const turn = round % trials.length;
    for (const [name, trial] of [...trials.slice(turn), ...trials.slice(0, turn)])
      samples.get(name)?.push(await trial());
  }
  return samples;
}

export async function milliseconds(work: () => unknown) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

function quantile(values: number[], share: number) {
  const sorted = values.toSorted((one, other) => one - other);
  const at = (sorted.length - 1) * share;
  return sorted[Math.floor(at)] + (sorted[Math.ceil(at)] - sorted[Math.floor(at)]) * (at % 1);
}

export const median = (values: number[]) => quantile(values, 0.5);

/** The median, with half the interquartile range beside it. */
export function figure(values: number[] | undefined) {
  if (!values) return '–';
  const middle = median(values).toLocaleString('en', { maximumSignificantDigits: 3 });
  const spread = (quantile(values, 0.75) - quantile(values, 0.25)) / 2 / median(values);
  return values.length > 1 ? `${middle} ±${Math.round(spread * 100)}%` : middle;
}

export function table(head: string[], rows: string[][]) {
  const lines = [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  return `${lines.join('\n')}\n`;
}

export type Row = [job: string, size: string, figure: string];

export const row = (job: string, size: string, samples: number[]): Row => [job, size, figure(samples)];

export async function repeat(rounds: number, trial: () => Promise<number>) {
  return (await interleave([['', trial]], rounds)).get('') ?? [];
}

export const timed = (rounds: number, work: () => unknown) => repeat(rounds, () => milliseconds(work));
