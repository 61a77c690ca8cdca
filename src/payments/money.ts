/** Money is an integer of base units. Decimals exist only at the edges, as text. */
export interface Currency {
  readonly symbol: string;
  readonly decimals: number;
}

/** Nothing when `amount` is negative, is no plain decimal, or is finer than one base unit. It never rounds. */
export function toBaseUnits(amount: number | string, { decimals }: Currency): bigint | undefined {
  const [, whole, fraction = ''] = /^(\d{1,30})(?:\.(\d{1,30}))?$/.exec(String(amount)) ?? [];
  if (whole === undefined || /[^0]/.test(fraction.slice(decimals))) return undefined;
  return BigInt(whole + fraction.slice(0, decimals).padEnd(decimals, '0'));
}

/** The shortest exact decimal, such as `2.5`. */
export function toDecimal(baseUnits: bigint, { decimals }: Currency): string {
  const unit = 10n ** BigInt(decimals);
  const fraction = String(baseUnits % unit)
    .padStart(decimals, '0')
    .replace(/0+$/, '');
  return fraction ? `${baseUnits / unit}.${fraction}` : String(baseUnits / unit);
}

export function formatMoney(baseUnits: bigint, currency: Currency): string {
  return `${toDecimal(baseUnits, currency)} ${currency.symbol}`;
}
