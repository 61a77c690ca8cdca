/** What every TaskMarket write shares: the wallet, the balance, the quote and the CLI. */
import { CallError } from '../../common/errors.js';
import { isObject, type JsonObject } from '../../common/json.js';
import type { Offer, Payment } from '../../payments/ledger.js';
import type { Outcome } from '../../payments/pay-once.js';
import type { CallContext } from '../../tools/index.js';
import { readBaseUnits, usdc } from './amounts.js';
import { BASE, isSameHex } from './chain.js';
import type { Cli } from './cli.js';
import { findResult } from './evidence.js';
import type { Order, Plan } from './order.js';
import { refuseBadQuote, refuseOldCli } from './quote.js';
import { getBalance } from './reads.js';

/** Gets the wallet's address while it is being read, so that its own reads can run meanwhile. */
type Planner = (wallet: Promise<string>) => Promise<Plan>;

export interface TaskmarketPayer {
  readonly attemptMs: number;
  offerOf(planner: Planner, context: CallContext): Promise<Offer<Order>>;
  verify(offer: Offer<Order>, context: CallContext): Promise<void>;
  pay(payment: Payment<Order>, context: CallContext): Promise<Outcome>;
  findResult(payment: Payment<Order>, context: CallContext): Promise<JsonObject | undefined>;
}

/** For the reads that follow a payment. */
const AFTERMATH_MS = 60_000;

export function createPayer(cli: Cli, baseUrl: string): TaskmarketPayer {
  // A refused version is asked for again, so that an upgrade needs no restart.
  let acceptedVersion: string | undefined;
  async function usableVersion(context: CallContext): Promise<string> {
    const version = acceptedVersion ?? (await cli.version(context));
    refuseOldCli(version, baseUrl);
    acceptedVersion = version;
    return version;
  }

  const find: TaskmarketPayer['findResult'] = async (payment, context) =>
    payment.order.baseUrl === baseUrl ? findResult(payment, cli, context) : undefined;

  return {
    attemptMs: cli.paymentTimeoutMs + AFTERMATH_MS,
    findResult: find,

    async offerOf(planner, context) {
      await usableVersion(context);
      const reading = cli.wallet(context);
      const [wallet, { cost, summary, details, request, argv }] = await Promise.all([reading, planner(reading)]);
      const balance = readBaseUnits((await getBalance(wallet, context)).balanceBaseUnits, 'balance');
      if (balance < cost) {
        const cause = `This costs ${usdc(cost)}, and wallet ${wallet} holds ${usdc(balance)} on ${BASE.name}.`;
        throw new CallError('INSUFFICIENT_BALANCE', `${cause} Nothing was paid. Ask the user to fund it.`);
      }
      return {
        amount: String(cost),
        summary: [...summary, `Wallet ${wallet} pays ${usdc(cost)} in all, on ${BASE.name} (chain ${BASE.id}).`],
        details: { ...details, wallet, chainId: BASE.id, costBaseUnits: String(cost) },
        order: { request, argv, wallet, baseUrl },
      };
    },

    async verify({ amount, order }, context) {
      const [version, wallet] = await Promise.all([usableVersion(context), cli.wallet(context)]);
      if (!isSameHex(wallet, order.wallet)) {
        throw new CallError(
          'WALLET_CHANGED',
          `The preview was for wallet ${order.wallet}, and the CLI now holds ${wallet}. Nothing was paid.`,
        );
      }
      await refuseBadQuote(order.request, BigInt(amount), version, context).catch((error) => {
        acceptedVersion = undefined;
        throw error;
      });
    },

    async pay(payment, context) {
      const outcome = await cli.pay(payment.order.argv, payment.id);
      if (outcome.status !== 'paid' || payment.order.request.action !== 'create') return outcome;
      if (isObject(outcome.result.data) && outcome.result.data.taskId) return outcome;
      // A reused key, or a task that is still being recorded, gives no id.
      const result = await find(payment, context).catch(() => undefined);
      const note = 'The task is paid for, but its id is not known yet. Search for it by its requester.';
      return { status: 'paid', result: result ?? { ...outcome.result, note } };
    },
  };
}
