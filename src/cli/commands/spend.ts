import { readStoreOptions } from '../../app/config.js';
import { ConfigError } from '../../common/errors.js';
import type { JsonObject } from '../../common/json.js';
import { clip } from '../../common/text.js';
import {
  allowRepeat,
  findPayment,
  latestPayments,
  measureTimeLeft,
  type Payment,
  settle,
  unresolvedPayments,
} from '../../payments/ledger.js';
import { formatMoney } from '../../payments/money.js';
import { oneLine } from '../../privacy/invisible.js';
import type { Setting } from '../../settings/setting.js';
import { wholeNumber } from '../../settings/types.js';
import { openStore, type Store, type Transaction } from '../../store/store.js';
import type { CommandContext } from '../command.js';
import { readCommandLine } from '../command-line.js';
import { confirm, requireTerminal } from '../confirm.js';
import { columns, jsonFlag, print, wantsJson } from '../terminal.js';

export const help = `  specgate spend             The latest payments (--limit N), and all whose outcome is unknown
  specgate spend paid ID     Record that a held payment was made
  specgate spend unpaid ID   Record that it was not, which frees its money and its request
  specgate spend repeat ID   Let a paid request be paid for again within its 24 hours

Check the wallet's history before you settle a payment. The last three ask you, so they need a terminal.
Prints JSON when piped, or with --json. --sandbox shows the rehearsals, and --state-dir another ledger.`;

const limitFlag = {
  description: 'How many payments to show',
  type: wholeNumber(1, 1_000_000),
  default: 20,
  flag: '--limit N',
} as const satisfies Setting;

interface Change {
  /** The status that a payment must have. */
  readonly from: Payment['status'];
  readonly question: string;
  apply(transaction: Transaction, payment: Payment): Promise<unknown>;
}

const CHANGES = new Map<string, Change>([
  [
    'paid',
    {
      from: 'held',
      question: 'Record it as paid?',
      apply: (transaction, payment) =>
        settle(transaction, payment, { status: 'paid', result: { note: 'The operator recorded this as paid.' } }),
    },
  ],
  [
    'unpaid',
    {
      from: 'held',
      question: 'Record it as never paid? If it was paid, the same request can then pay a second time.',
      async apply(transaction, payment) {
        // A payment can outlive the server that began it.
        const seconds = Math.ceil(measureTimeLeft(payment, transaction.now) / 1000);
        if (seconds > 0) throw new ConfigError(`It may still be under way. Wait ${seconds} seconds, then check again.`);
        await settle(transaction, payment, { status: 'released' });
      },
    },
  ],
  ['repeat', { from: 'paid', question: 'Let the same request be paid for again?', apply: allowRepeat }],
]);

export async function run(argv: readonly string[], context: CommandContext): Promise<number> {
  const { names, settings } = await readCommandLine(argv, context, [jsonFlag, limitFlag]);
  const store = openStore(readStoreOptions(settings));
  const [verb, id, more] = names;
  if (verb === undefined) {
    const payments = await store.transact((transaction) => readHistory(transaction, settings.get(limitFlag)));
    print(wantsJson(settings) ? JSON.stringify({ payments: payments.map(toJson) }) : formatTable(payments, store));
    return 0;
  }
  const change = CHANGES.get(verb);
  if (!change || id === undefined || more !== undefined) throw new ConfigError(`Use one of these:\n${help}`);
  requireTerminal(`spend ${verb}`);
  return amend(store, id, change);
}

/** Newest first. */
async function readHistory(transaction: Transaction, limit: number): Promise<Payment[]> {
  const all = [...(await latestPayments(transaction, limit)), ...(await unresolvedPayments(transaction)).reverse()];
  return [...new Map(all.map((payment) => [payment.id, payment])).values()];
}

function toJson({ id, status, createdAt, amount, currency, budget, attempts, summary, result }: Payment): JsonObject {
  const time = new Date(createdAt).toISOString();
  return { id, status, time, amountBaseUnits: amount, currency: currency.symbol, budget, attempts, summary, result };
}

function formatTable(payments: readonly Payment[], { location }: Store): string {
  if (payments.length === 0) return `No payments in ${location}.`;
  const rows = payments.map(({ id, status, createdAt, amount, currency, summary }) => [
    new Date(createdAt).toISOString().slice(0, 16).replace('T', ' '),
    status,
    formatMoney(BigInt(amount), currency),
    id,
    clip(oneLine(summary[0] ?? ''), 70),
  ]);
  const table = columns([['TIME (UTC)', 'STATUS', 'AMOUNT', 'ID', 'WHAT'], ...rows]);
  const advice = 'A held payment may have been made. Check the wallet, then run: specgate spend paid|unpaid ID';
  return payments.some(({ status }) => status === 'held') ? `${table}\n\n${advice}` : table;
}

async function amend(store: Store, id: string, { from, question, apply }: Change): Promise<number> {
  async function find(transaction: Transaction): Promise<Payment> {
    const payment = await findPayment(transaction, id.toLowerCase());
    if (!payment) throw new ConfigError(`There is no payment ${id} in ${store.location}. "specgate spend" lists them.`);
    if (payment.status !== from)
      throw new ConfigError(`Payment ${id} is ${payment.status}, and this is for one that is ${from}.`);
    return payment;
  }
  const { summary } = await store.transact(find);
  print(`${summary.map(oneLine).join('\n')}\n`);
  const confirmed = await confirm(question);
  if (confirmed) await store.transact(async (transaction) => apply(transaction, await find(transaction)));
  print(confirmed ? 'Done.' : 'Nothing was changed.');
  return confirmed ? 0 : 1;
}
