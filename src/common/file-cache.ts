/** Bytes by key, in the user's cache folder. They hold validators, which are code, so only private, whole ones count. */
import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { splitFirstLine } from './text.js';
import { userFolders } from './user-folders.js';

/** Whatever goes wrong in a store is only a miss. */
interface Cache {
  get(key: string): Buffer | undefined;
  put(key: string, bytes: Buffer): void;
}

const MOST_ENTRIES = 32;
const WRITABLE_BY_OTHERS = 0o022;

export function openCache(name: string): Cache {
  const folder = join(userFolders().cache, name);
  return {
    get: (key) =>
      orNothing(() => {
        const file = join(folder, sha256(key));
        if (!isPrivate(folder) || !isPrivate(file)) return undefined;
        const [seal, bytes] = splitFirstLine(readFileSync(file));
        return seal === sha256(key, bytes) ? bytes : undefined;
      }),
    put: (key, bytes) =>
      orNothing(() => {
        const draft = join(folder, randomUUID());
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        writeFileSync(draft, `${sha256(key, bytes)}\n`, { mode: 0o600 });
        writeFileSync(draft, bytes, { flag: 'a' });
        dropOldest(folder);
        renameSync(draft, join(folder, sha256(key)));
      }),
  };
}

/** Windows has no uids, and its cache folder is the user's own. */
function isPrivate(path: string): boolean {
  const { uid, mode } = statSync(path);
  return !process.getuid || (uid === process.getuid() && (mode & WRITABLE_BY_OTHERS) === 0);
}

function dropOldest(folder: string): void {
  const newestFirst = readdirSync(folder)
    .map((name) => ({ path: join(folder, name), written: statSync(join(folder, name)).mtimeMs }))
    .sort((one, other) => other.written - one.written);
  for (const { path } of newestFirst.slice(MOST_ENTRIES)) rmSync(path);
}

function sha256(...parts: readonly (string | Buffer)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex');
}

export function orNothing<Value>(attempt: () => Value): Value | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}
