/** What every TaskMarket write shares: the wallet, the balance, the quote and the CLI. */
import { CallError } from '../../common/errors.js';
import { isObject } from '../../common/json.js';
import type { Offer, Payment } from '../../payments/ledger.js';
import type { Outcome, Payer } from '../../payments/pay-once.js';
import type { CallContext } from '../../tools/index.js';
import { readBaseUnits, usdc } from './amounts.js';
import { BASE, isSameHex } from './chain.js';
import type { Cli } from './cli.js';
import { refuseStake } from './entry.js';
import { findResult } from './evidence.js';
import type { Order, Plan, Request } from './order.js';
import { refuseBadQuote, refuseOldCli } from './quote.js';
import { getBalance } from './reads.js';
import { findSubmitted, refuseDelivery, showsAllWork } from './submit.js';
import { refuse, refuseOtherChain, type Situation, submissionsBy } from './task-rules.js';

/** Gets the wallet's address while it is being read, so that its own reads can run meanwhile. */
type Planner = (wallet: Promise<string>) => Promise<Plan>;
type Submit = Extract<Request, { action: 'submit' }>;

export interface TaskmarketPayer extends Omit<Payer<Order, CallContext>, 'budget'> {
  makeOffer(planner: Planner, context: CallContext): Promise<Offer<Order>>;
  offerOnTask(
    taskId: string,
    context: CallContext,
    plan: (situation: Situation) => Plan | Promise<Plan>,
  ): Promise<Offer<Order>>;
}

/** What the pairs that cost a fee have in common. */
export interface FeePair extends TaskmarketPayer, Pick<Payer<Order, CallContext>, 'budget'> {
  readonly target: string;
  readonly tokenLifeMs: number;
  readonly epoch?: string;
}

/** For the reads around a payment. */
const AFTERMATH_MS = 60_000;

export function createPayer(cli: Cli, baseUrl: string): TaskmarketPayer {
  // A refused version is asked for again, so that an upgrade needs no restart.
  let acceptedVersion: string | undefined;
  async function usableVersion(context: CallContext, request?: Request): Promise<string> {
    const version = acceptedVersion ?? (await cli.version(context));
    acceptedVersion = undefined;
    refuseOldCli(version, baseUrl, request);
    acceptedVersion = version;
    return version;
  }

  const find: NonNullable<TaskmarketPayer['findResult']> = async (payment, context) =>
    payment.order.baseUrl === baseUrl ? findResult(payment, cli, context) : undefined;

  async function makeOffer(planner: Planner, context: CallContext): Promise<Offer<Order>> {
    await usableVersion(context);
    const reading = cli.wallet(context);
    const [wallet, { cost, mayBeFree, summary, details, request, argv }] = await Promise.all([
      reading,
      planner(reading),
    ]);
    await usableVersion(context, request);
    if (cost > 0n && !mayBeFree) await requireBalance(wallet, cost, context);
    const total = `Wallet ${wallet} pays ${usdc(cost)} ${mayBeFree ? 'at most' : 'in all'}, on ${BASE.name} (chain ${BASE.id}).`;
    return {
      amount: String(cost),
      summary: [...summary, total],
      details: { ...details, wallet, chainId: BASE.id, costBaseUnits: String(cost) },
      order: { request, argv, wallet, baseUrl },
    };
  }

  return {
    attemptMs: cli.paymentTimeoutMs + AFTERMATH_MS,
    findResult: find,
    makeOffer,

    offerOnTask: (taskId, context, plan) =>
      makeOffer(async (reading) => {
        const [wallet, task] = await Promise.all([reading, cli.read('task get', context, taskId)]);
        refuseOtherChain(task);
        return plan({ taskId, task, wallet });
      }, context),

    async verify({ amount, order }, context) {
      const [version, wallet] = await Promise.all([usableVersion(context, order.request), cli.wallet(context)]);
      if (!isSameHex(wallet, order.wallet)) {
        throw new CallError(
          'WALLET_CHANGED',
          `The preview was for wallet ${order.wallet}, and the CLI now holds ${wallet}. Nothing was paid.`,
        );
      }
      await refuseChange(order, cli, context);
      await refuseBadQuote(order, BigInt(amount), version, context).catch((error) => {
        acceptedVersion = undefined;
        throw error;
      });
    },

    async pay(payment, context) {
      const { request, argv } = payment.order;
      if (request.action === 'submit') return submitOnce(request, payment, cli, context);
      const outcome = await cli.pay(argv, payment.id);
      if (outcome.status !== 'paid' || request.action !== 'create') return outcome;
      if (isObject(outcome.result.data) && outcome.result.data.taskId) return outcome;
      // A reused key, or a task that is still being recorded, gives no id.
      const result = await find(payment, context).catch(() => undefined);
      const note = 'The task is paid for, but its id is not known yet. Search for it by its requester.';
      return { status: 'paid', result: result ?? { ...outcome.result, note } };
    },
  };
}

async function requireBalance(wallet: string, cost: bigint, context: CallContext): Promise<void> {
  const balance = readBaseUnits((await getBalance(wallet, context)).balanceBaseUnits, 'balance');
  if (balance >= cost) return;
  const cause = `This costs ${usdc(cost)}, and wallet ${wallet} holds ${usdc(balance)} on ${BASE.name}.`;
  throw new CallError('INSUFFICIENT_BALANCE', `${cause} Nothing was paid. Ask the user to fund it.`);
}

/** Checks again what the person approved, where the command itself cannot hold TaskMarket to it. */
async function refuseChange({ request, wallet }: Order, cli: Cli, context: CallContext): Promise<void> {
  if (request.action === 'claim') refuseStake(await cli.read('task get', context, request.taskId));
  if (request.action === 'accept' && request.reviewedId) {
    const [latest] = submissionsBy(request.worker, await cli.submissions(request.taskId, context));
    if (latest.id !== request.reviewedId)
      refuse('The worker has delivered again since the preview. Read that, then preview again.');
  }
  if (request.action === 'submit') {
    const { taskId, files } = request;
    const { requireIntact } = await import('./uploads.js');
    const [task] = await Promise.all([cli.read('task get', context, taskId), requireIntact(files)]);
    refuseDelivery({ taskId, task, wallet });
  }
}

/** A second attempt goes only when the first is shown not to have landed. */
async function submitOnce(
  { taskId, files }: Submit,
  { id, attempts, order: { argv, wallet } }: Payment<Order>,
  cli: Cli,
  context: CallContext,
): Promise<Outcome> {
  if (attempts > 1) {
    // The list first, so that a submission which lands between the two reads makes them disagree.
    const submissions = await cli.submissions(taskId, context);
    const landed = findSubmitted(files, wallet, submissions);
    if (landed) return { status: 'paid', result: { ok: true, data: { submissionId: landed.id } } };
    if (!showsAllWork({ taskId, task: await cli.read('task get', context, taskId), wallet }, submissions)) {
      const reason =
        "Some of this task's submissions are hidden, so the first attempt may be among them. Nothing was sent again.";
      return { status: 'held', reason };
    }
  }
  const outcome = await cli.pay(argv, id);
  const { discardCopies } = await import('./uploads.js');
  // What is left behind is swept up later.
  if (outcome.status === 'paid') await discardCopies(files).catch(() => undefined);
  return outcome;
}
