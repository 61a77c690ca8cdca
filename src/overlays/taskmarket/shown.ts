/** Tasks as the model sees them: with a title, their chain, and amounts beside their base units. */
import { clip } from '../../common/text.js';
import { inUsdc } from './amounts.js';
import { BASE, TEMPO } from './chain.js';
import type { Task } from './types.js';

interface Additions {
  readonly title: string;
  readonly chainId: number;
  readonly chain: string;
  readonly rewardUsdc?: string;
  readonly netRewardUsdc?: string;
  /** Tempo pays in OUSD, which has as many decimals as USDC. */
  readonly rewardOusd?: string;
}

export type Shown<T extends Task> = Additions & T;

const LONGEST_TITLE = 120;

/** A task has no title of its own. */
export function deriveTitle({ description }: Pick<Task, 'description'>): string {
  const title = clip(/[^#\s].*/.exec(description ?? '')?.[0].trim() ?? '', LONGEST_TITLE);
  // Half of a secret would not be recognised, so a long word that the cut went through is left out.
  return title.length < LONGEST_TITLE ? title : title.replace(/(?<=\s)[!-~]{8,}\u2026$/, '…');
}

export function shown<T extends Task>(task: T): Shown<T> {
  const chainId = task.chainId ?? BASE.id;
  return { ...task, title: deriveTitle(task), chainId, ...chainAndAmounts(chainId, task) };
}

function chainAndAmounts(chainId: number, { reward, netReward }: Task): Omit<Additions, 'title' | 'chainId'> {
  if (chainId === BASE.id) return { chain: BASE.name, rewardUsdc: inUsdc(reward), netRewardUsdc: inUsdc(netReward) };
  return chainId === TEMPO.id ? { chain: TEMPO.name, rewardOusd: inUsdc(reward) } : { chain: 'unknown' };
}
