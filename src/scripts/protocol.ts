/** What passes between a script's worker and the server, and the limits that both hold it to. Values travel as JSON text. */

export const LIMITS = {
  /** While the script itself is computing. */
  computeMs: 10_000,
  /** In all, but for the time that a person takes. Clients give up on a call after a minute. */
  totalMs: 45_000,
  memoryBytes: 128 * 1024 * 1024,
  calls: 1000,
  callsAtOnce: 8,
  /** For what it returns, and for the arguments of one call. */
  valueCharacters: 1024 * 1024,
  logCharacters: 16 * 1024,
} as const;

/** How a call ended: with `json`, or with an error for the script to catch. */
export interface Answer {
  readonly id: number;
  readonly json?: string;
  readonly code?: string;
  readonly message?: string;
}

export type ToWorker = { readonly type: 'run'; readonly code: string } | ({ readonly type: 'answer' } & Answer);

export interface ScriptCall {
  readonly id: number;
  readonly tool: string;
  readonly args: string;
  /** The walk over a list's pages that this call is a step of, or 0. A step gets rows, and the next step's arguments. */
  readonly walk: number;
}

export type FromWorker =
  | ({ readonly type: 'call' } & ScriptCall)
  | { readonly type: 'log'; readonly text: string }
  /** The script has done all that it can with one message. `computedMs` is for the whole run so far. */
  | { readonly type: 'idle'; readonly computedMs: number }
  | { readonly type: 'returned'; readonly json?: string }
  | Failure;

export interface Failure {
  readonly type: 'failed';
  readonly problem: string;
  readonly line?: number;
  /** The script's code no longer runs, so its worker can take another. */
  readonly hasStopped: boolean;
}
