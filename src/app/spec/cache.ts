/** Compiled specs, kept by content in the user's cache folder. Whatever goes wrong here is only a miss. */
import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import envPaths from 'env-paths';
import { VERSION } from '../version.js';
import { splitFirstLine } from './archive.js';
import { COMPILER, type Compilation, type Job } from './compiler.js';

/** A file that the spec refers to. Its path is relative to the spec's folder. */
interface Stamp {
  readonly path: string;
  /** Absent for a file that was looked for and not found. */
  readonly digest?: string;
}

const MOST_ENTRIES = 32;
const LARGEST_SPEC = 64 * 1024 * 1024;
const WRITABLE_BY_OTHERS = 0o022;

/** The archive of a spec: the kept one while every file is as it was, and otherwise a new one. */
export async function cached(job: Job, compile: (job: Job) => Promise<Compilation>): Promise<Buffer> {
  const started = Date.now();
  const entry = orNothing(() => entryOf(job));
  const kept = entry && orNothing(() => read(entry, job));
  if (kept) return kept;
  const compilation = await compile(job);
  // A URL cannot be checked without fetching it, and a file that changed meanwhile may have been read either way.
  const isSettled = (file: string): boolean =>
    isAbsolute(file) && (statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0) <= started;
  if (entry) orNothing(() => compilation.files.every(isSettled) && write(entry, job, compilation));
  return compilation.archive;
}

/** The compiler's own bytes count too, since two builds can share a version. */
function entryOf({ file, allowExternalRefs }: Job): string {
  const key = digestOf(`${VERSION} ${allowExternalRefs} ${digestOfFile(file)}`, readFileSync(COMPILER));
  return join(envPaths('specgate', { suffix: '' }).cache, 'specs', key);
}

function read(entry: string, { file }: Job): Buffer | undefined {
  if (!isPrivate(dirname(entry)) || !isPrivate(entry)) return undefined;
  const [seal, sealed] = splitFirstLine(readFileSync(entry));
  if (seal !== digestOf(sealed)) return undefined;
  const [head, archive] = splitFirstLine(sealed);
  const stamps: Stamp[] = JSON.parse(head);
  return stamps.every(({ path, digest }) => digestOfFile(resolve(dirname(file), path)) === digest)
    ? archive
    : undefined;
}

/** An entry holds validators, which are code, so nobody else may have written it. Windows has no uids. */
function isPrivate(path: string): boolean {
  const { uid, mode } = statSync(path);
  return !process.getuid || (uid === process.getuid() && (mode & WRITABLE_BY_OTHERS) === 0);
}

function digestOfFile(file: string): string | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats && (!stats.isFile() || stats.size > LARGEST_SPEC)) throw new Error(`${file} is no spec.`);
  return stats && digestOf(readFileSync(file));
}

function write(entry: string, { file }: Job, { files, archive }: Compilation): void {
  const stamps = files
    .filter((other) => other !== file)
    .map((other): Stamp => ({ path: relative(dirname(file), other), digest: digestOfFile(other) }));
  const head = `${JSON.stringify(stamps)}\n`;
  const draft = `${entry}.${randomUUID()}`;
  mkdirSync(dirname(entry), { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${digestOf(head, archive)}\n${head}`, { mode: 0o600 });
  writeFileSync(draft, archive, { flag: 'a' });
  renameSync(draft, entry);
  dropOldest(dirname(entry));
}

function dropOldest(folder: string): void {
  const newestFirst = readdirSync(folder)
    .map((name) => ({ path: join(folder, name), written: statSync(join(folder, name)).mtimeMs }))
    .sort((one, other) => other.written - one.written);
  for (const { path } of newestFirst.slice(MOST_ENTRIES)) rmSync(path);
}

function digestOf(...parts: readonly (string | Buffer)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex');
}

function orNothing<Value>(attempt: () => Value): Value | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}
