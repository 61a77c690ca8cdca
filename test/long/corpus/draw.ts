import { createHash } from 'node:crypto';

/** The same `count` names for the same seed, on any machine. */
export function draw(names: readonly string[], count: number, seed: string): string[] {
  const lots = names.map((name) => [createHash('sha256').update(`${seed} ${name}`).digest('hex'), name]);
  return lots
    .sort()
    .slice(0, count)
    .map(([, name]) => name);
}
