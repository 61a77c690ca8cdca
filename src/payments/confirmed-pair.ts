/** Declares a payment as two tools: a preview that gives a token, and the write that takes it. */

import { CallError, ConfigError } from '../common/errors.js';
import { fingerprint } from '../common/fingerprint.js';
import type { JsonObject } from '../common/json.js';
import { mapValues } from '../common/records.js';
import { clip } from '../common/text.js';
import type { Store } from '../store/store.js';
import { type ArgumentValues, required } from '../tools/define-tool.js';
import type { CallContext, Cost, Tool, ToolArgument } from '../tools/tool.js';
import { DAY_MS, readUsage, refuseOverCap, type Usage } from './budget.js';
import { allowRepeat, earlierPayment, type Offer, type Payment } from './ledger.js';
import { outcomeUnknown, type Payer, payOnce, repeated, resolvedEarlier } from './pay-once.js';
import { type Binding, issueToken, redeemToken } from './tokens.js';

type Arguments = Readonly<Record<string, ToolArgument>>;

interface PairDeclaration<A extends Arguments, Order, Input = ArgumentValues<A>> extends Payer<Order, CallContext> {
  /** The write's name. The preview's is `preview_` and this. */
  readonly name: string;
  /** Of the preview. The write's points to it. */
  readonly description: string;
  readonly arguments: A;
  /** Where the payment goes, such as the host's `baseUrl`. Tokens and repeats hold for this target alone. */
  readonly target: string;
  readonly tokenLifeMs: number;
  /** What makes two calls the same request, which is paid for once. It may refuse the arguments. Default: all of them. */
  identify?(args: Input): unknown;
  /** Whether these arguments ask for something that an earlier order for the same request does not do. */
  contradicts?(args: Input, order: Order): boolean;
  /** Whether a paid request has since been undone, so that to ask for it again is a new request. */
  isUndone?(payment: Payment<Order>, context: CallContext): Promise<boolean>;
  /** The fields of the preview's result that hold a stranger's text. */
  readonly untrusted?: readonly string[];
  /** Set for an upstream that forgets, such as a sandbox: a request repeats only those with the same value. */
  readonly epoch?: string;
  /** Reads what it must, refuses what would fail, and says what will happen. It pays nothing. */
  offer(args: Input, context: CallContext): Promise<Offer<Order>>;
  /** More fields for the preview's result. */
  describeUsage?(usage: Usage): JsonObject;
}

interface Resolving<A extends Arguments, Input> {
  /** Gives what the arguments stand for at the preview, such as a path's content. The other steps get that instead. */
  resolve(args: ArgumentValues<A>, context: CallContext): Promise<Input>;
}

/** What a token stands for. */
interface Previewed {
  readonly offer: Offer;
  readonly summary: readonly string[];
  /** Set when the request does not follow from the arguments alone. */
  readonly request?: string;
  /** Set when the request was paid already. Such a token can never pay. */
  readonly firstResult?: JsonObject;
}

const LONGEST_LINE = 400;
const confirmationToken = required({ type: 'string', maxLength: 200 });

export function confirmedPair<A extends Arguments, Order>(pair: PairDeclaration<A, Order>): Record<string, Tool>;
export function confirmedPair<A extends Arguments, Order, Input>(
  pair: Resolving<A, Input> & PairDeclaration<A, Order, Input>,
): Record<string, Tool>;
export function confirmedPair(
  pair: PairDeclaration<Arguments, unknown> & Partial<Resolving<Arguments, JsonObject>>,
): Record<string, Tool> {
  const { name, target, budget } = pair;
  const bindCall = (args: JsonObject, { caller }: CallContext): Binding => ({
    action: name,
    target,
    args,
    caller: caller.id,
  });
  const identifyRequest = (args: JsonObject): string =>
    fingerprint([name, target, pair.epoch, pair.identify ? pair.identify(args) : args]);

  async function findEarlier(request: string, context: CallContext): Promise<Payment | undefined> {
    const earlier = await resolvedEarlier(pair, request, context);
    if (earlier?.status !== 'paid' || !(await pair.isUndone?.(earlier, context))) return earlier;
    await context.store.transact((transaction) => allowRepeat(transaction, earlier));
    return resolvedEarlier(pair, request, context);
  }

  async function preview(args: JsonObject, context: CallContext): Promise<JsonObject> {
    await refuseUnmovedLedger(context.store);
    const input = pair.resolve ? await pair.resolve(args, context) : args;
    const request = identifyRequest(input);
    const earlier = await findEarlier(request, context);
    if (earlier && pair.contradicts?.(input, earlier.order)) {
      const cause = 'This call differs from what that payment sent, and was not sent.';
      if (earlier.status === 'held') throw outcomeUnknown(earlier, cause);
      throw new CallError('ACTION_NOT_POSSIBLE', `This was paid already, as payment ${earlier.id}. ${cause}`);
    }
    const { amount, summary, details, order } = earlier ?? checkOffer(name, await pair.offer(input, context));
    const previewed: Previewed = {
      offer: { amount, summary, details, order },
      summary: earlier ? [repeatLine(earlier, pair.isKeyless), ...summary] : summary,
      request: pair.resolve && request,
      firstResult: earlier?.result,
    };
    return context.store.transact(async (transaction) => {
      if (!earlier) await refuseOverCap(transaction, budget, BigInt(amount));
      return {
        confirmationToken: await issueToken(transaction, bindCall(args, context), previewed, pair.tokenLifeMs),
        expiresInMs: pair.tokenLifeMs,
        // The person reads every line in full. The model has no use for its own long text back.
        summary: previewed.summary.map((line) => clip(line, LONGEST_LINE)),
        ...(earlier && { earlierPayment: { id: earlier.id, status: earlier.status, result: earlier.result } }),
        ...details,
        ...pair.describeUsage?.(await readUsage(transaction, budget)),
      };
    });
  }

  /** The token outlives the question, so that the call can be repeated once a person has approved it. */
  async function check(
    { confirmationToken: token, ...args }: JsonObject,
    context: CallContext,
  ): Promise<readonly string[]> {
    const { store } = context;
    const { offer, summary, request } = await redeemToken<Previewed>(store, String(token), bindCall(args, context), {
      keep: true,
    });
    await store.transact(async (transaction) => {
      if (await earlierPayment(transaction, request ?? identifyRequest(args))) return;
      await refuseOverCap(transaction, budget, BigInt(offer.amount));
    });
    return summary;
  }

  async function findCost(
    { confirmationToken: token, ...args }: JsonObject,
    context: CallContext,
  ): Promise<Cost | undefined> {
    const { store } = context;
    const binding = bindCall(args, context);
    const { offer, request } = await redeemToken<Previewed>(store, String(token), binding, { keep: true });
    const earlier = await store.transact((transaction) =>
      earlierPayment(transaction, request ?? identifyRequest(args)),
    );
    if (earlier || BigInt(offer.amount) === 0n) return undefined;
    return { amount: offer.amount, budget: budget.name, currency: budget.currency, perDay: String(budget.perDay) };
  }

  async function write({ confirmationToken: token, ...args }: JsonObject, context: CallContext): Promise<JsonObject> {
    await refuseUnmovedLedger(context.store);
    const { offer, firstResult, request } = await redeemToken<Previewed>(
      context.store,
      String(token),
      bindCall(args, context),
    );
    return firstResult
      ? repeated(firstResult, context)
      : payOnce(pair, request ?? identifyRequest(args), offer, context);
  }

  return {
    [`preview_${name}`]: {
      effect: 'read',
      description: `${pair.description} Pays nothing: gives the cost and a confirmationToken for \`${name}\`.`,
      previews: name,
      personal: true,
      arguments: pair.arguments,
      run: preview,
      result: { keep: ['confirmationToken'], untrusted: pair.untrusted },
    },
    [name]: {
      effect: 'spend',
      description:
        `Pays ${budget.currency.symbol} to do what \`preview_${name}\` showed. Give the same arguments and its ` +
        'confirmationToken. On APPROVAL_REQUIRED, tell the user, then repeat this call.',
      personal: true,
      arguments: { ...undescribed(pair.arguments), confirmationToken },
      check,
      findCost,
      run: write,
    },
  };
}

/** To set a database must not reset the caps, or forget which requests are paid. */
async function refuseUnmovedLedger(store: Store): Promise<void> {
  if (!store.replaced?.exists()) return;
  const { needsMove } = await import('../store/move.js');
  if (!(await needsMove(store, Date.now() - DAY_MS))) return;
  const cause = `The ledger in ${store.replaced.location} holds payments that the database does not count.`;
  throw new CallError(
    'SPEND_STATE_UNREADABLE',
    `${cause} Nothing was paid. The operator should run "specgate move-ledger".`,
  );
}

/** The overlay's mistake is named here, before the ledger can trip over it. */
function checkOffer(name: string, offer: Offer): Offer {
  const amount = String(offer.amount);
  if (/^-?\d+$/.test(amount)) return { ...offer, amount };
  throw new ConfigError(
    `The offer of ${name} has the amount ${JSON.stringify(clip(amount, 40))}. Nothing was paid. The overlay must ` +
      'give a whole number of base units, such as "1250" for 12.50 in a currency with 2 decimals.',
  );
}

function repeatLine({ status, id }: Payment, isKeyless = false): string {
  if (status === 'paid') {
    return `The request below was paid already, as payment ${id}. Confirming pays nothing, and gives the first result.`;
  }
  const safeguard = isKeyless
    ? 'only where a double can be ruled out'
    : 'under the same key, so that it is charged once at most';
  return `The request below was sent before, as payment ${id}, with no known outcome. Confirming sends it again ${safeguard}.`;
}

/** The preview explains the arguments, so the write spares the tool list a second copy. */
function undescribed(toolArguments: Arguments): Arguments {
  return mapValues(toolArguments, (argument) => {
    const { description: _said, ...schema } = argument.schema;
    return { ...argument, schema };
  });
}
