/**
 * To SQLite, an emptied file, an old copy and someone else's ledger are all sound, and each would reset the caps.
 * So the file counts its commits, and a mark beside it says how far the count has come.
 */
import { randomInt } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

export interface Revision {
  /** Chosen at random by the first commit. It is 0 in an empty file, and in a mark that cannot be read. */
  readonly ledger: number;
  readonly count: number;
}

const LARGEST = 2 ** 31 - 1;

export function advance({ ledger, count }: Revision): Revision {
  return { ledger: ledger || randomInt(1, LARGEST), count: Math.min(count + 1, LARGEST) };
}

export function refuseOlder(found: Revision, known: Revision | undefined): void {
  if (!known) return;
  if (found.count === 0) throw new Error('state.db was emptied or deleted');
  if (known.ledger !== 0 && found.ledger !== known.ledger) throw new Error('state.db was replaced by another ledger');
  if (found.count < known.count) throw new Error('state.db was replaced by an older copy');
}

/** A mark that a crash left unreadable still proves that there was a first commit. */
export function readMark(path: string): Revision | undefined {
  if (!existsSync(path)) return undefined;
  const [, ledger = 0, count = 0] = /^(\d{10}) (\d{10})\n/.exec(readFileSync(path, 'latin1')) ?? [];
  return { ledger: Number(ledger), count: Number(count) };
}

/** Of fixed length and written in place, so that no other process finds it empty. */
export function writeMark(path: string, { ledger, count }: Revision): void {
  const text = [ledger, count].map((number) => String(number).padStart(10, '0')).join(' ');
  try {
    writeFileSync(path, `${text}\n`, { flag: existsSync(path) ? 'r+' : 'w', mode: 0o600 });
  } catch {
    // The commit stands, and must not be reported as failed. A mark that lags refuses nothing.
  }
}
