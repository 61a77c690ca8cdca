/** The files of a submission. A preview reads, judges and copies them once, and that copy is what is sent. */
import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { mkdir, open, readdir, readFile, realpath, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { CallError } from '../../common/errors.js';
import { fingerprint, hashBytes } from '../../common/fingerprint.js';
import { decodeText } from '../../common/read-text.js';
import { invalid } from '../../http/failures.js';
import { quoted } from '../../policy/question.js';
import { holdsMask } from '../../privacy/redactor.js';
import type { CallContext } from '../../tools/index.js';
import { isText } from './deliverables.js';
import { refuse, refuseSecret } from './task-rules.js';

export interface GivenFile {
  readonly name: string;
  readonly text?: string;
  readonly path?: string;
}

export interface FrozenFile {
  readonly name: string;
  readonly sizeBytes: number;
  readonly sha256: string;
  /** Otherwise it may be packed in a way that hides a secret from our search. */
  readonly isText: boolean;
  readonly copy: string;
}

export interface Folders {
  /** The one folder from which a file may be taken. */
  readonly workDir?: string;
  readonly copiesDir: string;
}

const MOST_MEGABYTES = 25;
/** Previews cost nothing, so their copies must not fill the disk. */
const MOST_COPIES = 20;
/** As long as a token can live. */
const COPY_LIFE_MS = 24 * 60 * 60_000;
/** One name that every file system keeps as it is. */
const PORTABLE_NAME =
  /^(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))[\p{L}\p{M}\p{N}_.][\p{L}\p{M}\p{N}_.,+@() -]*(?<![. ])$/iu;
const LONGEST_NAME_BYTES = 200;
/** What can be read of a file that is not text. */
const PRINTABLE_RUN = /[\t\n\r -~]{8,}/g;

export async function freezeFiles(
  given: readonly GivenFile[],
  { workDir, copiesDir: root }: Folders,
  context: CallContext,
): Promise<FrozenFile[]> {
  refuseBadNames(given.map(({ name }) => name));
  const files = [];
  let room = MOST_MEGABYTES * 1e6;
  for (const file of given) {
    const bytes = await readContent(file, workDir, room);
    room -= bytes.length;
    if (room < 0) throw tooLarge();
    refuseUnfit(file.name, bytes, context);
    files.push({ name: file.name, bytes, sha256: hashBytes(bytes) });
  }

  // The same files always get the same folder, so that a repeat is the same command.
  const folder = join(root, fingerprint(files.map(({ name, sha256 }) => [name, sha256])).slice(0, 32));
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const { name, bytes } of files) {
    // Renamed into place, since a CLI may be reading the last copy.
    const draft = join(folder, randomUUID());
    await writeFile(draft, bytes, { mode: 0o600 });
    await rename(draft, join(folder, name));
  }
  await utimes(folder, new Date(), new Date());
  await sweep(root);
  return files.map(({ name, bytes, sha256 }) => ({
    name,
    sizeBytes: bytes.length,
    sha256,
    isText: isText(bytes),
    copy: join(folder, name),
  }));
}

export async function requireIntact(files: readonly FrozenFile[]): Promise<void> {
  for (const { name, copy, sha256 } of files) {
    const bytes = await readFile(copy).catch(() => undefined);
    if (!bytes || hashBytes(bytes) !== sha256)
      refuse(`The previewed copy of ${quoted(name)} is gone or changed. Preview again.`);
  }
}

export async function discardCopies([file]: readonly FrozenFile[]): Promise<void> {
  if (file) await rm(dirname(file.copy), { recursive: true, force: true });
}

function refuseBadNames(names: readonly string[]): void {
  const bad = names.find((name) => !PORTABLE_NAME.test(name) || Buffer.byteLength(name) > LONGEST_NAME_BYTES);
  if (bad !== undefined)
    throw invalid(`${quoted(bad)} is not a plain file name. Give one such as "report.md", with no folder.`);
  if (new Set(names.map((name) => name.normalize().toLowerCase())).size < names.length) {
    throw invalid('Two files have the same name.');
  }
}

async function readContent(
  { name, text, path }: GivenFile,
  workDir: string | undefined,
  room: number,
): Promise<Buffer> {
  if (text !== undefined && path === undefined) return Buffer.from(text);
  if (text !== undefined || path === undefined) throw invalid(`Give ${quoted(name)} either "text" or "path".`);
  // It does not wait for a writer, should the path be a pipe.
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const handle = await open(await locateInside(workDir, path), flags).catch(() => Promise.reject(notInside(path)));
  try {
    const stats = await handle.stat();
    if (!stats.isFile()) throw notInside(path);
    if (stats.size > room) throw tooLarge();
    return await handle.readFile();
  } finally {
    await handle.close();
  }
}

async function locateInside(workDir: string | undefined, path: string): Promise<string> {
  if (!workDir)
    throw invalid('"path" needs a folder that the operator names as taskmarket.workDir. Give the file as "text".');
  const root = await realpath(workDir).catch(() => {
    throw new CallError(
      'BAD_CONFIG',
      'The folder in taskmarket.workDir does not exist. The operator should create it.',
    );
  });
  const file = await realpath(resolve(root, path)).catch(() => undefined);
  const way = file && relative(root, file);
  if (!file || !way || way.split(sep)[0] === '..' || isAbsolute(way)) throw notInside(path);
  return file;
}

/** One answer for a missing file and a forbidden one, so that nothing is learnt of what lies outside. */
const notInside = (path: string): CallError =>
  invalid(`${quoted(path)} is not a readable file inside taskmarket.workDir, once links are resolved.`);

const tooLarge = (): CallError => invalid(`The files of one submission can total ${MOST_MEGABYTES} MB at most.`);

function refuseUnfit(name: string, bytes: Buffer, context: CallContext): void {
  if (bytes.length === 0) throw invalid(`${quoted(name)} is empty, which TaskMarket refuses.`);
  const text = isText(bytes) ? decodeText(bytes) : (bytes.toString('latin1').match(PRINTABLE_RUN)?.join('\n') ?? '');
  if (holdsMask(text)) {
    const cause = `${quoted(name)} holds a mask from an earlier result, so it is not the real content.`;
    throw new CallError('MASKED_VALUE', `${cause} Take that out. Nothing was sent.`);
  }
  refuseSecret('A file name', name, context);
  refuseSecret(quoted(name), text, context);
}

async function sweep(root: string): Promise<void> {
  const folders = await Promise.all(
    (await readdir(root)).map(async (name) => {
      const folder = join(root, name);
      return { folder, madeAt: (await stat(folder).catch(() => undefined))?.mtimeMs ?? 0 };
    }),
  );
  const stale = folders
    .sort((one, other) => other.madeAt - one.madeAt)
    .filter(({ madeAt }, place) => place >= MOST_COPIES || Date.now() - madeAt > COPY_LIFE_MS);
  await Promise.all(stale.map(({ folder }) => rm(folder, { recursive: true, force: true })));
}
