/** How a worker enters for a task: a claim, a pitch or a bid. */
import { quoted } from '../../policy/question.js';
import { inUsdc, readBaseUnits, usdc } from './amounts.js';
import { isSameHex } from './chain.js';
import { describeDeadlines, hasPassed } from './deadlines.js';
import type { Plan } from './order.js';
import { isOnClock } from './selection.js';
import { feePlan, refuse, requireStatus, type Situation } from './task-rules.js';
import type { OwnBid, Pitch, TaskDetail } from './types.js';

const WAY_IN = new Map([
  ['claim', 'Claim it.'],
  ['pitch', 'Pitch for it.'],
  ['auction', 'Bid on it.'],
]);

export const describeWayIn = ({ mode }: TaskDetail): string => WAY_IN.get(mode) ?? 'Submit the work straight away.';

export function refuseOwnTask({ task, wallet }: Situation): void {
  if (isSameHex(task.requester, wallet)) refuse('This wallet posted the task, and would only be paying itself.');
}

/** What a person should know before the wallet takes work on or hands it in. */
export function describeProspects(task: TaskDetail): string[] {
  const isRestricted = Boolean(task.identity?.length || task.verifiedBy?.length);
  return [
    ...(isRestricted ? ['Only certain verified workers may do this task. TaskMarket refuses any other.'] : []),
    ...describeDeadlines(task),
  ];
}

export function planClaim(situation: Situation): Plan {
  const { task, taskId } = situation;
  requireOpenEntry(situation, 'claim', task.expiryTime);
  const lines = [`Claim this task, for a reward of ${describeReward(task)}.`, ...describeProspects(task)];
  return feePlan(situation, { action: 'claim', taskId }, { lines });
}

export function planPitch(
  { text, estimatedHours }: { readonly text: string; readonly estimatedHours?: number },
  situation: Situation,
  pitches: readonly Pitch[],
): Plan {
  const { task, taskId, wallet } = situation;
  requireOpenEntry(situation, 'pitch', task.pitchDeadline);
  if (pitches.some(({ workerAddress }) => isSameHex(workerAddress, wallet))) {
    refuse('This wallet has pitched for this task, and a worker may pitch only once.');
  }
  const lines = [
    `Pitch for this task, whose reward is ${describeReward(task)}. A pitch is public, and cannot be changed.`,
    `Pitch: ${quoted(text)}`,
    ...(estimatedHours ? [`Estimate: ${estimatedHours} hours.`] : []),
    ...describeProspects(task),
  ];
  const request = { action: 'pitch', taskId, pitchText: text, estimatedDuration: estimatedHours } as const;
  return feePlan(situation, request, { flags: { text, duration: estimatedHours }, lines });
}

/** `price` is the least that the wallet will work for. */
export function planBid(price: bigint, situation: Situation, ownBids: readonly OwnBid[]): Plan {
  const { task, taskId } = situation;
  requireOpenEntry(situation, 'auction', task.bidDeadline);
  const most = readBaseUnits(task.maxPrice ?? task.reward, 'maximum price');
  if (price > most) refuse(`This auction pays ${usdc(most)} at most.`);
  if (isOnClock(task)) return planClockBid(price, situation);

  const own = ownBids.find((bid) => isSameHex(bid.taskId, taskId));
  const [toBeat, whose] =
    task.auctionType === 'english' ? [task.currentLowestBid, 'the lowest'] : [own?.myBidPrice, "this wallet's last"];
  if (toBeat && price >= readBaseUnits(toBeat, 'bid')) {
    refuse(`A bid must be lower than ${whose}, which is ${inUsdc(toBeat)} USDC.`);
  }
  const lines = [
    `Bid ${usdc(price)} for this task, less any platform fee. The lowest bid wins, and a bid cannot be withdrawn.`,
    ...describeProspects(task),
  ];
  const request = { action: 'bid', taskId, price: String(price) } as const;
  return feePlan(situation, request, { flags: { price: inUsdc(request.price) }, lines });
}

/** The clock moves between the preview and the write, so TaskMarket is given the floor. */
function planClockBid(floor: bigint, situation: Situation): Plan {
  const { task, taskId } = situation;
  const clock = readBaseUnits(task.currentAuctionPrice, 'price');
  if (clock < floor) {
    const trend = task.auctionType === 'dutch' ? 'It only falls' : 'It rises, so try later';
    refuse(`The price is now ${usdc(clock)}, which is under your ${usdc(floor)}. ${trend}.`);
  }
  const lines = [
    `Take this task at its clock's price, now ${usdc(clock)}, and never under ${usdc(floor)}, less any platform fee.`,
    ...describeProspects({ ...task, status: 'claimed' }),
  ];
  const request = { action: 'auction-accept', taskId, minPrice: String(floor) } as const;
  return feePlan(situation, request, { flags: { 'min-price': inUsdc(request.minPrice) }, lines });
}

function requireOpenEntry(situation: Situation, mode: string, closes: string | null | undefined): void {
  const { task } = situation;
  refuseOwnTask(situation);
  if (task.mode !== mode) refuse(`This task is in ${quoted(task.mode)} mode. ${describeWayIn(task)}`);
  requireStatus(task, ['open']);
  if (hasPassed(closes) || hasPassed(task.expiryTime)) refuse('The deadline for entering has passed.');
  refuseStake(task);
}

/** A stake can be lost, and no cap covers it. */
export function refuseStake({ stakeRequired, stakeBps, termsAmounts, pendingActions }: TaskDetail): void {
  const claim = pendingActions?.find(({ action }) => action === 'claim');
  const amounts = [stakeBps, termsAmounts?.stakeAmount, claim?.paymentAmount];
  if (!stakeRequired && !claim?.requiresPayment && !amounts.some((amount) => Number(amount) > 0)) return;
  refuse(
    'This task asks its worker for a stake, which specgate never pays. The operator can take it on with the CLI, ' +
      'as in "taskmarket task claim --yes".',
  );
}

function describeReward({ reward, netReward }: TaskDetail): string {
  return usdc(readBaseUnits(netReward ?? reward, 'reward'));
}
