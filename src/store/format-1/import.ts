/** Moves a ledger of format 1, an LMDB file, into a new store. It runs inside the transaction that makes the store. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { clip } from '../../common/text.js';
import { insertRows } from '../database.js';
import type { Transaction } from '../store.js';
import { Format1Rows } from './rows.js';

const READER = fileURLToPath(new URL('./read-format-1.js', import.meta.url));
/** Release 0.1 refuses a ledger that is shorter than its recorded size, so it cannot begin a second one here. */
const FENCE_SIZE = Number.MAX_SAFE_INTEGER;
const LONGEST_READ_MS = 10 * 60_000;

export async function importFormat1(folder: string, transaction: Transaction): Promise<void> {
  const path = join(folder, 'state.mdb');
  const sizePath = join(folder, 'state.size');
  const recorded = existsSync(sizePath) ? Number(readFileSync(sizePath, 'utf8')) || 0 : 0;
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size < recorded && recorded !== FENCE_SIZE) throw new Error(`state.mdb has ${size} of its ${recorded} bytes`);
  if (size === 0) return writeFileSync(sizePath, String(FENCE_SIZE), { mode: 0o600 });

  const rows = new Format1Rows(transaction.now);
  await readEntries(path, join(folder, 'state.mdb.backup'), (entry) => rows.add(entry));
  rows.refuseInconsistent();
  await insertRows(transaction, 'payments', rows.payments);
  await insertRows(transaction, 'requests', rows.requests);
  await insertRows(transaction, 'charges', rows.listCharges());
  await insertRows(transaction, 'carried', rows.carried);
  await insertRows(transaction, 'tokens', rows.tokens);
  await insertRows(transaction, 'approvals', rows.approvals);
}

async function readEntries(path: string, copyPath: string, take: (entry: unknown) => void): Promise<void> {
  const child = spawn(process.execPath, [READER, path, copyPath], {
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: LONGEST_READ_MS,
    windowsHide: true,
  });
  async function takeLines(): Promise<void> {
    try {
      for await (const line of createInterface({ input: child.stdout })) take(JSON.parse(line));
    } catch {
      child.kill();
      throw new Error('state.mdb cannot be migrated (an entry is damaged)');
    }
  }
  const [[code, signal], complaint] = await Promise.all([once(child, 'close'), text(child.stderr), takeLines()]);
  if (code === 0) return;
  const cause = signal ? `reading it ended in ${signal}` : clip(complaint.trim(), 200);
  throw new Error(`state.mdb cannot be migrated (${cause})`);
}
