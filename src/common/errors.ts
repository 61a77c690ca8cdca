/** Errors come in two kinds, sorted by who can act on them. */

type ErrorCode = Uppercase<string>;

/** A call failed. The message tells its caller what happened and what to do. */
export class CallError extends Error {
  override name = 'CallError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    /** The upstream's HTTP status, when it gave one. */
    readonly status?: number,
    /** Data that follows the message. It is masked as data is. */
    readonly details?: Readonly<Record<string, unknown>>,
  ) {
    super(message);
  }
}

/** The set-up is wrong. The message tells the operator the cause and the cure. */
export class ConfigError extends Error {
  override name = 'ConfigError';
  readonly code = 'BAD_CONFIG';
}

export function getMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
