/**
 * A program that fences the LMDB file at argv[2], keeps a copy at argv[3], and prints each entry as a line of JSON.
 * It is a process of its own because lmdb maps the file into memory, where a damaged page is fatal.
 */
import { once } from 'node:events';
import { closeSync, copyFileSync, fsyncSync, openSync, renameSync } from 'node:fs';
import { open } from 'lmdb';
import { getMessage } from '../../common/errors.js';

const FORMAT_KEY = ['meta', 'format'];
/** Release 0.1 reads the format in every transaction, and refuses any but 1. */
const FENCED = 2;
const OPTIONS = { noSubdir: true, encoding: 'json', overlappingSync: false, permissionsMode: 0o600 } as const;

async function printEntries(path: string, copyPath: string): Promise<void> {
  const database = open({ path, ...OPTIONS });
  database.transactionSync(() => {
    const format = database.get(FORMAT_KEY) ?? 1;
    if (format === FENCED) return;
    if (format !== 1) throw new Error(`its format is ${format}`);
    // Under the writers' lock, so that the copy is whole and nothing is paid between it and the fence.
    copyDurably(path, copyPath);
    database.putSync(FORMAT_KEY, FENCED);
  });

  let count = 0;
  for (const { key, value } of database.getRange()) {
    count++;
    if (!process.stdout.write(`${JSON.stringify({ key, value })}\n`)) await once(process.stdout, 'drain');
  }
  // A damaged page can end the range early, with no error.
  const stats = database.getStats();
  if (!('entryCount' in stats) || stats.entryCount !== count) throw new Error('some of its entries are missing');
}

function copyDurably(from: string, to: string): void {
  const partial = `${to}.partial`;
  copyFileSync(from, partial);
  const file = openSync(partial, 'r+');
  fsyncSync(file);
  closeSync(file);
  renameSync(partial, to);
}

const [, , path = '', copyPath = ''] = process.argv;
await printEntries(path, copyPath).catch((error) => {
  process.stderr.write(error instanceof SyntaxError ? 'an entry is damaged' : getMessage(error));
  process.exitCode = 1;
});
