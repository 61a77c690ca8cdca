import type { JsonObject } from '../common/json.js';
import type { State } from './state.js';

export interface Question {
  /** The same for as long as this request waits, and never used for another. */
  readonly id: string;
  /** Safe to show as it is. */
  readonly text: string;
}

/** Resolves true only on an explicit yes. */
export type Ask = (question: Question) => Promise<boolean>;

export interface ApprovalRequest {
  /** The tool's prefixed name. */
  readonly tool: string;
  /** Where the call goes, such as the upstream's base URL. An approval holds for this target alone. */
  readonly target: string;
  /** The exact arguments, pinned ones included. */
  readonly args: JsonObject;
  /** Arguments whose values must not reach the client: the private and the pinned ones. */
  readonly concealed: readonly string[];
  /** What will happen, in plain words. Without it the person sees the arguments. */
  readonly summary?: readonly string[];
}

/** Resolves when a person has approved this one execution. Otherwise throws `APPROVAL_REQUIRED`. */
export declare function requireApproval(state: State, request: ApprovalRequest, ask?: Ask): Promise<void>;
