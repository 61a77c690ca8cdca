/** What the market stores: tasks with the work on them, balances, and the paid writes by their keys. */

import type { Signatures } from '../../../generated/taskmarket/operations.js';
import type { components } from '../../../generated/taskmarket/types.js';
import { hashBytes } from '../../common/fingerprint.js';
import type { JsonObject } from '../../common/json.js';
import { HOUR_MS, hoursFromNow, makeHash } from '../made-up.js';
import { Refusal } from '../stand-in.js';
import { Storage } from './storage.js';

export type Schemas = components['schemas'];
export type Brief = Signatures['POST /tasks']['arguments'];

export type Bid = Schemas['Bid'] & { workerAddress: string; price: string };

export interface Listing {
  /** Without the fields that follow from the rest. */
  readonly task: Schemas['TaskDetail'];
  readonly allowedViewers: readonly string[];
  readonly submissions: Schemas['Submission'][];
  readonly awards: Schemas['Award'][];
  readonly pitches: Schemas['Pitch'][];
  readonly proofs: Schemas['Proof'][];
  readonly bids: Bid[];
  /** What an auction was won for. */
  price?: string;
}

export const BASE_CHAIN = 8453;
/** What each paid write but a task's creation costs. */
export const FEE = '1000';
export const WHOLE_BPS = 10_000;

export const takeShare = (amount: bigint, bps: number): bigint => (amount * BigInt(bps)) / BigInt(WHOLE_BPS);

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
  readonly storage = new Storage();
  readonly #balances = new Map<string, bigint>();

  getBalance(address: string): bigint {
    return this.#balances.get(address.toLowerCase()) ?? 0n;
  }

  credit(address: string, amount: bigint): void {
    this.#balances.set(address.toLowerCase(), this.getBalance(address) + amount);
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
      referenceCode: `TSK-${hashBytes(name).slice(0, 8).toUpperCase()}`,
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
      bidDeadline: terms.mode === 'auction' ? after(bidDeadline ?? duration) : null,
      claimedBy: null,
      evaluator: null,
    };
    const listing = { task, allowedViewers, submissions: [], awards: [], pitches: [], proofs: [], bids: [] };
    this.listings.push(listing);
    return listing;
  }
}

export const takesManyWorkers = ({ task }: Listing): boolean => task.mode === 'bounty' || task.mode === 'benchmark';

export const isOnClock = ({ task }: Listing): boolean => task.auctionType?.endsWith('dutch') ?? false;

/** Gives a task to its one worker. An auction then pays `price`, and returns the rest of its escrow. */
export function assign(listing: Listing, worker: string, price?: string): void {
  const status = listing.task.mode === 'pitch' ? 'worker_selected' : 'claimed';
  Object.assign(listing.task, { status, claimedBy: worker, claimedAt: hoursFromNow(0) });
  listing.price = price;
}
