import { existsSync } from 'node:fs';
import { CallError, getMessage } from '../../common/errors.js';
import { isObject } from '../../common/json.js';
import { readText } from '../../common/read-text.js';
import type { Budget } from '../../payments/budget.js';
import { toBaseUnits } from '../../payments/money.js';
import type { Host } from '../../tools/index.js';
import { USDC } from './chain.js';
import { taskmarketSettings as table } from './settings.js';

export const REWARDS = 'TaskMarket rewards';

export interface Budgets {
  readonly rewards: Budget & { readonly perPayment: bigint };
  /** Apart from the rewards, so that a task which used up the day's cap can still be awarded. */
  readonly fees: Budget;
}

export function readBudgets({ settings, sandbox }: Host): Budgets {
  const cap = (amount: number | string): bigint => toBaseUnits(amount, USDC) ?? 0n;
  const formerLedger = settings.get(table.spendStateFile);
  return {
    rewards: {
      name: REWARDS,
      currency: USDC,
      perPayment: cap(settings.get(table.maxTaskRewardUsdc)),
      perPaymentCode: 'TASK_CAP_EXCEEDED',
      perDay: cap(settings.get(table.maxDailySpendUsdc)),
      spentElsewhere: sandbox ? undefined : () => spentToday(formerLedger),
    },
    fees: { name: 'TaskMarket fees', currency: USDC, perDay: cap(settings.get(table.maxDailyFeesUsdc)) },
  };
}

/** taskmarket-mcp keeps `{date, spentUsdc}`, by UTC day and in floating point. */
function spentToday(file: string): { period: string; total: bigint } | undefined {
  if (!existsSync(file)) return undefined;
  try {
    const content: unknown = JSON.parse(readText(file));
    const { date, spentUsdc } = isObject(content) ? content : {};
    const total = typeof spentUsdc === 'number' ? toBaseUnits(spentUsdc.toFixed(USDC.decimals), USDC) : undefined;
    if (typeof date !== 'string' || total === undefined) throw new Error('expected a date and spentUsdc');
    return date === new Date().toISOString().slice(0, 10) ? { period: date, total } : undefined;
  } catch (error) {
    const cause = `${file} cannot be read (${getMessage(error)}), so today's spending is unknown. Nothing was paid.`;
    throw new CallError('SPEND_STATE_UNREADABLE', `${cause} The operator should repair or remove that file.`);
  }
}
