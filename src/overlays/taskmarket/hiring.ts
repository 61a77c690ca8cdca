/** A requester's writes, each a preview and its write. */
import { api } from '../../../generated/taskmarket/operations.js';
import { refuseOverCap } from '../../payments/budget.js';
import { confirmedPair } from '../../payments/confirmed-pair.js';
import { argumentsOf, required, type Tool } from '../../tools/index.js';
import { usdcNumber } from './amounts.js';
import { awardArguments, identifyAward, namesOtherWork, planAward } from './award.js';
import type { Budgets } from './budgets.js';
import { isSameHex } from './chain.js';
import type { Cli } from './cli.js';
import { buildTaskBody, createArguments, identifyTask, planTask } from './create.js';
import { wasWithdrawn } from './evidence.js';
import type { FeePair } from './payer.js';
import { isStanding, readPitches } from './reads.js';
import { planCancellation, planRefund, planRejection } from './reclaim.js';
import { planAuctionClose, planPitchChoice, planRating, refuseSelection } from './selection.js';
import { refuseSecret } from './task-rules.js';
import { requireRows } from './types.js';

export function hiringTools(forAFee: FeePair, cli: Cli, { rewards }: Budgets): Record<string, Tool> {
  const { makeOffer, offerOnTask } = forAFee;
  const { taskId, worker, rating, feedbackText } = argumentsOf(api, 'POST /tasks/{taskId}/rate', [
    'taskId',
    'worker',
    'rating',
    'feedbackText',
  ]);
  const { pitchId } = argumentsOf(api, 'POST /tasks/{taskId}/pitches/select', ['pitchId']);
  const byTask = (args: { taskId: string }): string => args.taskId.toLowerCase();

  return {
    ...confirmedPair({
      ...forAFee,
      budget: rewards,
      name: 'create_task',
      description:
        'Preview posting a task, whose reward goes into escrow. An auction needs auctionType, and a private task allowedViewers.',
      arguments: createArguments,
      identify: identifyTask,
      isUndone: (payment, context) => wasWithdrawn(payment, cli, context),
      async offer(args, context) {
        const plan = planTask(buildTaskBody(args));
        // The caps are known at once, and the wallet only after a second or two.
        await context.store.transact((transaction) => refuseOverCap(transaction, rewards, plan.cost));
        return makeOffer(async () => plan, context);
      },
      describeUsage: ({ spent, held }) => ({
        maxTaskRewardUsdc: usdcNumber(rewards.perPayment),
        spentTodayUsdc: usdcNumber(spent + held),
        maxDailySpendUsdc: usdcNumber(rewards.perDay),
      }),
    }),
    ...confirmedPair({
      ...forAFee,
      name: 'select_worker',
      description: 'Preview giving your task to the worker of one pitch, or with no pitchId to the lowest bidder.',
      arguments: { taskId, pitchId: { ...pitchId, required: false as const } },
      untrusted: ['summary'],
      identify: (args) => [byTask(args), args.pitchId],
      offer: (args, context) =>
        offerOnTask(args.taskId, context, async (situation) => {
          refuseSelection(args.pitchId, situation);
          if (args.pitchId)
            return planPitchChoice(args.pitchId, situation, await readPitches(situation.task, context, cli));
          const bids = await context.request(api, 'GET /tasks/{taskId}/bids', { taskId: args.taskId });
          return planAuctionClose(situation, requireRows(bids));
        }),
    }),
    ...confirmedPair({
      ...forAFee,
      name: 'award_submissions',
      description: "Preview paying your task's escrow to its winners. A claim, pitch or auction task has one.",
      arguments: awardArguments,
      untrusted: ['summary'],
      identify: identifyAward,
      contradicts: namesOtherWork,
      offer: (args, context) =>
        offerOnTask(args.taskId, context, async (situation) =>
          planAward(args, situation, await cli.submissions(args.taskId, context)),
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
      // The worker has handed in more since.
      isUndone: async ({ order: { request } }, context) =>
        request.action === 'reject-submission' &&
        (await cli.submissions(request.taskId, context)).some(
          (work) => isStanding(work) && isSameHex(work.workerAddress, request.worker),
        ),
      offer: (args, context) =>
        offerOnTask(args.taskId, context, async (situation) =>
          planRejection(args, situation, await cli.submissions(args.taskId, context)),
        ),
    }),
    ...confirmedPair({
      ...forAFee,
      name: 'rate_worker',
      description: 'Preview rating a worker whom you awarded. A rating is public and final.',
      arguments: { taskId, worker, rating, feedback: feedbackText },
      identify: (args) => [byTask(args), args.worker.toLowerCase(), args.rating, args.feedback || ''],
      async offer(args, context) {
        refuseSecret('"feedback"', args.feedback ?? '', context);
        return offerOnTask(args.taskId, context, (situation) => planRating(args, situation));
      },
    }),
    ...confirmedPair({
      ...forAFee,
      name: 'cancel_task',
      description:
        'Preview cancelling your open task, to get its escrow back. It must have no bids or unrejected work.',
      arguments: { taskId },
      identify: byTask,
      offer: (args, context) => offerOnTask(args.taskId, context, planCancellation),
    }),
    ...confirmedPair({
      ...forAFee,
      name: 'refund_expired_task',
      description: 'Preview getting back the escrow of a task that is past its deadline with no unrejected work.',
      arguments: { taskId },
      identify: byTask,
      offer: (args, context) => offerOnTask(args.taskId, context, planRefund),
    }),
  };
}
