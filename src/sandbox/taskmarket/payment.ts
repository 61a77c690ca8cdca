/** The two rounds of an x402 payment, with TaskMarket's checks in their real order. */
import { splitFieldPath, valuesAt } from '../../common/field-path.js';
import { makeHash, makeUuid } from '../made-up.js';
import { type Call, objectIn, Refusal } from '../stand-in.js';
import { BASE_CHAIN, FEE, isSame, type Listing, type Market, refusal, type Schemas } from './market.js';
import { type Action, obstacleTo } from './rules.js';

export const KEY_HEADER = 'x-taskmarket-idempotency-key';
export const PAYMENT_HEADER = 'payment-signature';

const PLATFORM_WALLET = '0x000000000000000000000000000000000000fee5';
const USDC_CONTRACT = '0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913';
const TOKEN = { name: 'USD Coin', version: '2' };
const TRANSFER = {
  from: 'address',
  to: 'address',
  value: 'uint256',
  validAfter: 'uint256',
  validBefore: 'uint256',
  nonce: 'bytes32',
};

interface Purchase {
  readonly operation: string;
  readonly price: string;
  /** Refuses what the task's state forbids. What it returns carries the write out, and gives the task's id. */
  prepare(payer: string): (key: string) => string;
}

export interface Receipt {
  readonly intentId: string;
  readonly taskId: string;
  readonly txHash: string;
}

export function offerFor(amount: string): Schemas['PaymentOffer'] {
  const eip712 = {
    domain: { ...TOKEN, chainId: BASE_CHAIN, verifyingContract: USDC_CONTRACT },
    primaryType: 'TransferWithAuthorization',
    types: { TransferWithAuthorization: Object.entries(TRANSFER).map(([name, type]) => ({ name, type })) },
  };
  const terms = { scheme: 'exact', network: `eip155:${BASE_CHAIN}`, asset: USDC_CONTRACT, maxTimeoutSeconds: 300 };
  return { ...terms, amount, payTo: PLATFORM_WALLET, extra: { ...TOKEN, eip712 } };
}

export function charge(market: Market, call: Call<unknown>, { operation, price, prepare }: Purchase): Receipt {
  const idempotencyKey = call.headers.get(KEY_HEADER) ?? '';
  if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(idempotencyKey)) {
    throw refusal(400, 'idempotency_key_required', 'A paid write needs a UUID as its idempotency key');
  }
  const payer = requirePayer(call, price);
  const carryOut = prepare(payer);
  const earlier = market.intents.get(idempotencyKey)?.intent;
  if (earlier) {
    const { intentId, status: intentStatus, txHash } = earlier;
    const facts = { intentId, intentStatus, operation: earlier.operation, idempotencyKey, txHash };
    throw refusal(409, 'idempotency_key_reused', 'This idempotency key has been used', facts);
  }
  if (market.getBalance(payer) < BigInt(price)) throw refusal(400, 'payment_rejected', 'Insufficient balance');

  market.credit(payer, -BigInt(price));
  const receipt = {
    intentId: makeUuid(idempotencyKey),
    taskId: carryOut(idempotencyKey),
    txHash: makeHash(idempotencyKey),
  };
  market.intents.set(idempotencyKey, { payer, intent: { ...receipt, idempotencyKey, operation, status: 'completed' } });
  return receipt;
}

export const forbidden = (problem: string): Refusal => refusal(400, 'payment_preflight_rejected', problem);

/** A write under a task. `plan` may still refuse. What it returns runs once the price is paid. */
export function chargeForAction(
  market: Market,
  action: Action,
  call: Call<unknown>,
  plan: (listing: Listing, payer: string) => () => void,
  price = FEE,
): Receipt {
  return charge(market, call, {
    operation: action,
    price,
    prepare(payer) {
      const listing = market.find(call.path.taskId);
      if (!listing) throw forbidden('Task not found');
      const obstacle = obstacleTo(action, listing, payer);
      if (obstacle) throw forbidden(obstacle);
      const carryOut = plan(listing, payer);
      return () => {
        carryOut();
        return listing.task.id;
      };
    },
  });
}

function requirePayer({ url, headers }: Call<unknown>, price: string): string {
  const header = headers.get(PAYMENT_HEADER);
  if (!header) {
    const resource = { url, description: 'A paid write', mimeType: 'application/json' };
    throw new Refusal(402, { x402Version: 2, error: 'Payment required', resource, accepts: [offerFor(price)] });
  }
  const payment = objectIn(Buffer.from(header, 'base64').toString());
  const field = (name: string): string => valuesAt(payment, splitFieldPath(`payload.authorization.${name}`)).join();
  if (field('value') === price && isSame(field('to'), PLATFORM_WALLET)) return field('from');
  throw refusal(400, 'payment_rejected', 'The payment does not match the price');
}
