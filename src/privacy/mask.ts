/** The stand-ins: what a result holds where something was taken out. */
import { lazy } from '../common/lazy.js';

export const MASK = '[REDACTED]';
/** Stands for characters that could carry hidden instructions. */
export const INVISIBLE = '[INVISIBLE]';
/** Stands for what did not fit: in a text, as an item of an array, or as a key. */
export const CUT = '…[CUT]';
/** Begins a text whose bytes are in another charset, or are not valid. It stands for those bytes. */
export const NOT_UTF8 = '[NOT UTF-8]';
/** What a decoder gives for bytes that are not valid. */
export const REPLACEMENT = '\uFFFD';

const STAND_IN = /\[(?:REDACTED|INVISIBLE|NOT UTF-8)\]|%5[Bb](?:REDACTED|INVISIBLE)%5[Dd]|(?:\u2026|\\u2026)\[CUT\]/g;

/** Each stand-in as base64 spells it at each of the three offsets, in either alphabet and wrapped anywhere. */
const getEncodedStandIn = lazy(() => {
  const spellings = [MASK, INVISIBLE, CUT, NOT_UTF8].flatMap((standIn) =>
    [0, 1, 2].map((offset) => {
      const bytes = Buffer.from(' '.repeat(offset) + standIn);
      // The digits at either end depend on the neighbours too.
      const digits = bytes.toString('base64').slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
      return [...digits].map((digit) => ({ '+': '[+-]', '/': '[/_]' })[digit] ?? digit).join(String.raw`\r?\n?`);
    }),
  );
  return new RegExp(spellings.join('|'), 'g');
});

export function countStandIns(text: string): number {
  return (text.match(STAND_IN)?.length ?? 0) + (text.match(getEncodedStandIn())?.length ?? 0);
}

/** Whether writing `value` would store a stand-in in place of what it stands for. */
export function holdsMask(value: unknown): boolean {
  return holdsText(value, (text) => countStandIns(text) > 0);
}

/** Whether any text or key in `value` passes the test. */
export function holdsText(value: unknown, test: (text: string) => boolean): boolean {
  const pending = [value];
  for (const item of pending) {
    if (typeof item === 'string' && test(item)) return true;
    if (typeof item !== 'object' || item === null) continue;
    for (const [key, member] of Object.entries(item)) pending.push(key, member);
  }
  return false;
}
