import type { Trial } from './trial.js';

type Outcome = { name: string } & (Trial | { failure: string });

const LEAST_LOADED = 0.99;
const MOST_MB = 2048;

/** Prints the figures and every failure, and says whether the bar was met. */
export function report(outcomes: readonly Outcome[]): boolean {
  const loaded = outcomes.filter((outcome) => 'tools' in outcome);
  const calls = loaded.flatMap((trial) => trial.calls);
  const sum = (of: (trial: Trial) => number) => loaded.reduce((total, trial) => total + of(trial), 0);
  const spread = (field: string) => {
    const sorted = loaded.toSorted((one, other) => one[field] - other[field]);
    return `median ${sorted[sorted.length >> 1]?.[field]}, most ${sorted.at(-1)?.[field]} (${sorted.at(-1)?.name})`;
  };
  const faults = sum((trial) => trial.faults.length);

  for (const outcome of outcomes) {
    for (const line of 'failure' in outcome ? [outcome.failure] : outcome.faults.slice(0, 3)) {
      console.log(`${outcome.name}: ${JSON.stringify(line.slice(0, 300))}`);
    }
  }
  console.log(`Loaded: ${loaded.length} of ${outcomes.length}
Tools: ${sum((trial) => trial.tools)}; operations skipped: ${sum((trial) => trial.skipped.length)}
Schemas past 5,000 bytes: ${sum((trial) => trial.largeSchemas)}
Faults in limits, validators or requests: ${faults}
Sampled calls: ${calls.length}; in the declared form: ${calls.filter((call) => call.faults?.length === 0).length}; made-up arguments refused: ${calls.filter((call) => call.refused).length}
First start, ms: ${spread('startMs')}
Server on a first start, MB: ${spread('serverMb')}
Any process, MB: ${spread('peakMb')}`);
  return (
    loaded.length >= outcomes.length * LEAST_LOADED && faults === 0 && loaded.every(({ peakMb }) => peakMb < MOST_MB)
  );
}
