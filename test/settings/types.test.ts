import { expect, it, onTestFinished, vi } from 'vitest';
import { pastTime } from '../../src/settings/types.js';

it.each([
  ['2027-01-31', '2027-01-31T00:00:00Z'],
  ['2027-01-31 10:00', '2027-01-31T10:00:00Z'],
  ['2027-01-31T10:00:00+02:00', '2027-01-31T08:00:00Z'],
])('reads %s as %s, whatever the local zone', (text, time) => {
  vi.stubEnv('TZ', 'Asia/Tokyo');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(pastTime().parse(text)).toBe(Date.parse(time));
});
