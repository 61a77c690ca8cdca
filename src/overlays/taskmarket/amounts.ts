import { CallError } from '../../common/errors.js';
import { invalid } from '../../http/failures.js';
import { formatMoney, toBaseUnits, toDecimal } from '../../payments/money.js';
import { USDC } from './chain.js';

const isBaseUnits = (value: unknown): value is string => typeof value === 'string' && /^\d{1,78}$/.test(value);

/** An upstream's amount as an exact decimal, such as `2.5`. Nothing when it is no amount. */
export function inUsdc(baseUnits: unknown): string | undefined {
  return isBaseUnits(baseUnits) ? toDecimal(BigInt(baseUnits), USDC) : undefined;
}

/** An upstream's amount that a payment depends on. */
export function readBaseUnits(value: unknown, what: string): bigint {
  if (isBaseUnits(value)) return BigInt(value);
  throw new CallError('UPSTREAM_ERROR', `TaskMarket's answer holds no valid ${what}. Nothing was paid. Try later.`);
}

/** An argument's amount, in base units. */
export function parseUsdc(name: string, amount: number): bigint {
  const units = toBaseUnits(amount, USDC);
  if (units === undefined) throw invalid(`"${name}" can have at most ${USDC.decimals} decimals.`);
  return units;
}

export const usdc = (baseUnits: bigint): string => formatMoney(baseUnits, USDC);

/** For the fields that hold a number. Nothing is computed from it. */
export const usdcNumber = (baseUnits: bigint): number => Number(toDecimal(baseUnits, USDC));
