/** TaskMarket's five payments, each a preview and its write. */
import { api } from '../../../generated/taskmarket/operations.js';
import { refuseOverCap } from '../../payments/budget.js';
import { confirmedPair } from '../../payments/confirmed-pair.js';
import type { Offer } from '../../payments/ledger.js';
import { argumentsOf, type CallContext, required, type Tool } from '../../tools/index.js';
import { usdcNumber } from './amounts.js';
import { awardArguments, identifyAward, namesOtherWork, planAward } from './award.js';
import type { Budgets } from './budgets.js';
import type { Cli } from './cli.js';
import { buildTaskBody, createArguments, identifyTask, planTask } from './create.js';
import type { Order, Plan } from './order.js';
import type { TaskmarketPayer } from './payer.js';
import { requireRows } from './reads.js';
import { planCancellation, planRefund, planRejection } from './reclaim.js';
import { refuseOtherChain, type Situation } from './task-rules.js';
import type { Submission } from './types.js';

interface Parts {
  readonly cli: Cli;
  readonly payer: TaskmarketPayer;
  readonly budgets: Budgets;
  readonly target: string;
  readonly tokenLifeMs: number;
  readonly epoch?: string;
}

export function writeTools({
  cli,
  payer,
  budgets: { rewards, fees },
  target,
  tokenLifeMs,
  epoch,
}: Parts): Record<string, Tool> {
  const forAFee = { ...payer, target, tokenLifeMs, epoch, budget: fees };
  const { taskId, worker } = argumentsOf(api, 'POST /tasks/{taskId}/reject-submission', ['taskId', 'worker']);
  const byTask = (args: { taskId: string }): string => args.taskId.toLowerCase();

  function onTask(
    id: string,
    context: CallContext,
    plan: (situation: Situation) => Plan | Promise<Plan>,
  ): Promise<Offer<Order>> {
    return payer.offerOf(async (reading) => {
      const [wallet, task] = await Promise.all([reading, cli.read('task get', context, id)]);
      refuseOtherChain(task);
      return plan({ taskId: id, task, wallet });
    }, context);
  }
  const readSubmissions = async (id: string, context: CallContext): Promise<Submission[]> =>
    requireRows(await cli.read('task submissions', context, id));

  return {
    ...confirmedPair({
      ...forAFee,
      budget: rewards,
      name: 'create_task',
      description:
        'Preview posting a task, whose reward goes into escrow. An auction needs auctionType, and a private task allowedViewers.',
      arguments: createArguments,
      identify: identifyTask,
      async offer(args, context) {
        const plan = planTask(buildTaskBody(args));
        // The caps are known at once, and the wallet only after a second or two.
        await context.store.transact((transaction) => refuseOverCap(transaction, rewards, plan.cost));
        return payer.offerOf(async () => plan, context);
      },
      describeUsage: ({ spent, held }) => ({
        maxTaskRewardUsdc: usdcNumber(rewards.perPayment),
        spentTodayUsdc: usdcNumber(spent + held),
        maxDailySpendUsdc: usdcNumber(rewards.perDay),
      }),
    }),
    ...confirmedPair({
      ...forAFee,
      name: 'award_submissions',
      description: "Preview paying your task's escrow to its winners. A claim, pitch or auction task has one.",
      arguments: awardArguments,
      identify: identifyAward,
      contradicts: namesOtherWork,
      offer: (args, context) =>
        onTask(args.taskId, context, async (situation) =>
          planAward(args, situation, await readSubmissions(args.taskId, context)),
        ),
    }),
    ...confirmedPair({
      ...forAFee,
      name: 'reject_submission',
      description: "Preview rejecting all of one worker's submissions to your bounty or benchmark.",
      arguments: {
        taskId,
        worker,
        reason: required({ type: 'string', minLength: 1, maxLength: 2000, description: 'For the user and the ledger' }),
      },
      identify: (args) => [byTask(args), args.worker.toLowerCase()],
      offer: (args, context) =>
        onTask(args.taskId, context, async (situation) =>
          planRejection(args, situation, await readSubmissions(args.taskId, context)),
        ),
    }),
    ...confirmedPair({
      ...forAFee,
      name: 'cancel_task',
      description:
        'Preview cancelling your open task, to get its escrow back. It must have no bids or unrejected work.',
      arguments: { taskId },
      identify: byTask,
      offer: (args, context) => onTask(args.taskId, context, planCancellation),
    }),
    ...confirmedPair({
      ...forAFee,
      name: 'refund_expired_task',
      description: 'Preview getting back the escrow of a task that is past its deadline with no unrejected work.',
      arguments: { taskId },
      identify: byTask,
      offer: (args, context) => onTask(args.taskId, context, planRefund),
    }),
  };
}
