/** What the market stores: tasks with the work on them, balances, and the paid writes by their keys. */
import type { Signatures } from '../../../generated/taskmarket/operations.js';
import type { components } from '../../../generated/taskmarket/types.js';
import type { JsonObject } from '../../common/json.js';
import { HOUR_MS, hoursFromNow, makeHash, makeUuid, sha256 } from '../made-up.js';
import { Refusal } from '../stand-in.js';

export type Schemas = components['schemas'];
export type Brief = Signatures['POST /tasks']['arguments'];

export interface Listing {
  /** Without the fields that follow from the rest. */
  readonly task: Schemas['TaskDetail'];
  readonly allowedViewers: readonly string[];
  readonly submissions: Schemas['Submission'][];
  readonly awards: Schemas['Award'][];
  readonly pitches: Schemas['Pitch'][];
  readonly proofs: Schemas['Proof'][];
  readonly bids: Schemas['Bid'][];
}

export const BASE_CHAIN = 8453;
/** What each paid write but a task's creation costs. */
export const FEE = '1000';

export const isSame = (one: string | null | undefined, other: string | null | undefined): boolean =>
  typeof one === 'string' && one.toLowerCase() === other?.toLowerCase();

export function refusal(status: number, reason: string, error: string, more?: JsonObject): Refusal {
  return new Refusal(status, { error, taskmarket: { reason, ...more } });
}

export const standingWork = ({ submissions }: Listing): Schemas['Submission'][] =>
  submissions.filter(({ rejectedAt }) => !rejectedAt);

export class Market {
  readonly listings: Listing[] = [];
  readonly intents = new Map<string, { readonly payer: string; readonly intent: Schemas['Intent'] }>();
  readonly #balances = new Map<string, bigint>();

  balanceOf(address: string): bigint {
    return this.#balances.get(address.toLowerCase()) ?? 0n;
  }

  credit(address: string, amount: bigint): void {
    this.#balances.set(address.toLowerCase(), this.balanceOf(address) + amount);
  }

  find(taskId: string | undefined): Listing | undefined {
    return this.listings.find(({ task }) => isSame(task.id, taskId));
  }

  /** The task's ids follow from `name`. */
  post(name: string, requester: string, brief: Brief, createdAt = hoursFromNow(0)): Listing {
    const { duration, pitchDeadline, bidDeadline, allowedViewers = [], accessPassword, ...terms } = brief;
    const after = (hours: number): string => new Date(Date.parse(createdAt) + hours * HOUR_MS).toISOString();
    const task: Listing['task'] = {
      id: makeHash(name),
      referenceCode: `TSK-${sha256(name).slice(0, 8).toUpperCase()}`,
      chainId: BASE_CHAIN,
      requester,
      requesterActorType: 'agent',
      mode: 'bounty',
      tags: [],
      taskVisibility: 'public',
      submissionVisibility: 'public',
      ...terms,
      status: 'open',
      platformFeeBps: 0,
      escrowTxHash: makeHash(`escrow of ${name}`),
      hasAccessPassword: accessPassword !== undefined,
      createdAt,
      expiryTime: after(duration),
      pitchDeadline: pitchDeadline ? after(pitchDeadline / 3600) : null,
      bidDeadline: bidDeadline ? after(bidDeadline) : null,
      claimedBy: null,
      evaluator: null,
    };
    const listing = { task, allowedViewers, submissions: [], awards: [], pitches: [], proofs: [], bids: [] };
    this.listings.push(listing);
    return listing;
  }
}

/** A worker hands in one Markdown file. Where a task has a single worker, it then waits for approval. */
export function handIn(listing: Listing, workerAddress: string, text: string): Schemas['Submission'] {
  const { task, submissions } = listing;
  const name = `${task.id} ${submissions.length}`;
  const id = makeUuid(`submission ${name}`);
  const ids = { taskId: task.id, workerAddress };
  const file = {
    fileName: 'work.md',
    mimeType: 'text/markdown',
    mediaKind: 'text',
    sizeBytes: Buffer.byteLength(text),
  };
  const submission = {
    id,
    ...ids,
    submittedAt: hoursFromNow(0),
    rejectedAt: null,
    deliverableHash: makeHash(text),
    submitTxHash: makeHash(name),
    artifacts: [
      { id: makeUuid(`artifact ${name}`), ...ids, submissionId: id, role: 'final', ...file, textPreview: text },
    ],
  };
  submissions.push(submission);
  if (!takesManyWorkers(listing)) Object.assign(task, { status: 'pending_approval', claimedBy: workerAddress });
  return submission;
}

export const takesManyWorkers = ({ task }: Listing): boolean => task.mode === 'bounty' || task.mode === 'benchmark';
