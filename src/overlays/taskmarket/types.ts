/** The shapes of TaskMarket's answers. */
import type { api } from '../../../generated/taskmarket/operations.js';
import { CallError } from '../../common/errors.js';
import { isObject } from '../../common/json.js';

type Signatures = NonNullable<(typeof api)['signatures']>;
export type ArgumentsOf<Key extends keyof Signatures> = Signatures[Key]['arguments'];
export type ResultOf<Key extends keyof Signatures> = Signatures[Key]['result'];

export type Task = ResultOf<'GET /tasks'>['tasks'][number];
export type TaskDetail = NonNullable<ResultOf<'GET /tasks/{taskId}'>>;
export type Submission = ResultOf<'GET /tasks/{taskId}/submissions'>[number];
export type Artifact = NonNullable<Submission['artifacts']>[number];
export type Pitch = ResultOf<'GET /tasks/{taskId}/pitches'>[number];
export type ProofRow = ResultOf<'GET /tasks/{taskId}/proofs'>[number];
export type Bid = ResultOf<'GET /tasks/{taskId}/bids'>[number];
export type OwnBid = ResultOf<'GET /bids/my'>[number];
export type OwnSubmission = ResultOf<'GET /submissions/mine'>[number];
/** The CLI adds the wallet's bids, or none when that read fails. */
export type Inbox = ResultOf<'GET /agents/inbox'> & { readonly pendingBids?: OwnBid[] };

export function requireRows<Row>(rows: Row[] | undefined): Row[] {
  if (Array.isArray(rows) && rows.every((row) => isObject(row))) return rows;
  throw malformed();
}

export function malformed(): CallError {
  return new CallError('UPSTREAM_ERROR', 'The answer is not in the form that TaskMarket gives. Try later.');
}
