/** A confirmation token ties a write to its preview. It is random, expires, and is good for one exact call. */
import { randomBytes } from 'node:crypto';
import { LOCAL_CALLER } from '../common/caller.js';
import { CallError } from '../common/errors.js';
import { fingerprint } from '../common/fingerprint.js';
import type { JsonObject } from '../common/json.js';
import { parseColumn } from '../store/fault.js';
import type { Store, Transaction } from '../store/store.js';
import type { TokenRow } from '../store/tables.js';

export interface Binding {
  readonly action: string;
  readonly target: string;
  readonly args: JsonObject;
  /** The id of the one caller who can use it. */
  readonly caller?: string;
}

/** An expired token is kept this long, so that its holder hears that it expired. */
const KEPT_MS = 60 * 60_000;
/** A token from further in the future was issued by a fast clock, and would outlive its time. */
const CLOCK_SLACK_MS = 60_000;
/** For each caller. An agent that previews in a loop must not fill the disk, or push another's tokens out. */
const MOST_TOKENS = 1000;
const MOST_BYTES = 8 * 1024 * 1024;
const AGAIN = 'Nothing was sent. Preview again for a new token.';

/** Only its digest is stored. */
export async function issueToken(
  transaction: Transaction,
  { caller = LOCAL_CALLER.id, ...binding }: Binding,
  value: unknown,
  lifeMs: number,
): Promise<string> {
  const { db, now } = transaction;
  const payload = JSON.stringify(value);
  const bytes = Buffer.byteLength(payload);
  await makeRoom(transaction, caller, bytes);
  const token = randomBytes(16).toString('hex');
  await db
    .insertInto('tokens')
    .values({
      digest: fingerprint(token),
      caller,
      action: binding.action,
      call: fingerprint(binding),
      issuedAt: now,
      expiresAt: now + Math.ceil(lifeMs),
      presented: 0,
      bytes,
      payload,
    })
    .execute();
  return token;
}

/** Gives the token's payload and uses it up. With `keep`, a good token stays good; a misused one never does. */
export async function redeemToken<Payload>(
  store: Store,
  token: string,
  { caller = LOCAL_CALLER.id, ...binding }: Binding,
  { keep = false } = {},
): Promise<Payload> {
  const digest = fingerprint(token);
  // The refusal is thrown after the transaction, which it would otherwise undo.
  const found = await store.transact(async ({ db, now }) => {
    const stored = await db.selectFrom('tokens').selectAll().where('digest', '=', digest).executeTakeFirst();
    // Another caller's token is unknown here, and stays good for its owner.
    if (stored?.caller !== caller)
      return new CallError('NO_SUCH_TOKEN', `The token is unknown, was used, or gave way to later previews. ${AGAIN}`);
    const checked = checkToken(stored, binding, now);
    if (checked instanceof CallError || !keep) await db.deleteFrom('tokens').where('digest', '=', digest).execute();
    else if (!checked.presented)
      await db.updateTable('tokens').set({ presented: 1 }).where('digest', '=', digest).execute();
    return checked instanceof CallError ? checked : { payload: parseColumn<Payload>(checked.payload) };
  });
  if (found instanceof CallError) throw found;
  return found.payload;
}

/** Expired tokens give way first, then the oldest. One whose write waits for a person goes last. */
async function makeRoom({ db, now }: Transaction, caller: string, needed: number): Promise<void> {
  await db
    .deleteFrom('tokens')
    .where((where) => where.or([where('expiresAt', '<=', now - KEPT_MS), where('issuedAt', '>', now + CLOCK_SLACK_MS)]))
    .execute();
  const used = await db
    .selectFrom('tokens')
    .select(({ fn }) => [fn.countAll<number>().as('count'), fn.sum<number | null>('bytes').as('bytes')])
    .where('caller', '=', caller)
    .executeTakeFirstOrThrow();
  let count = used.count + 1;
  let bytes = (used.bytes ?? 0) + needed;
  while (count > 1 && (count > MOST_TOKENS || bytes > MOST_BYTES)) {
    const first = await db
      .selectFrom('tokens')
      .select(['digest', 'bytes'])
      .where('caller', '=', caller)
      .orderBy((order) => order('expiresAt', '>', now))
      .orderBy('presented')
      .orderBy('issuedAt')
      .limit(1)
      .executeTakeFirstOrThrow();
    await db.deleteFrom('tokens').where('digest', '=', first.digest).execute();
    count -= 1;
    bytes -= first.bytes;
  }
}

function checkToken(stored: TokenRow, binding: Binding, now: number): TokenRow | CallError {
  if (stored.action !== binding.action) return new CallError('WRONG_ACTION', `The token is for another tool. ${AGAIN}`);
  if (stored.expiresAt <= now || stored.issuedAt > now + CLOCK_SLACK_MS) {
    return new CallError('TOKEN_EXPIRED', `The token has expired. ${AGAIN}`);
  }
  if (stored.call === fingerprint(binding)) return stored;
  return new CallError('PARAMS_CHANGED', `The call differs from the one that was previewed. ${AGAIN}`);
}
