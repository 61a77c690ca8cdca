/** Lengths of time as an operator writes them: `30s`, `15m`, `1h`, `7d`. */
const UNITS = [
  { word: 'day', ms: 86_400_000 },
  { word: 'hour', ms: 3_600_000 },
  { word: 'minute', ms: 60_000 },
  { word: 'second', ms: 1000 },
];

/** In milliseconds. It also takes `2 hours` and `day`. */
export function parseDuration(text: string): number | undefined {
  const [, count = '1', name = ''] = /^([1-9]\d{0,5})? ?([a-z]+)$/.exec(text.trim().toLowerCase()) ?? [];
  const unit = UNITS.find(({ word }) => [word.slice(0, 1), word.slice(0, 3), word, `${word}s`].includes(name));
  return unit && Number(count) * unit.ms;
}

export function formatDuration(ms: number): string {
  const { word, ms: unitMs } = UNITS.find((unit) => ms % unit.ms === 0) ?? { word: 'second', ms: 1000 };
  return ms === unitMs ? word : `${ms / unitMs} ${word}s`;
}
