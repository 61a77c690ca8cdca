/** A person's yes to one execution of one exact call, given in the client or in a terminal. */
import { randomBytes } from 'node:crypto';
import { CallError } from '../common/errors.js';
import { fingerprint } from '../common/fingerprint.js';
import type { JsonObject } from '../common/json.js';
import type { State, Table, Transaction } from '../store/state.js';
import { describeCall } from './question.js';

export interface Question {
  /** The same for as long as this request waits, and never used for another. */
  readonly id: string;
  /** Safe to show as it is. */
  readonly text: string;
}

/** Resolves true only on an explicit yes. */
export type Ask = (question: Question) => Promise<boolean>;

export interface ApprovalRequest {
  /** The tool's prefixed name. */
  readonly tool: string;
  /** Where the call goes, such as the upstream's base URL. An approval holds for this target alone. */
  readonly target: string;
  /** The exact arguments, pinned ones included. */
  readonly args: JsonObject;
  /** Arguments whose values must not reach the client: the pinned ones. A person must see all that the model chose. */
  readonly concealed: readonly string[];
  /** What will happen, in plain words. Without it the person sees the arguments. */
  readonly summary?: readonly string[];
}

/** A call that waits. Its text conceals nothing, and is for the terminal alone. */
export interface Approval extends Question {
  readonly call: string;
  readonly expiresAt: number;
  /** A person's answer, until the call comes again. */
  readonly granted?: boolean;
}

/** How long a question waits, and how long a yes then holds. */
export const APPROVAL_MINUTES = 15;
/** An agent in a loop must not bury the one call that matters, or fill the disk. */
const MOST_WAITING = 100;

const approvals = (transaction: Transaction): Table<Approval> => transaction.table('approvals');
const computeExpiry = ({ now }: Transaction): number => now + APPROVAL_MINUTES * 60_000;

/** Resolves when a person has approved this one execution. Otherwise throws `APPROVAL_REQUIRED`. */
export async function requireApproval(state: State, request: ApprovalRequest, ask?: Ask): Promise<void> {
  const { id, call, granted } = await state.transact((transaction) => takeOrFile(transaction, request));
  if (granted) return;
  if (granted === false) {
    throw new CallError(
      'APPROVAL_REQUIRED',
      'A person refused this call. Nothing was sent. Do not repeat it unless the user asks.',
    );
  }

  const saidYes = await ask?.({ id, text: describeCall(request) }).catch(() => false);
  if (saidYes !== true) {
    throw new CallError(
      'APPROVAL_REQUIRED',
      `A person must approve this call. Nothing was sent. Ask the user to run "specgate approve ${id}" in their own ` +
        `terminal now (it waits ${APPROVAL_MINUTES} minutes at most), then repeat this exact call. Never run that command yourself.`,
    );
  }
  await state.transact((transaction) => {
    if (!isLive(transaction, { id, call })) {
      const cause = 'The question had expired or was already answered. Nothing was sent.';
      throw new CallError('APPROVAL_REQUIRED', `${cause} Repeat the call to ask again.`);
    }
    approvals(transaction).remove([call]);
  });
}

/** The calls that wait for a person, oldest first. */
export function waitingApprovals(transaction: Transaction): Approval[] {
  const table = approvals(transaction);
  const all = table.values();
  for (const { call, expiresAt } of all) if (expiresAt <= transaction.now) table.remove([call]);
  return all
    .filter(({ granted, expiresAt }) => granted === undefined && expiresAt > transaction.now)
    .sort((one, other) => one.expiresAt - other.expiresAt);
}

/** Records a person's answer. False when the question no longer waits. */
export function answerApproval(transaction: Transaction, approval: Approval, granted: boolean): boolean {
  if (!isLive(transaction, approval)) return false;
  approvals(transaction).put([approval.call], { ...approval, granted, expiresAt: computeExpiry(transaction) });
  return true;
}

function isLive(transaction: Transaction, { id, call }: Pick<Approval, 'id' | 'call'>): boolean {
  const stored = approvals(transaction).get([call]);
  return stored?.id === id && stored.granted !== false && stored.expiresAt > transaction.now;
}

/** Uses up the answer to this call if there is one, and otherwise leaves its question waiting. */
function takeOrFile(transaction: Transaction, request: ApprovalRequest): Approval {
  const table = approvals(transaction);
  const call = fingerprint([request.tool, request.target, request.args, request.summary]);
  const known = table.get([call]);
  if (known && known.expiresAt > transaction.now) {
    if (known.granted !== undefined) table.remove([call]);
    return known;
  }
  for (const oldest of waitingApprovals(transaction).slice(0, 1 - MOST_WAITING)) table.remove([oldest.call]);
  const text = describeCall({ ...request, concealed: [] });
  const filed = { id: randomBytes(5).toString('hex'), call, text, expiresAt: computeExpiry(transaction) };
  table.put([call], filed);
  return filed;
}
