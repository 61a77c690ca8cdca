/** A confirmation token ties a write to its preview. It is random, expires, and is good for one exact call. */
import { randomBytes } from 'node:crypto';
import { CallError } from '../common/errors.js';
import { fingerprint } from '../common/fingerprint.js';
import type { JsonObject } from '../common/json.js';
import type { State, Table, Transaction } from '../store/state.js';

export interface Binding {
  readonly action: string;
  readonly target: string;
  readonly args: JsonObject;
}

interface Stored<Payload> {
  readonly action: string;
  readonly call: string;
  readonly expiresAt: number;
  readonly payload: Payload;
}

interface Expiry {
  readonly digest: string;
  readonly expiresAt: number;
}

/** An expired token is kept this long, so that its holder hears that it expired. */
const KEPT_MS = 60 * 60_000;
const SWEPT_AT_ONCE = 16;

const tokens = <Payload>(transaction: Transaction): Table<Stored<Payload>> => transaction.table('tokens');

/** Only its digest is stored. */
export function issueToken(transaction: Transaction, binding: Binding, payload: unknown, lifeMs: number): string {
  const expiries = transaction.table<Expiry>('token-expiries');
  for (const { digest, expiresAt } of expiries.values({ limit: SWEPT_AT_ONCE })) {
    if (expiresAt + KEPT_MS > transaction.now) break;
    expiries.remove([expiresAt, digest]);
    tokens(transaction).remove([digest]);
  }
  const token = randomBytes(16).toString('hex');
  const digest = fingerprint(token);
  const expiresAt = transaction.now + lifeMs;
  tokens(transaction).put([digest], { action: binding.action, call: fingerprint(binding), expiresAt, payload });
  expiries.put([expiresAt, digest], { digest, expiresAt });
  return token;
}

/** Gives the token's payload and uses it up. With `keep`, a good token stays good; a misused one never does. */
export async function redeemToken<Payload>(
  state: State,
  token: string,
  binding: Binding,
  { keep = false } = {},
): Promise<Payload> {
  // The refusal is thrown after the transaction, which it would otherwise undo.
  const found = await state.transact((transaction) => {
    const key = [fingerprint(token)];
    const judged = checkToken(tokens<Payload>(transaction).get(key), binding, transaction.now);
    if (judged instanceof CallError || !keep) tokens(transaction).remove(key);
    return judged;
  });
  if (found instanceof CallError) throw found;
  return found.payload;
}

function checkToken<Payload>(
  stored: Stored<Payload> | undefined,
  binding: Binding,
  now: number,
): Stored<Payload> | CallError {
  const again = 'Nothing was sent. Preview again for a new token.';
  if (!stored) return new CallError('NO_SUCH_TOKEN', `The token is unknown or was used. ${again}`);
  if (stored.action !== binding.action) return new CallError('WRONG_ACTION', `The token is for another tool. ${again}`);
  if (stored.expiresAt <= now) return new CallError('TOKEN_EXPIRED', `The token has expired. ${again}`);
  if (stored.call === fingerprint(binding)) return stored;
  return new CallError('PARAMS_CHANGED', `The call differs from the one that was previewed. ${again}`);
}
