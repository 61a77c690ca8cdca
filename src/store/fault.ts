import { getMessage } from '../common/errors.js';

/** The store itself is at fault. Whatever else a transaction throws reaches its caller unchanged. */
export class StoreFault extends Error {
  override name = 'StoreFault';

  constructor(
    cause: unknown,
    /** What the operator should do, where the engine's usual advice would mislead. */
    readonly cure?: string,
  ) {
    super(getMessage(cause), { cause });
  }
}

/** No connection could be made, so the transactions that were waiting meanwhile need not each try for as long. */
export class StoreUnreachable extends StoreFault {}

export function blameStore(error: unknown): never {
  throw error instanceof StoreFault ? error : new StoreFault(error);
}

/** Reads a column that holds JSON. */
export function parseColumn<Value>(text: string): Value {
  try {
    return JSON.parse(text);
  } catch {
    throw new StoreFault('a stored value is damaged');
  }
}
