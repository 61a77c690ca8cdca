import { expect, it, onTestFinished, vi } from 'vitest';
import { Countdown } from '../../src/scripts/countdown.js';

it('counts only the time in which it runs', () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const end = vi.fn();
  const countdown = new Countdown(100, end);
  for (const [isRunning, ms] of [
    [true, 60],
    [false, 1000],
    [true, 20],
    [true, 19],
  ] as const) {
    countdown.setRunning(isRunning);
    vi.advanceTimersByTime(ms);
  }
  expect(end).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect(end).toHaveBeenCalledOnce();
});
