/** Reading what a worker handed in. TaskMarket lists files without their content, and never checks their hashes. */
import { isUtf8 } from 'node:buffer';
import { mkdtemp, readFile, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { api } from '../../../generated/taskmarket/operations.js';
import { CallError } from '../../common/errors.js';
import { hashBytes } from '../../common/fingerprint.js';
import { Media } from '../../results/media.js';
import type { CallContext } from '../../tools/index.js';
import { isSameHex } from './chain.js';
import { type Cli, requirePlainId } from './cli.js';
import { readProofs, readSubmissions, readTask } from './reads.js';
import type { Artifact, Submission } from './types.js';

interface Wanted {
  readonly taskId: string;
  readonly submissionId: string;
  readonly artifactId?: string;
}

interface FileFacts {
  readonly artifactId: string;
  readonly fileName: string;
  readonly mimeType?: string;
  readonly sizeBytes?: number;
}

/** One file's text, or a benchmark's proof, or the files to choose from. */
export interface Deliverable extends Partial<FileFacts> {
  readonly submissionId: string;
  readonly workerAddress: string;
  readonly rejectedAt?: string | null;
  readonly sha256?: string;
  readonly text?: string;
  readonly proof?: { readonly type: string; readonly metric?: string | null };
  readonly files?: FileFacts[];
}

const MOST_MEGABYTES = 16;
/** Work must be seen to be judged, and few images fit in a result of the usual size. Claude Desktop takes 1 MB. */
const IMAGE_ROOM = 1_000_000;
/** What TaskMarket answers when only a party to the task may have a link. */
const NOT_FOR_ANYONE = [401, 403, 404];

export function readHash({ sha256Hash }: Artifact): string | undefined {
  return /^(?:0x)?([\da-f]{64})$/i.exec(sha256Hash ?? '')?.[1]?.toLowerCase();
}

export function isText(bytes: Uint8Array): boolean {
  return getBOMEncoding(bytes) !== null || (isUtf8(bytes) && !bytes.includes(0));
}

export async function readDeliverable(
  wanted: Wanted,
  context: CallContext,
  owner: Cli | undefined,
): Promise<Deliverable | Media> {
  const { taskId, submissionId, artifactId } = wanted;
  const { submissions, hiddenCount, isSigned } = await readSubmissions({ taskId }, context, owner);
  const submission = submissions.find(({ id }) => id === submissionId);
  if (!submission) {
    const hidden = hiddenCount ? ` ${hiddenCount} are hidden from all but their worker and the requester.` : '';
    throw new CallError('NOT_FOUND', `The task shows no submission with this id.${hidden}`);
  }
  const { workerAddress, rejectedAt, artifacts = [] } = submission;
  const about = { submissionId, workerAddress, rejectedAt };
  if (artifacts.length === 0) return { ...about, ...(await readProof(taskId, submission, context, owner)) };
  if (artifactId === undefined && artifacts.length > 1) {
    context.notice('This submission has several files. Call again with the artifactId of each.');
    return { ...about, files: artifacts.map(describeFile) };
  }
  const file = artifacts.find(({ id }) => id === (artifactId ?? id));
  if (!file)
    throw new CallError('NOT_FOUND', 'The submission has no file with this artifactId. Leave it out to list them.');

  const sha256 = requireCheckable(file);
  const bytes = await fetchFile({ ...wanted, artifactId: requirePlainId(file.id) }, isSigned, context, owner);
  if (bytes.length !== file.sizeBytes || hashBytes(bytes) !== sha256) throw notAsDeclared();
  if (isText(bytes) || (file.mimeType?.startsWith('text/') && !bytes.includes(0))) {
    const text = legacyHookDecode(bytes, isUtf8(bytes) ? 'utf-8' : 'windows-1252');
    return { ...about, ...describeFile(file), sha256, text };
  }
  context.notice(
    'A stranger made this file. Its size and SHA-256 are as declared. The user can get it with "taskmarket task download".',
  );
  return new Media(bytes, file.mimeType ?? '', IMAGE_ROOM);
}

function describeFile({ id, fileName, mimeType, sizeBytes }: Artifact): FileFacts {
  return { artifactId: id, fileName, mimeType, sizeBytes };
}

/** A proof's submission has no files. */
async function readProof(
  taskId: string,
  { id, workerAddress }: Submission,
  context: CallContext,
  owner: Cli | undefined,
): Promise<Pick<Deliverable, 'proof' | 'text'>> {
  const proofs = await readProofs(await readTask(taskId, context, owner), context, owner);
  const proof = proofs.find((row) => row.submissionId === id && isSameHex(row.workerAddress, workerAddress));
  if (!proof) throw new CallError('NOT_FOUND', 'This submission has no file, and no proof that this wallet can see.');
  return { proof: { type: proof.proofType, metric: proof.metricValue }, text: proof.proofData };
}

function requireCheckable(file: Artifact): string {
  const sha256 = readHash(file);
  if (!sha256 || !Number.isSafeInteger(file.sizeBytes)) {
    throw new CallError('UPSTREAM_ERROR', 'The file has no valid size or SHA-256, so it was not fetched.');
  }
  if (Number(file.sizeBytes) <= MOST_MEGABYTES * 1e6) return sha256;
  throw new CallError(
    'RESPONSE_TOO_LARGE',
    `The file has ${file.sizeBytes} bytes, which is over ${MOST_MEGABYTES} MB, so it was not fetched. ` +
      'The user can get it with "taskmarket task download".',
  );
}

/** A link needs no wallet, and its download is bounded as it arrives. The CLI's is not, so it comes second. */
async function fetchFile(
  wanted: Required<Wanted>,
  isSigned: boolean,
  context: CallContext,
  owner: Cli | undefined,
): Promise<Buffer> {
  if (owner && isSigned) return downloadAsParty(wanted, context, owner);
  const { taskId, artifactId } = wanted;
  const link = await context
    .request(api, 'GET /tasks/{taskId}/artifacts/{artifactId}/preview', { taskId, artifactId })
    .catch((error) => {
      if (!(error instanceof CallError && NOT_FOR_ANYONE.includes(error.status ?? 0) && owner)) throw error;
    });
  if (!link && owner) return downloadAsParty(wanted, context, owner);
  const { status, bytes } = await context.download(link?.previewUrl ?? '');
  if (status === 200) return bytes;
  throw new CallError(
    'UPSTREAM_ERROR',
    `TaskMarket's storage answered HTTP ${status} for the file. Try later.`,
    status,
  );
}

/** Always into a file of our naming: on stdout, a stranger's file could pass for the CLI's own answer. */
async function downloadAsParty(
  { taskId, submissionId, artifactId }: Required<Wanted>,
  context: CallContext,
  cli: Cli,
): Promise<Buffer> {
  const folder = await mkdtemp(join(tmpdir(), 'specgate-'));
  try {
    const output = join(folder, 'download');
    await cli.read('task download', context, taskId, {
      submission: requirePlainId(submissionId),
      artifact: artifactId,
      output,
    });
    if ((await stat(output)).size > MOST_MEGABYTES * 1e6) throw notAsDeclared();
    return await readFile(output);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function notAsDeclared(): CallError {
  const cause = 'The file does not have the size and SHA-256 that its worker declared, so it is not shown.';
  return new CallError('HASH_MISMATCH', `${cause} Do not award it unread. Tell the user.`);
}
