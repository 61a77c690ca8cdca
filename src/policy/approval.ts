/** A person's yes to one execution of one exact call, given in the client or in a terminal. */
import { randomBytes } from 'node:crypto';
import { type Caller, LOCAL_CALLER } from '../auth/caller.js';
import { CallError } from '../common/errors.js';
import { fingerprint } from '../common/fingerprint.js';
import type { JsonObject } from '../common/json.js';
import type { Store, Transaction } from '../store/store.js';
import type { ApprovalRow } from '../store/tables.js';
import type { Ask } from '../tools/tool-server.js';

export interface ApprovalRequest {
  /** The tool's prefixed name. */
  readonly tool: string;
  /** Where the call goes, such as the upstream's base URL. An approval holds for this target alone. */
  readonly target: string;
  readonly caller: Caller;
  /** The exact arguments, pinned ones included. */
  readonly args: JsonObject;
  /** What is sent in their place, where the tool has looked something up. */
  readonly prepared?: JsonObject;
  /** What will happen, in the tool's own words. */
  readonly summary?: readonly string[];
  /** The question in full, and as a client may see it. It is worked out only when somebody will read it. */
  describe(): Promise<{ readonly text: string; readonly clientText: string }>;
}

/** A call that waits, or that has been answered. Its text conceals nothing, and is not for a client. */
export type Approval = ApprovalRow;

/** An approval as the audit log names it. */
export interface ApprovalRecord {
  readonly id: string;
  /** Who answered, such as `client` or `terminal:alice`. Absent while it waits. */
  readonly by?: string;
}

export class ApprovalRequired extends CallError {
  constructor(
    readonly approval: ApprovalRecord,
    message: string,
  ) {
    super('APPROVAL_REQUIRED', message);
  }
}

/** How long a question waits, and how long an answer then holds. */
export const APPROVAL_MINUTES = 15;
/** For each caller. An agent in a loop must not bury the one call that matters, or fill the disk. */
const MOST_WAITING = { ofOneTool: 20, inAll: 50 };
/** An approval that ends this much later than a new one would was dated by a fast clock. */
const CLOCK_SLACK_MS = 60_000;

const computeExpiry = ({ now }: Transaction): number => now + APPROVAL_MINUTES * 60_000;

export class Approvals {
  /** The questions that are open in a client now. */
  readonly #asking = new Set<string>();

  constructor(
    private readonly store: Store,
    /** Tells the model how the user can answer the question with this id. */
    private readonly adviseOnAnswering: (id: string) => string,
  ) {}

  /** Resolves when a person has approved this one execution. Otherwise throws `APPROVAL_REQUIRED`. */
  async require(request: ApprovalRequest, ask?: Ask): Promise<ApprovalRecord> {
    const keys = identify(request);
    let approval = await this.store.transact((transaction) => takeAnswer(transaction, keys));
    const mayAsk = ({ id, status, declined }: Approval): boolean =>
      status === 'waiting' && !declined && !this.#asking.has(id);
    if (!approval || (ask && mayAsk(approval))) {
      const { text, clientText } = await request.describe();
      approval = await this.store.transact(
        async (transaction) => (await takeAnswer(transaction, keys)) ?? file(transaction, keys, text),
      );
      if (ask && mayAsk(approval)) approval = await this.#askClient(approval, clientText, ask);
    }

    const record = { id: approval.id, by: approval.answeredBy ?? undefined };
    if (approval.status === 'granted') return record;
    throw new ApprovalRequired(record, this.#explain(approval));
  }

  async #askClient(asked: Approval, text: string, ask: Ask): Promise<Approval> {
    const { id, call, caller } = asked;
    this.#asking.add(id);
    try {
      const saidYes = await ask({ id, text }).catch(() => undefined);
      if (saidYes === undefined) return asked;
      return await this.store.transact(async (transaction) => {
        const stored = await findApproval(transaction, call);
        if (stored?.id !== id) {
          const cause = 'The question had expired or was already answered. Nothing was sent.';
          throw new ApprovalRequired({ id }, `${cause} Repeat the call to ask again.`);
        }
        if (stored.status === 'refused') return stored;
        if (saidYes) {
          await remove(transaction, call);
          return {
            ...stored,
            status: 'granted',
            answeredBy: caller === LOCAL_CALLER.id ? 'client' : `client:${caller}`,
          };
        }
        // Some clients decline unseen, so the call still waits for an answer from elsewhere.
        await transaction.db.updateTable('approvals').set({ declined: 1 }).where('call', '=', call).execute();
        return { ...stored, status: 'waiting', declined: 1 };
      });
    } finally {
      this.#asking.delete(id);
    }
  }

  #explain({ id, status, declined }: Approval): string {
    const advice = this.adviseOnAnswering(id);
    if (status === 'refused') {
      return `A person refused this call. Nothing was sent. Do not repeat it. Only if the user has changed their mind: ${advice}`;
    }
    const cause = declined
      ? 'The client declined this call, and is not asked again.'
      : 'A person must approve this call.';
    return `${cause} Nothing was sent. It waits ${APPROVAL_MINUTES} minutes at most. ${declined ? 'If the user wants it made: ' : ''}${advice}`;
  }
}

type Keys = Pick<Approval, 'call' | 'subject' | 'tool' | 'caller'>;

/** A payment has a new token after each preview, so a refusal goes by what would happen: its `subject`. */
function identify({ tool, target, caller, args, prepared, summary }: ApprovalRequest): Keys {
  const more = caller.id === LOCAL_CALLER.id && !prepared ? [] : [caller.id, prepared];
  return {
    tool,
    caller: caller.id,
    call: fingerprint([tool, target, args, summary, ...more]),
    subject: fingerprint([tool, target, summary ?? args, caller.id]),
  };
}

/** What is known of this call. A yes is used up. With nothing known, it refuses a call that could not wait. */
async function takeAnswer(transaction: Transaction, keys: Keys): Promise<Approval | undefined> {
  const known = await findApproval(transaction, keys.call);
  if (known?.status === 'granted') await remove(transaction, keys.call);
  if (known && known.status !== 'waiting') return known;
  const { db } = transaction;
  const refusal = await db
    .selectFrom('approvals')
    .selectAll()
    .where('subject', '=', keys.subject)
    .where('status', '=', 'refused')
    .executeTakeFirst();
  if (refusal || known) return refusal ?? known;

  const waiting = await db
    .selectFrom('approvals')
    .select('tool')
    .where('caller', '=', keys.caller)
    .where('status', '=', 'waiting')
    .execute();
  if (
    waiting.length < MOST_WAITING.inAll &&
    waiting.filter(({ tool }) => tool === keys.tool).length < MOST_WAITING.ofOneTool
  )
    return undefined;
  throw new CallError(
    'RATE_LIMITED',
    `Too many calls wait for a person already, so this one was not added. Nothing was sent. Tell the user, and try again once they have answered, or in ${APPROVAL_MINUTES} minutes.`,
  );
}

async function file(transaction: Transaction, keys: Keys, text: string): Promise<Approval> {
  const { db } = transaction;
  const twin = await db
    .selectFrom('approvals')
    .select('id')
    .where('subject', '=', keys.subject)
    .where('declined', '=', 1)
    .where('status', '=', 'waiting')
    .executeTakeFirst();
  const approval: Approval = {
    ...keys,
    id: randomBytes(5).toString('hex'),
    text,
    status: 'waiting',
    declined: twin ? 1 : 0,
    answeredBy: null,
    expiresAt: computeExpiry(transaction),
  };
  await db.insertInto('approvals').values(approval).execute();
  return approval;
}

/** Oldest first. */
export async function listApprovals(
  transaction: Transaction,
  statuses: readonly Approval['status'][] = ['waiting'],
): Promise<Approval[]> {
  await removeExpired(transaction);
  return transaction.db
    .selectFrom('approvals')
    .selectAll()
    .where('status', 'in', statuses)
    .orderBy('expiresAt')
    .execute();
}

/** Records a person's answer. False when the question is no longer as that person saw it. */
export async function answerApproval(
  transaction: Transaction,
  seen: Approval,
  answer: { readonly granted: boolean; readonly by: string },
): Promise<boolean> {
  const stored = await findApproval(transaction, seen.call);
  if (stored?.id !== seen.id || stored.status !== seen.status) return false;
  await transaction.db
    .updateTable('approvals')
    .set({
      status: answer.granted ? 'granted' : 'refused',
      answeredBy: answer.by,
      expiresAt: computeExpiry(transaction),
    })
    .where('call', '=', seen.call)
    .execute();
  return true;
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
