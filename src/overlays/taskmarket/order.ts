import type { Offer } from '../../payments/ledger.js';
import type { ArgumentsOf } from './types.js';
import type { FrozenFile } from './uploads.js';

/** What the CLI will ask for, by its command under `task`. */
export type Request = { readonly action: 'create'; readonly body: ArgumentsOf<'POST /tasks'> } | TaskRequest;

export type TaskRequest = { readonly taskId: string } & Readonly<
  | { action: 'accept-submissions'; winners: Winner[] }
  /** The CLI cannot name the submission that it accepts. `reviewedId` is the one that the preview showed. */
  | { action: 'accept'; worker: string; reviewedId?: string }
  | { action: 'reject-submission'; worker: string }
  | { action: 'cancel' | 'refund-expired' | 'select-winner' | 'claim' }
  | { action: 'select-worker'; pitchId: string; workerAddress: string }
  | { action: 'rate'; worker: string; rating: number; feedbackText?: string }
  | { action: 'pitch'; pitchText: string; estimatedDuration?: number }
  | { action: 'bid'; price: string }
  | { action: 'auction-accept'; minPrice: string }
  | ({ action: 'proof' } & Proof)
  | { action: 'submit'; files: readonly FrozenFile[] }
>;

export type Winner = ArgumentsOf<'POST /tasks/{taskId}/accept-submissions'>['winners'][number];
export type Proof = Pick<ArgumentsOf<'POST /tasks/{taskId}/proofs'>, 'proofData' | 'proofType' | 'metricValue'>;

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
  /** The cost is reserved, but will probably not be charged, so the wallet need not hold it. */
  readonly mayBeFree?: boolean;
}
