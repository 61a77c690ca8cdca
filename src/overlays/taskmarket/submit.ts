/** Handing work in. No idempotency key protects a submission of files, so their hashes stand in for one. */
import { quoted } from '../../policy/question.js';
import { isSameHex } from './chain.js';
import { findDueTime, hasPassed, takesManyWorkers } from './deadlines.js';
import { readHash } from './deliverables.js';
import { describeProspects, describeWayIn, refuseOwnTask } from './entry.js';
import type { Plan, Proof } from './order.js';
import { isStanding } from './reads.js';
import { feePlan, refuse, requireStatus, type Situation } from './task-rules.js';
import type { Submission, TaskDetail } from './types.js';
import type { FrozenFile } from './uploads.js';

export function planSubmission(
  files: readonly FrozenFile[],
  situation: Situation,
  submissions: readonly Submission[],
): Plan {
  const { task, taskId, wallet } = situation;
  const earlier = findSubmitted(files, wallet, submissions);
  if (earlier) refuse(`This wallet has handed in these very files, as submission ${quoted(earlier.id)}.`);
  refuseDelivery(situation);
  const lines = [
    `Upload ${files.length === 1 ? '1 file' : `${files.length} files`} as the work for this task. ${describeAudience(task)}`,
    ...files.map(
      ({ name, sizeBytes, sha256, isText }) =>
        `${quoted(name)}: ${sizeBytes} bytes, SHA-256 ${sha256}${isText ? '' : '. It is not text, so a secret in it can go unnoticed'}.`,
    ),
    ...describeProspects(task),
  ];
  const flags = { file: files.map(({ copy }) => copy), role: 'final' };
  const details = { files: files.map(({ name, sizeBytes, sha256 }) => ({ name, sizeBytes, sha256 })) };
  return feePlan(situation, { action: 'submit', taskId, files }, { flags, lines, details });
}

export function planProof(proof: Proof, situation: Situation): Plan {
  const { task, taskId } = situation;
  if (task.mode !== 'benchmark') refuse('Only a benchmark takes a proof. Hand in files.');
  refuseDelivery(situation);
  const { proofData: data, proofType: type, metricValue: metric } = proof;
  const lines = [
    `Hand in a proof of type ${type} for this benchmark. ${describeAudience(task)}`,
    `Proof: ${quoted(data)}`,
    ...(metric ? [`Metric: ${quoted(metric)}`] : []),
    ...describeProspects(task),
  ];
  return feePlan(situation, { action: 'proof', taskId, ...proof }, { flags: { data, type, metric }, lines });
}

/** TaskMarket takes the bytes before it judges the worker, so this must be settled first. */
export function refuseDelivery(situation: Situation): void {
  const { task, wallet } = situation;
  refuseOwnTask(situation);
  if (takesManyWorkers(task)) requireStatus(task, ['open']);
  else {
    if (task.status === 'open') refuse(`The task has no worker yet. ${describeWayIn(task)}`);
    if (!isSameHex(task.claimedBy, wallet)) refuse('The task is not assigned to this wallet.');
    requireStatus(task, ['claimed', 'worker_selected']);
  }
  if (task.submissionWindowOpen === false || hasPassed(findDueTime(task)))
    refuse('The time for handing work in is over.');
}

/** The wallet's submission of exactly these contents, under whatever names. */
export function findSubmitted(
  files: readonly FrozenFile[],
  wallet: string,
  submissions: readonly Submission[],
): Submission | undefined {
  const wanted = files
    .map(({ sha256 }) => sha256)
    .sort()
    .join();
  return submissions.find(
    ({ workerAddress, artifacts = [] }) =>
      isSameHex(workerAddress, wallet) && artifacts.map(readHash).sort().join() === wanted,
  );
}

/**
 * Hidden work comes back as an empty list, and so it does when the CLI silently fails to sign. So a list proves that
 * something is absent only when it holds all that the task counts, with the hashes of the wallet's own.
 */
export function showsAllWork({ task, wallet }: Situation, submissions: readonly Submission[]): boolean {
  const own = submissions.filter(({ workerAddress }) => isSameHex(workerAddress, wallet));
  return (
    submissions.filter(isStanding).length === task.submissionCount &&
    own.every(({ artifacts }) => artifacts?.every((file) => readHash(file) !== undefined))
  );
}

function describeAudience({ taskVisibility, submissionVisibility = 'public' }: TaskDetail): string {
  if (taskVisibility === 'private')
    return 'All who are invited to the task may get to read it, and it cannot be taken back.';
  if (submissionVisibility === 'never') return 'The requester can read it before paying, and it cannot be taken back.';
  const when = submissionVisibility === 'public' ? 'Anyone can read it' : 'It can become public when the task ends';
  return `${when}, and it cannot be taken back.`;
}
