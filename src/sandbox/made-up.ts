/** Ids that look real and are the same in every process, and times that keep their distance from now. */
import { hashBytes } from '../common/fingerprint.js';

export const HOUR_MS = 3_600_000;

export const makeHash = (name: string): string => `0x${hashBytes(name)}`;

export function makeUuid(name: string): string {
  return hashBytes(name).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

/** In mixed case, as real addresses come. */
export function makeAddress(name: string): string {
  const digits = hashBytes(name).slice(0, 40);
  return `0x${digits.replace(/[ace]/g, (digit) => digit.toUpperCase())}`;
}

export function hoursFromNow(hours: number): string {
  return new Date(Date.now() + hours * HOUR_MS).toISOString();
}

export const isPast = (time: string): boolean => Date.parse(time) <= Date.now();
