/** A person's yes to one execution of one exact call, given in the client, the console or a terminal. */
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Caller, LOCAL_CALLER } from '../common/caller.js';
import { CallError } from '../common/errors.js';
import { fingerprint } from '../common/fingerprint.js';
import type { JsonObject } from '../common/json.js';
import type { Store, Transaction } from '../store/store.js';
import type { ApprovalRow } from '../store/tables.js';
import type { Ask, ClientSession } from '../tools/tool-server.js';
import type { QuestionDetails, QuestionOutline } from './question-details.js';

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
  /** It is worked out only when somebody will read it. */
  describe(): Promise<Description>;
}

/** A question in full, as a client may see it, and in parts for the console. */
export interface Description {
  readonly text: string;
  readonly clientText: string;
  readonly outline?: QuestionOutline;
  readonly details?: QuestionDetails;
}

/** A page on which a person answers while the call waits. */
export interface ApprovalPage {
  /** Brings the question before a person if it can, and says whether one may be looking. It is called again and again. */
  show(id: string): Promise<boolean>;
  /** Tells the model how the user can answer there. */
  advise(isShown: boolean): string | undefined;
  /** The page's address, or that of one question. It signs nobody in. */
  locate?(id?: string): string;
}

interface PageOffer {
  ask?: Ask;
  isTaken: boolean;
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
    readonly explanation: string,
    /** How to answer. It is our own text and is not masked, since the console's address may be an internal one. */
    readonly advice = '',
  ) {
    super('APPROVAL_REQUIRED', `${explanation} ${advice}`.trim());
  }
}

/** How long a question waits, and how long an answer then holds. */
export const APPROVAL_MINUTES = 15;
/** For each caller. An agent in a loop must not bury the one call that matters, or fill the disk. */
const MOST_WAITING = { ofOneTool: 20, inAll: 50 };
/** An approval that ends this much later than a new one would was dated by a fast clock. */
const CLOCK_SLACK_MS = 60_000;

/** Clients give up on a call after a minute. */
const WAIT_MS = 45_000;
const LOOK_EVERY_MS = 250;
const PROGRESS_EVERY_MS = 5000;
/** A call that waits in place keeps its place among those in flight, which reads need too. */
const MOST_IN_PLACE = 16;

const REOPEN_ADVICE = 'They can reopen the question in the specgate console and approve it.';

const computeExpiry = ({ now }: Transaction): number => now + APPROVAL_MINUTES * 60_000;

export class Approvals {
  /** Without one, a call that the client does not approve is refused at once. */
  page?: ApprovalPage;
  #inPlace = 0;
  #isClosed = false;
  /** The questions that are open in a client now. */
  readonly #asking = new Set<string>();

  constructor(
    private readonly store: Store,
    /** Tells the model how the user can answer the question with this id. */
    private readonly adviseOnAnswering: (id: string, caller: string) => string,
  ) {}

  /** Resolves when a person has approved this one execution. Otherwise throws `APPROVAL_REQUIRED`. */
  async require(request: ApprovalRequest, session: ClientSession = {}): Promise<ApprovalRecord> {
    const { signal } = session;
    // Whatever a named caller's client says comes with the agent's own token, and so is no approver's answer.
    const offer = request.caller.id === LOCAL_CALLER.id ? undefined : this.#prepareOffer(request, session);
    const ask = offer ? offer.ask : session.ask;
    const deadline = Date.now() + WAIT_MS;
    const keys = identify(request);
    let approval = await this.store.transact((transaction) => takeAnswer(transaction, keys));
    const mayAsk = ({ id, status, declined }: Approval): boolean =>
      status === 'waiting' && !declined && !this.#asking.has(id);
    if (!approval || (ask && mayAsk(approval))) {
      const description = await request.describe();
      approval = await this.store.transact(
        async (transaction) => (await takeAnswer(transaction, keys)) ?? file(transaction, keys, description),
      );
      if (ask && mayAsk(approval)) approval = await this.#askClient(approval, description.clientText, ask);
    }
    const isUnanswered = approval.status === 'waiting' && (!ask || approval.declined === 1 || offer?.isTaken === true);
    const mayWait = isUnanswered && !signal?.aborted && !this.#isClosed;
    const isShown = mayWait && Boolean(offer?.isTaken || (await this.page?.show(approval.id)));
    if (isShown && this.#inPlace < MOST_IN_PLACE) approval = await this.#waitInPlace(approval, deadline, session);

    const record = { id: approval.id, by: approval.answeredBy ?? undefined };
    if (approval.status === 'granted') return record;
    throw new ApprovalRequired(record, explain(approval), this.#advise(approval, isShown));
  }

  /** The server is ending, so no call waits any longer. Their questions stay. */
  close(): void {
    this.#isClosed = true;
  }

  /** Its `ask` sends the person to the page, and never says yes. */
  #prepareOffer({ tool }: ApprovalRequest, { offerPage }: ClientSession): PageOffer {
    const locate = this.page?.locate;
    const offer: PageOffer = { isTaken: false };
    if (!offerPage || !locate) return offer;
    offer.ask = async ({ id }) => {
      const text = `A call of ${tool} waits for an approver. Open the specgate console to answer it.`;
      const isTaken = await offerPage({ id, text, url: locate(id) });
      offer.isTaken = isTaken === true;
      return isTaken ? undefined : isTaken;
    };
    return offer;
  }

  async #waitInPlace(asked: Approval, deadline: number, { signal, progress }: ClientSession): Promise<Approval> {
    this.#inPlace += 1;
    try {
      for (let reportAt = 0; Date.now() < deadline; ) {
        if (Date.now() >= reportAt) {
          progress?.('Waiting for a person to answer in the specgate console');
          reportAt = Date.now() + PROGRESS_EVERY_MS;
        }
        await sleep(LOOK_EVERY_MS);
        // A call that nobody waits for any more leaves its yes to the repeat.
        if (signal?.aborted || this.#isClosed) break;
        const answered = await this.store.transact((transaction) => takeAnswerTo(transaction, asked));
        if (answered) return answered;
        await this.page?.show(asked.id);
      }
      return asked;
    } finally {
      this.#inPlace -= 1;
    }
  }

  async #askClient(asked: Approval, text: string, ask: Ask): Promise<Approval> {
    const { id, call } = asked;
    this.#asking.add(id);
    try {
      const saidYes = await ask({ id, text }).catch(() => undefined);
      if (saidYes === undefined) return asked;
      return await this.store.transact(async (transaction) => {
        const stored = await findApproval(transaction, call);
        if (stored?.id !== id) throw toLapsed(id);
        if (stored.status === 'refused') return stored;
        if (saidYes) {
          await remove(transaction, call);
          return { ...stored, status: 'granted', answeredBy: 'client' };
        }
        // Some clients decline unseen, so the call still waits for an answer from elsewhere.
        await transaction.db.updateTable('approvals').set({ declined: 1 }).where('call', '=', call).execute();
        return { ...stored, status: 'waiting', declined: 1 };
      });
    } finally {
      this.#asking.delete(id);
    }
  }

  #advise({ id, caller, status, answeredBy }: Approval, isShown: boolean): string {
    const isReopenable = status === 'refused' && answeredBy?.startsWith('console');
    const onPage = isReopenable ? REOPEN_ADVICE : status === 'waiting' && this.page?.advise(isShown);
    return `${onPage ? `${onPage} If they cannot, there is a second way. ` : ''}${this.adviseOnAnswering(id, caller)}`;
  }
}

function explain({ status, declined, note }: Approval): string {
  if (status === 'refused') {
    const cause = `A person refused this call${note ? `, and wrote: ${JSON.stringify(note)}` : ''}.`;
    return `${cause} Nothing was sent. Do not repeat it. Only if the user has changed their mind:`;
  }
  const cause = declined
    ? 'The client declined this call, and is not asked again.'
    : 'A person must approve this call.';
  return `${cause} Nothing was sent. It waits ${APPROVAL_MINUTES} minutes at most.${declined ? ' The user can still allow it.' : ''}`;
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

/** The answer to this very question, once there is one. A yes is used up. */
async function takeAnswerTo(transaction: Transaction, { id, call }: Approval): Promise<Approval | undefined> {
  const { db } = transaction;
  const found = await db.selectFrom('approvals').select('status').where('id', '=', id).executeTakeFirst();
  if (found?.status === 'waiting') return undefined;
  const stored = await findApproval(transaction, call);
  if (stored?.id !== id) throw toLapsed(id);
  if (stored.status === 'granted') await remove(transaction, call);
  return stored;
}

function toLapsed(id: string): ApprovalRequired {
  const cause = 'The question had expired or was already answered. Nothing was sent.';
  return new ApprovalRequired({ id }, `${cause} Repeat the call to ask again.`);
}

async function file(transaction: Transaction, keys: Keys, { text, outline, details }: Description): Promise<Approval> {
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
    outline: outline ? JSON.stringify(outline) : null,
    details: details ? JSON.stringify(details) : null,
    note: null,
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

/** Oldest first, and without the long texts. */
export async function listApprovalOutlines(
  transaction: Transaction,
): Promise<Pick<Approval, 'id' | 'status' | 'tool' | 'expiresAt' | 'outline'>[]> {
  await removeExpired(transaction);
  return transaction.db
    .selectFrom('approvals')
    .select(['id', 'status', 'tool', 'expiresAt', 'outline'])
    .orderBy('expiresAt')
    .orderBy('id')
    .execute();
}

export async function findApprovalById(transaction: Transaction, id: string): Promise<Approval | undefined> {
  await removeExpired(transaction);
  return transaction.db.selectFrom('approvals').selectAll().where('id', '=', id).executeTakeFirst();
}

/** Records a person's answer. False when the question is no longer as that person saw it. */
export async function answerApproval(
  transaction: Transaction,
  seen: Approval,
  answer: { readonly granted: boolean; readonly by: string; readonly note?: string },
): Promise<boolean> {
  const stored = await findApproval(transaction, seen.call);
  if (stored?.id !== seen.id || stored.status !== seen.status) return false;
  await transaction.db
    .updateTable('approvals')
    .set({
      status: answer.granted ? 'granted' : 'refused',
      answeredBy: answer.by,
      note: (!answer.granted && answer.note) || null,
      expiresAt: computeExpiry(transaction),
    })
    .where('call', '=', seen.call)
    .execute();
  return true;
}

/** Takes a refusal back. It approves nothing: the question waits again. */
export async function reopenApproval(transaction: Transaction, { id }: Approval): Promise<void> {
  await transaction.db
    .updateTable('approvals')
    .set({ status: 'waiting', answeredBy: null, note: null, expiresAt: computeExpiry(transaction) })
    .where('id', '=', id)
    .execute();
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
