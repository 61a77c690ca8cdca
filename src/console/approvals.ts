/** The Approvals page: the list, which a tab waits on, and one question in full. */
import { setTimeout as sleep } from 'node:timers/promises';
import { fingerprint } from '../common/fingerprint.js';
import { readUsage } from '../payments/budget.js';
import { toDecimal } from '../payments/money.js';
import { type Approval, listApprovalOutlines } from '../policy/approval.js';
import type { QuestionDetails, QuestionOutline } from '../policy/question-details.js';
import { parseColumn } from '../store/fault.js';
import type { Store, Transaction } from '../store/store.js';
import { leaseTab, TAB_LEASE_MS } from './tabs.js';
import type { ApprovalItem, ApprovalsView, CostView, QuestionView, StoreName } from './views.js';

export type Stores = ReadonlyMap<StoreName, Store>;

interface Watch {
  readonly tab: string;
  /** The version that the tab has. */
  readonly after?: string;
  /** The tab has gone. */
  readonly signal: AbortSignal;
}

const LOOK_EVERY_MS = 400;
/** Less than a proxy waits for an answer. */
const LONGEST_WATCH_MS = 20_000;
/** Long enough for a tab that is being reloaded to come back. */
const LAST_LEASE_MS = 1500;

/** Resolves when the list differs from the tab's, or after a while. A browser slows a hidden tab's timers, but not this. */
export async function watchApprovals(stores: Stores, { tab, after, signal }: Watch): Promise<ApprovalsView> {
  const lease = (leaseMs?: number): Promise<unknown> =>
    Promise.all([...stores.values()].map((store) => store.transact((open) => leaseTab(open, tab, leaseMs))));
  const deadline = performance.now() + LONGEST_WATCH_MS;
  for (let renewAt = 0; ; await sleep(LOOK_EVERY_MS, undefined, { ref: false })) {
    if (signal.aborted) await lease(LAST_LEASE_MS);
    else if (performance.now() >= renewAt) {
      await lease();
      renewAt = performance.now() + TAB_LEASE_MS / 3;
    }
    const view = await readApprovals(stores);
    if (view.version !== after || signal.aborted || performance.now() > deadline) return view;
  }
}

async function readApprovals(stores: Stores): Promise<ApprovalsView> {
  const approvals: ApprovalItem[] = [];
  let now = Date.now();
  for (const [name, store] of stores) {
    await store.transact(async (transaction) => {
      now = transaction.now;
      for (const { id, status, tool, expiresAt, outline } of await listApprovalOutlines(transaction)) {
        const { headline = tool, cost } = outline ? parseColumn<QuestionOutline>(outline) : {};
        const item = { id, store: name, status, tool, headline, expiresAt };
        approvals.push({ ...item, cost: cost && status === 'waiting' ? await weigh(transaction, cost) : undefined });
      }
    });
  }
  return { version: fingerprint(approvals), now, approvals };
}

/** What the cap has left is read now, since other payments may have been made while this one waited. */
async function weigh(transaction: Transaction, cost: NonNullable<QuestionOutline['cost']>): Promise<CostView> {
  const { budget: name, currency } = cost;
  const [amount, perDay] = [BigInt(cost.amount), BigInt(cost.perDay)];
  const { spent, held } = await readUsage(transaction, { name, currency, perDay });
  const used = spent + held;
  const left = perDay - used - amount;
  return {
    budget: name,
    symbol: currency.symbol,
    amount: toDecimal(amount, currency),
    perDay: toDecimal(perDay, currency),
    used: toDecimal(used, currency),
    left: left >= 0n ? toDecimal(left, currency) : undefined,
  };
}

/** A question that an earlier release filed has its text alone. */
export function toQuestionView({ details, text }: Approval): QuestionView {
  if (details === null) return { target: '', effect: 'write', lines: [], request: text, edits: [] };
  return parseColumn<QuestionDetails>(details);
}
