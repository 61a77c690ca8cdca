import { expect, it, onTestFinished, vi } from 'vitest';
import { Snapshots } from '../../src/results/snapshots.js';

const MB = 1024 * 1024;

it('forgets a result after five minutes', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const snapshots = new Snapshots<number>();
  snapshots.keep('ann', 'a', 1, 10);
  vi.advanceTimersByTime(4 * 60_000);
  snapshots.keep('ann', 'a', 2, 10);
  vi.advanceTimersByTime(5 * 60_000 - 1);
  expect(snapshots.find('a')).toBe(2);
  vi.advanceTimersByTime(1);
  expect(snapshots.isEmpty).toBe(true);
});

it('stays within its bound, at the cost of whoever holds most', () => {
  const snapshots = new Snapshots<string>(4 * MB);
  snapshots.keep('ann', 'a', 'a', MB);
  for (const key of 'bcdef') snapshots.keep('bob', key, key, MB);
  snapshots.keep('bob', 'g', 'g', 5 * MB);
  expect([...'abcdefg'].flatMap((key) => snapshots.find(key) ?? [])).toEqual([...'adef']);
});
