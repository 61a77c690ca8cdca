/** What stands in a result where text was taken out. */

export const MASK = '[REDACTED]';
/** Ends a text that was cut to fit. */
export const CUT = '…[CUT]';

const STAND_IN = /\[REDACTED\]|%5[Bb]REDACTED%5[Dd]|…\[CUT\]/;

/** Whether writing `value` would store a mask in place of the text that it stands for. */
export function holdsMask(value: unknown): boolean {
  const pending = [value];
  for (const item of pending) {
    if (typeof item === 'string' && STAND_IN.test(item)) return true;
    if (typeof item !== 'object' || item === null) continue;
    for (const [key, member] of Object.entries(item)) pending.push(key, member);
  }
  return false;
}
