import type { Offer } from '../../payments/ledger.js';
import type { ArgumentsOf } from './types.js';

/** The request that the CLI will make, by the operation's path under a task. */
export type Request =
  | { readonly action: 'create'; readonly body: ArgumentsOf<'POST /tasks'> }
  | { readonly action: 'accept-submissions'; readonly taskId: string; readonly winners: Winner[] }
  | { readonly action: 'accept' | 'reject-submission'; readonly taskId: string; readonly worker: string }
  | { readonly action: 'cancel' | 'refund-expired'; readonly taskId: string };

export type Winner = ArgumentsOf<'POST /tasks/{taskId}/accept-submissions'>['winners'][number];

/** All that a payment takes. The ledger stores it, so that a repeat sends exactly the same. */
export interface Order {
  readonly request: Request;
  readonly argv: readonly string[];
  readonly wallet: string;
  readonly baseUrl: string;
}

/** What is particular to one write. The payer adds the wallet and the total. */
export interface Plan extends Pick<Offer, 'summary' | 'details'>, Pick<Order, 'request' | 'argv'> {
  readonly cost: bigint;
}
