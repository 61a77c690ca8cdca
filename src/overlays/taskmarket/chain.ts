import type { Currency } from '../../payments/money.js';

export const USDC: Currency = { symbol: 'USDC', decimals: 6 };

/** The one chain that we pay on, and the only one that the older API knows. */
export const BASE = {
  id: 8453,
  name: 'Base',
  network: 'eip155:8453',
  usdc: '0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913',
} as const;

export const TEMPO = { id: 4217, name: 'Tempo' } as const;

/** Addresses and ids come in mixed case. */
export function isSameHex(one: unknown, other: string): boolean {
  return typeof one === 'string' && one.toLowerCase() === other.toLowerCase();
}
