/** Compiled specs, kept by the content of all their files. */

import { readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { openCache, orNothing } from '../common/file-cache.js';
import { hashBytes } from '../common/fingerprint.js';
import { splitFirstLine } from '../common/text.js';
import { VERSION } from '../common/version.js';
import { LARGEST_SPEC_BYTES } from './compiled.js';
import { COMPILER, type Compilation, type Job } from './compiler.js';

/** A file that the spec refers to. Its path is relative to the spec's folder. */
interface Stamp {
  readonly path: string;
  /** Absent for a file that was looked for and not found. */
  readonly digest?: string;
}

const MIB = 1024 * 1024;
const COARSEST_FILE_CLOCK_MS = 2000;

/** The archive of a spec: the kept one while every file is as it was, and otherwise a new one. */
export async function cached(job: Job, compile: (job: Job) => Promise<Compilation>): Promise<Buffer> {
  const started = Date.now();
  const store = openCache('specs');
  const folder = dirname(job.file);
  const key = orNothing(() => buildKey(job));
  const entry = key && store.get(key);
  const kept = entry && orNothing(() => archiveIfCurrent(entry, folder));
  if (kept) return kept;

  const compilation = await compile(job);
  // A URL cannot be checked without fetching it, and a file that changed meanwhile may have been read either way.
  const isSettled = (file: string): boolean =>
    isAbsolute(file) && (statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0) <= started;
  orNothing(() => key && compilation.files.every(isSettled) && store.put(key, packEntry(compilation, folder)));
  return compilation.archive;
}

/** The compiler's own bytes count too, since two builds can share a version. */
function buildKey({ file, allowExternalRefs }: Job): string {
  return [VERSION, hashBytes(readFileSync(COMPILER)), allowExternalRefs, hashFile(file)].join();
}

function packEntry({ files: [, ...referenced], archive }: Compilation, folder: string): Buffer {
  const stamps = referenced.map((file): Stamp => ({ path: relative(folder, file), digest: hashFile(file) }));
  return Buffer.concat([Buffer.from(`${JSON.stringify(stamps)}\n`), archive]);
}

function archiveIfCurrent(entry: Buffer, folder: string): Buffer | undefined {
  const [head, archive] = splitFirstLine(entry);
  const stamps: Stamp[] = JSON.parse(head);
  return stamps.every(({ path, digest }) => hashFile(resolve(folder, path)) === digest) ? archive : undefined;
}

/** Hashing a large file would take much of a start-up, so its digest is kept until its inode changes, as Git does. */
function hashFile(file: string): string | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile() || stats.size > LARGEST_SPEC_BYTES) throw new Error(`${file} is no spec.`);
  if (stats.size < MIB || Date.now() - stats.ctimeMs < COARSEST_FILE_CLOCK_MS) return hashBytes(readFileSync(file));

  const store = openCache('digests');
  const key = [file, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join();
  const kept = store.get(key)?.toString();
  if (kept) return kept;
  const digest = hashBytes(readFileSync(file));
  store.put(key, Buffer.from(digest));
  return digest;
}
