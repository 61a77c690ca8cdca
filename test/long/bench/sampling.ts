/** Interleaved rounds, and their medians. */
export type Samples<Reading = number> = Map<string, Reading[]>;
type Trials<Reading> = (readonly [name: string, trial: () => Promise<Reading>])[];

/** Each round tries everyone, in an order that turns, so that a busy moment falls on all alike. */
export async function interleave<Reading>(trials: Trials<Reading>, rounds: number): Promise<Samples<Reading>> {
  const samples: Samples<Reading> = new Map(trials.map(([name]) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    const turn = round % trials.length;
    for (const [name, trial] of [...trials.slice(turn), ...trials.slice(0, turn)])
      samples.get(name)?.push(await trial());
  }
  return samples;
}

export function mapSamples<Reading>(samples: Samples<Reading>, convert: (reading: Reading) => number): Samples {
  return new Map([...samples].map(([name, readings]) => [name, readings.map(convert)]));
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
export function figure(values: number[] | undefined, digits = 3) {
  if (!values) return '–';
  const middle = median(values).toLocaleString('en', { maximumSignificantDigits: digits });
  const spread = (quantile(values, 0.75) - quantile(values, 0.25)) / 2 / median(values);
  return values.length > 1 ? `${middle} ±${Math.round(spread * 100)}%` : middle;
}

export async function repeat(rounds: number, trial: () => Promise<number>) {
  return (await interleave([['', trial]], rounds)).get('') ?? [];
}

export const timed = (rounds: number, work: () => unknown) => repeat(rounds, () => milliseconds(work));
