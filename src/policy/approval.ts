/** A person's yes to one execution of one exact call, given in the client or in a terminal. */
import { randomBytes } from 'node:crypto';
import { CallError } from '../common/errors.js';
import { fingerprint } from '../common/fingerprint.js';
import type { JsonObject } from '../common/json.js';
import type { Store, Transaction } from '../store/store.js';
import type { ApprovalRow } from '../store/tables.js';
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
  /** What the tool has read about the call, such as the title behind an id. */
  readonly background?: readonly string[];
  /** What will happen, in plain words. Without it the person sees the arguments. */
  readonly summary?: readonly string[];
}

/** A call that waits. Its text conceals nothing, and is for the terminal alone. */
export interface Approval extends Question {
  readonly call: string;
  readonly expiresAt: number;
  /** A person's answer is kept until the call comes again. */
  readonly status: ApprovalRow['status'];
}

/** How long a question waits, and how long a yes then holds. */
export const APPROVAL_MINUTES = 15;
/** An agent in a loop must not bury the one call that matters, or fill the disk. */
const MOST_WAITING = 100;
/** An approval that ends this much later than a new one would was dated by a fast clock. */
const CLOCK_SLACK_MS = 60_000;

const computeExpiry = ({ now }: Transaction): number => now + APPROVAL_MINUTES * 60_000;

/** Resolves when a person has approved this one execution. Otherwise throws `APPROVAL_REQUIRED`. */
export async function requireApproval(store: Store, request: ApprovalRequest, ask?: Ask): Promise<void> {
  const { id, call, status } = await store.transact((transaction) => takeOrFile(transaction, request));
  if (status === 'granted') return;
  if (status === 'refused') {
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
  await store.transact(async (transaction) => {
    if (!(await isLive(transaction, { id, call }))) {
      const cause = 'The question had expired or was already answered. Nothing was sent.';
      throw new CallError('APPROVAL_REQUIRED', `${cause} Repeat the call to ask again.`);
    }
    await remove(transaction, call);
  });
}

/** The calls that wait for a person, oldest first. */
export async function waitingApprovals(transaction: Transaction): Promise<Approval[]> {
  await removeExpired(transaction);
  return transaction.db
    .selectFrom('approvals')
    .selectAll()
    .where('status', '=', 'waiting')
    .orderBy('expiresAt')
    .execute();
}

/** Records a person's answer. False when the question no longer waits. */
export async function answerApproval(transaction: Transaction, approval: Approval, granted: boolean): Promise<boolean> {
  if (!(await isLive(transaction, approval))) return false;
  await transaction.db
    .updateTable('approvals')
    .set({ status: granted ? 'granted' : 'refused', expiresAt: computeExpiry(transaction) })
    .where('call', '=', approval.call)
    .execute();
  return true;
}

async function isLive(transaction: Transaction, { id, call }: Pick<Approval, 'id' | 'call'>): Promise<boolean> {
  const stored = await findApproval(transaction, call);
  return stored?.id === id && stored.status !== 'refused';
}

/** Uses up the answer to this call if there is one, and otherwise leaves its question waiting. */
async function takeOrFile(transaction: Transaction, request: ApprovalRequest): Promise<Approval> {
  const call = fingerprint([request.tool, request.target, request.args, request.summary]);
  const known = await findApproval(transaction, call);
  if (known) {
    if (known.status !== 'waiting') await remove(transaction, call);
    return known;
  }
  for (const oldest of (await waitingApprovals(transaction)).slice(0, 1 - MOST_WAITING))
    await remove(transaction, oldest.call);
  const text = describeCall({ ...request, concealed: [] });
  const id = randomBytes(5).toString('hex');
  const filed: Approval = { id, call, text, status: 'waiting', expiresAt: computeExpiry(transaction) };
  await transaction.db.insertInto('approvals').values(filed).execute();
  return filed;
}

async function findApproval(transaction: Transaction, call: string): Promise<Approval | undefined> {
  await removeExpired(transaction);
  return transaction.db.selectFrom('approvals').selectAll().where('call', '=', call).executeTakeFirst();
}

async function remove({ db }: Transaction, call: string): Promise<void> {
  await db.deleteFrom('approvals').where('call', '=', call).execute();
}

async function removeExpired(transaction: Transaction): Promise<void> {
  const latest = computeExpiry(transaction) + CLOCK_SLACK_MS;
  await transaction.db
    .deleteFrom('approvals')
    .where((where) => where.or([where('expiresAt', '<=', transaction.now), where('expiresAt', '>', latest)]))
    .execute();
}
