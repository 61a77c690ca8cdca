/** Handing files in, and fetching them. A submission names its files, and never holds their content. */

import { extname } from 'node:path';
import type { Signatures } from '../../../generated/taskmarket/operations.js';
import { hashBytes } from '../../common/fingerprint.js';
import { hoursFromNow, makeHash, makeUuid } from '../made-up.js';
import type { Handlers } from '../stand-in.js';
import { isSame, type Listing, type Market, refusal, type Schemas, takesManyWorkers } from './market.js';
import { chargeForAction } from './payment.js';
import { requireAllowed } from './rules.js';

type Upload = Schemas['Upload'];

const FREE_SUBMISSIONS = { perWorker: 5, perTask: 50 };
const STORAGE_SCHEME = 's3://';
/** As with the real CLI, any other extension gives a plain stream of bytes. */
const MEDIA_TYPES = new Map([
  ['.png', 'image/png'],
  ['.jpg', 'image/jpeg'],
  ['.svg', 'image/svg+xml'],
  ['.pdf', 'application/pdf'],
  ['.md', 'text/markdown'],
  ['.txt', 'text/plain'],
  ['.json', 'application/json'],
  ['.zip', 'application/zip'],
]);

export function deliveries(market: Market): Handlers<Signatures> {
  const { storage } = market;
  const keyOwners = new Map<string, string>();
  return {
    // This judges the task and not the worker, so bytes can leave before a refusal.
    'POST /tasks/{taskId}/submissions/request-upload-url': async (call) => {
      const { taskId, workerAddress } = await call.checked();
      requireAllowed(market, 'submit', taskId);
      const artifactKey = `submissions/${makeUuid(`upload ${keyOwners.size}`)}`;
      keyOwners.set(artifactKey, workerAddress);
      return { uploadUrl: storage.linkTo(artifactKey), artifactKey };
    },
    'POST /tasks/{taskId}/submissions/from-keys': async (call) => {
      const { taskId, workerAddress, artifacts } = await call.checked();
      const listing = requireAllowed(market, 'submit', taskId, workerAddress);
      for (const { artifactKey, sizeBytes } of artifacts) {
        if (!isSame(keyOwners.get(artifactKey), workerAddress)) throw refusal(403, 'unclassified', "Another's key");
        if (storage.objects.get(artifactKey)?.length !== sizeBytes) throw refusal(400, 'unclassified', 'Wrong size');
      }
      const { submissions } = listing;
      const own = submissions.filter((earlier) => isSame(earlier.workerAddress, workerAddress));
      const record = (): unknown => recordSubmission(listing, workerAddress, artifacts);
      if (own.length < FREE_SUBMISSIONS.perWorker && submissions.length < FREE_SUBMISSIONS.perTask) record();
      else chargeForAction(market, 'submit', call, () => record);
      return { success: true, submissionId: submissions.at(-1)?.id };
    },
    // A device's id is here the address of its wallet.
    'POST /tasks/{taskId}/submissions/{submissionId}/preview': async (call) => {
      const { taskId, submissionId, artifactId, deviceId: wallet } = await call.checked();
      const listing = market.find(taskId);
      const { workerAddress, artifacts = [] } = listing?.submissions.find(({ id }) => id === submissionId) ?? {};
      if (!listing || !workerAddress) throw refusal(404, 'not_found', 'Submission not found');
      if (![listing.task.requester, workerAddress].some((party) => isSame(party, wallet))) {
        throw refusal(403, 'unclassified', 'Only the requester or the worker may download');
      }
      if (!artifactId && artifacts.length > 1) throw refusal(400, 'invalid_input', 'artifactId is required');
      const file = artifacts.find(({ id }) => id === (artifactId ?? id));
      if (!file) throw refusal(404, 'not_found', 'Artifact not found');
      return { presignedUrl: storage.linkTo(getKey(file)) };
    },
  };
}

export const getKey = ({ storageUri = '' }: Schemas['Artifact']): string => storageUri.slice(STORAGE_SCHEME.length);

/** What a worker declares of a file. The second hash is made up. */
export function describeFile(fileName: string, bytes: Uint8Array): Omit<Upload, 'artifactKey' | 'role'> {
  const mimeType = MEDIA_TYPES.get(extname(fileName).toLowerCase()) ?? 'application/octet-stream';
  const sha256Hash = hashBytes(bytes);
  return { fileName, mimeType, sizeBytes: bytes.length, sha256Hash, keccak256Hash: makeHash(sha256Hash) };
}

/** Where a task has a single worker, it then waits for approval. */
export function recordSubmission(
  listing: Listing,
  workerAddress: string,
  uploads: readonly Upload[],
): Schemas['Submission'] {
  const { task, submissions } = listing;
  const name = `${task.id} ${submissions.length}`;
  const id = makeUuid(`submission ${name}`);
  const ids = { taskId: task.id, workerAddress };
  const artifacts = uploads.map(({ artifactKey, ...file }, displayOrder) => ({
    id: makeUuid(`artifact ${name} ${displayOrder}`),
    ...ids,
    submissionId: id,
    ...file,
    mediaKind: /^(image|text)\//.exec(file.mimeType)?.[1] ?? 'unknown',
    storageUri: STORAGE_SCHEME + artifactKey,
    displayOrder,
  }));
  const hashes = { deliverableHash: makeHash(JSON.stringify(uploads)), submitTxHash: makeHash(name) };
  const submission = { id, ...ids, submittedAt: hoursFromNow(0), rejectedAt: null, ...hashes, artifacts };
  submissions.push(submission);
  if (!takesManyWorkers(listing)) Object.assign(task, { status: 'pending_approval', claimedBy: workerAddress });
  return submission;
}

/** A made-up worker hands in files by their names, or one text as a Markdown file. */
export function handIn(
  { storage }: Market,
  listing: Listing,
  worker: string,
  work: string | Readonly<Record<string, string | Uint8Array>>,
): Schemas['Submission'] {
  const uploads = Object.entries(typeof work === 'string' ? { 'work.md': work } : work).map(([name, content]) => {
    const bytes = Buffer.from(content);
    const artifactKey = `submissions/${makeUuid(`object ${storage.objects.size}`)}`;
    storage.objects.set(artifactKey, bytes);
    return { artifactKey, role: 'final' as const, ...describeFile(name, bytes) };
  });
  return recordSubmission(listing, worker, uploads);
}
