import * as z from 'zod';
import { readStoreOptions } from '../../app/config.js';
import { ConfigError } from '../../common/errors.js';
import type { JsonObject } from '../../common/json.js';
import { clip } from '../../common/text.js';
import { AMENDMENTS, type Amendment, amendPayment, findAmendable } from '../../payments/amend.js';
import { latestPayments, type Payment, paymentsSince, unresolvedPayments } from '../../payments/ledger.js';
import { formatMoney } from '../../payments/money.js';
import { oneLine } from '../../privacy/invisible.js';
import type { Setting } from '../../settings/setting.js';
import { parseTime, wholeNumber } from '../../settings/types.js';
import { openStore, type Store, type Transaction } from '../../store/store.js';
import type { CommandContext } from '../command.js';
import { readCommandLine } from '../command-line.js';
import { confirm, requireTerminal } from '../confirm.js';
import { columns, jsonFlag, print, wantsJson } from '../terminal.js';

export const help = `  specgate spend             The latest 20 payments with their totals, and all whose outcome is unknown
  specgate spend --since 7d  All since then: 30m, 12h or 7d ago, or a date such as 2027-01-31 (UTC)
  specgate spend paid ID     Record that a held payment was made
  specgate spend unpaid ID   Record that it was not, which frees its money and its request
  specgate spend repeat ID   Let a paid request be paid for again within its 24 hours

Check the wallet's history before you settle a payment. The last three ask you, so they need a terminal.
--limit N lists the latest N. Prints JSON when piped, or with --json.
--sandbox shows the rehearsals, and --state-dir another ledger.`;

const limitFlag = {
  description: 'How many payments to show',
  type: wholeNumber(1, 1_000_000),
  flag: '--limit N',
} as const satisfies Setting;

const sinceFlag = {
  description: 'Show the payments since this time',
  type: () =>
    z
      .string()
      .refine(
        (text) => !Number.isNaN(parseSince(text)),
        'expected a date such as 2027-01-31, or an age such as 12h or 7d',
      ),
  flag: '--since TIME',
} as const satisfies Setting;

const USUAL_LIMIT = 20;
const UNIT_MS = new Map([
  ['m', 60_000],
  ['h', 3_600_000],
  ['d', 86_400_000],
]);

/** What one budget's payments come to, in base units. */
interface Total {
  readonly budget: string;
  readonly currency: Payment['currency'];
  paid: bigint;
  held: bigint;
  refunded: bigint;
}

const QUESTIONS: Readonly<Record<Amendment, string>> = {
  paid: 'Record it as paid?',
  unpaid: 'Record it as never paid? If it was paid, the same request can then pay a second time.',
  repeat: 'Let the same request be paid for again?',
};

export async function run(argv: readonly string[], context: CommandContext): Promise<number> {
  const { names, settings } = await readCommandLine(argv, context, [jsonFlag, limitFlag, sinceFlag]);
  const store = openStore(readStoreOptions(settings));
  const [verb, id, more] = names;
  if (verb === undefined) {
    const [since, limit] = [settings.get(sinceFlag), settings.get(limitFlag)];
    const { payments, totals } = await store.transact((transaction) => readHistory(transaction, since, limit));
    if (wantsJson(settings)) print(JSON.stringify({ payments: payments.map(toJson), totals: totals.map(totalToJson) }));
    else
      print(
        payments.length > 0
          ? formatTables(payments, totals)
          : `No payments in ${store.location}${since ? ' in that time' : ''}.`,
      );
    return 0;
  }
  const change = AMENDMENTS.find((name) => name === verb);
  if (!change || id === undefined || more !== undefined) throw new ConfigError(`Use one of these:\n${help}`);
  requireTerminal(`spend ${verb}`);
  return amend(store, id, change);
}

function parseSince(text: string): number {
  const [, count, unit = ''] = /^(\d{1,6})([a-z])$/.exec(text.toLowerCase()) ?? [];
  if (count) return Date.now() - Number(count) * (UNIT_MS.get(unit) ?? Number.NaN);
  return parseTime(text);
}

/** Newest first. The totals cover the whole period, also when `limit` lists less of it. */
async function readHistory(
  transaction: Transaction,
  since: string | undefined,
  limit: number | undefined,
): Promise<{ payments: Payment[]; totals: Total[] }> {
  const period = await (since
    ? paymentsSince(transaction, parseSince(since))
    : latestPayments(transaction, limit ?? USUAL_LIMIT));
  const held = (await unresolvedPayments(transaction)).reverse();
  const withHeld = (payments: Payment[]): Payment[] => [
    ...new Map([...payments, ...held].map((payment) => [payment.id, payment])).values(),
  ];
  return { payments: withHeld(period.slice(0, limit)), totals: addUp(withHeld(period)) };
}

function readRefund({ status, details: { refundBaseUnits } }: Payment): bigint {
  return status === 'paid' && /^\d+$/.test(String(refundBaseUnits)) ? BigInt(String(refundBaseUnits)) : 0n;
}

const readTitle = ({ details: { title } }: Payment): string | undefined =>
  typeof title === 'string' ? title : undefined;

function addUp(payments: readonly Payment[]): Total[] {
  const totals = new Map<string, Total>();
  function getTotal(budget: string, { currency }: Payment): Total {
    const total = totals.get(budget) ?? { budget, currency, paid: 0n, held: 0n, refunded: 0n };
    totals.set(budget, total);
    return total;
  }
  for (const payment of payments) {
    const { budget, status, amount, details } = payment;
    const total = getTotal(budget, payment);
    if (status !== 'released') total[status] += BigInt(amount);
    const refund = readRefund(payment);
    if (refund > 0n)
      getTotal(typeof details.refundBudget === 'string' ? details.refundBudget : budget, payment).refunded += refund;
  }
  return [...totals.values()];
}

function toJson(payment: Payment): JsonObject {
  const { id, status, createdAt, amount, currency, budget, attempts, summary, result } = payment;
  const refund = readRefund(payment);
  return {
    id,
    status,
    time: new Date(createdAt).toISOString(),
    title: readTitle(payment),
    amountBaseUnits: amount,
    refundBaseUnits: refund > 0n ? String(refund) : undefined,
    currency: currency.symbol,
    budget,
    attempts,
    summary,
    result,
  };
}

function totalToJson({ budget, currency, paid, held, refunded }: Total): JsonObject {
  return {
    budget,
    currency: currency.symbol,
    paidBaseUnits: String(paid),
    heldBaseUnits: String(held),
    refundedBaseUnits: String(refunded),
  };
}

function formatTables(payments: readonly Payment[], totals: readonly Total[]): string {
  const rows = payments.map((payment) => {
    const { id, status, createdAt, amount, currency, summary } = payment;
    const refund = readRefund(payment);
    return [
      new Date(createdAt).toISOString().slice(0, 16).replace('T', ' '),
      status,
      formatMoney(BigInt(amount), currency),
      refund > 0n ? formatMoney(refund, currency) : '',
      id,
      clip(oneLine(readTitle(payment) ?? ''), 40),
      clip(oneLine(summary[0] ?? ''), 50),
    ];
  });
  const sums = totals.map(({ budget, currency, paid, held, refunded }) => [
    budget,
    ...[paid, held, refunded].map((amount) => formatMoney(amount, currency)),
  ]);
  const advice = 'A held payment may have been made. Check the wallet, then run: specgate spend paid|unpaid ID';
  return [
    columns([['TIME (UTC)', 'STATUS', 'AMOUNT', 'REFUND', 'ID', 'TITLE', 'WHAT'], ...rows]),
    columns([['TOTAL', 'PAID', 'HELD', 'REFUNDED'], ...sums]),
    ...(payments.some(({ status }) => status === 'held') ? [advice] : []),
  ].join('\n\n');
}

async function amend(store: Store, id: string, amendment: Amendment): Promise<number> {
  const { summary } = await findAmendable(store, id, amendment);
  print(`${summary.map(oneLine).join('\n')}\n`);
  const confirmed = await confirm(QUESTIONS[amendment]);
  if (confirmed) await amendPayment(store, id, amendment);
  print(confirmed ? 'Done.' : 'Nothing was changed.');
  return confirmed ? 0 : 1;
}
