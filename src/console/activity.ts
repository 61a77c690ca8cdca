/** The Activity page: the record of calls, each with the payment that it made. */
import { type ActivityFilter, listActivity } from '../audit/activity.js';
import { findPayment } from '../payments/ledger.js';
import { escapeHidden } from '../policy/question.js';
import type { Transaction } from '../store/store.js';
import { toPaymentView } from './spending.js';
import type { ActivityView, CallView } from './views.js';

export async function readActivity(transaction: Transaction, filter: ActivityFilter): Promise<ActivityView> {
  const found = await listActivity(transaction, { ...filter, limit: filter.limit + 1 });
  const calls: CallView[] = [];
  for (const call of found.slice(0, filter.limit)) {
    const payment = call.ledgerId === undefined ? undefined : await findPayment(transaction, call.ledgerId);
    calls.push({
      ...call,
      tool: escapeHidden(call.tool),
      caller: escapeHidden(call.caller),
      path: call.path && escapeHidden(call.path),
      payment: payment && toPaymentView(payment, transaction.now),
    });
  }
  return { calls, hasMore: found.length > filter.limit };
}
