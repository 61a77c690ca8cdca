import { expect, onTestFinished, test, vi } from 'vitest';
import { LOCAL_CALLER } from '../../src/common/caller.js';
import { CallError } from '../../src/common/errors.js';
import { readUsage } from '../../src/payments/budget.js';
import { confirmedPair } from '../../src/payments/confirmed-pair.js';
import { allowRepeat, LEASE_MS, latestPayments, type Payment } from '../../src/payments/ledger.js';
import type { Outcome } from '../../src/payments/pay-once.js';
import { required } from '../../src/tools/define-tool.js';
import type { CallContext } from '../../src/tools/tool.js';
import { budget, codeOf, freshStore, HOUR, offerOf } from '../support/store.js';

const paid: Outcome = { status: 'paid', result: { receipt: 1 } };
const lost: Outcome = { status: 'held', reason: 'no answer' };
const refused: Outcome = { status: 'released', error: new CallError('DECLINED', 'No.') };

/** A pair for a shop that is no upstream of ours. */
function shop(store = freshStore(), target = 'https://shop.invalid', more = {}, caller = LOCAL_CALLER) {
  const hooks = {
    verify: vi.fn(async () => {}),
    pay: vi.fn(async (_: Payment): Promise<Outcome> => paid),
    findResult: vi.fn(async (): Promise<Record<string, unknown> | undefined> => undefined),
  };
  const tools = confirmedPair({
    name: 'buy',
    description: 'Preview a purchase.',
    arguments: { price: required({ type: 'integer' }) },
    target,
    tokenLifeMs: HOUR,
    attemptMs: HOUR,
    budget,
    offer: async ({ price }) => offerOf(price),
    ...hooks,
    ...more,
  });
  const spies = { notice: vi.fn(), progress: vi.fn(), recordPayment: vi.fn() };
  const context = { store, caller, ...spies } as unknown as CallContext;
  const preview = async (price: number) => {
    const { confirmationToken } = (await tools.preview_buy.run({ price }, context)) as { confirmationToken: string };
    return { price, confirmationToken };
  };
  const confirm = (args: Record<string, unknown>) => tools.buy.run(args, context);
  return {
    ...hooks,
    ...spies,
    store,
    tools,
    preview,
    confirm,
    check: (args: Record<string, unknown>) => tools.buy.check?.(args, context) as Promise<string[]>,
    buy: async (price: number) => confirm(await preview(price)),
    usage: () => store.transact((transaction) => readUsage(transaction, budget)),
  };
}

test('the key is stored and the money held before anything is sent', async () => {
  const { buy, pay, store, usage, recordPayment } = shop();
  let seen: unknown;
  pay.mockImplementation(async () => {
    seen = [await store.transact((transaction) => latestPayments(transaction, 9)), (await usage()).held];
    return paid;
  });
  expect(await buy(40)).toEqual({ receipt: 1 });
  const [[payment]] = pay.mock.calls;
  expect([seen, await usage()]).toEqual([[[payment], 40n], { spent: 40n, held: 0n, remaining: 60n }]);
  expect(recordPayment).toHaveBeenCalledWith({ ledgerId: payment.id, amountBaseUnits: '40' });
});

test('a token outlives the question, and not the payment', async () => {
  const { preview, check, confirm } = shop();
  const args = await preview(40);
  expect([await check(args), await check(args)]).toEqual([['Pay 40.'], ['Pay 40.']]);
  expect([await codeOf(confirm(args)), await codeOf(confirm(args))]).toEqual(['ok', 'NO_SUCH_TOKEN']);
});

test('another caller can neither use a token nor spoil it', async () => {
  const alice = shop(undefined, undefined, {}, { ...LOCAL_CALLER, id: 'alice' });
  const bob = shop(alice.store, undefined, {}, { ...LOCAL_CALLER, id: 'bob' });
  const args = await alice.preview(40);
  expect([await codeOf(bob.check(args)), await codeOf(bob.confirm(args))]).toEqual(['NO_SUCH_TOKEN', 'NO_SUCH_TOKEN']);
  expect(bob.pay).not.toHaveBeenCalled();
  expect(await alice.confirm(args)).toEqual({ receipt: 1 });
});

test('caps are checked at the preview, before a person is asked, and again at the payment', async () => {
  const { preview, check, confirm, buy, pay } = shop();
  const early = await preview(50);
  await buy(60);
  const codes = [
    await codeOf(preview(61)),
    await codeOf(preview(41)),
    await codeOf(check(early)),
    await codeOf(confirm(early)),
  ];
  expect(codes).toEqual(['PAYMENT_CAP_EXCEEDED', 'DAILY_CAP_EXCEEDED', 'DAILY_CAP_EXCEEDED', 'DAILY_CAP_EXCEEDED']);
  expect(pay).toHaveBeenCalledOnce();
});

test('a failed verification reserves and sends nothing', async () => {
  const { buy, verify, pay, usage } = shop();
  verify.mockRejectedValue(new CallError('QUOTE_MISMATCH', 'No.'));
  expect([await codeOf(buy(40)), pay.mock.calls, (await usage()).remaining]).toEqual(['QUOTE_MISMATCH', [], 100n]);
});

test('a paid request gives its first result, by an earlier token or a later one', async () => {
  const { preview, check, confirm, buy, pay, verify, notice } = shop();
  const early = await preview(60);
  await buy(60);
  expect(await check(await preview(60))).toEqual([expect.stringContaining('paid already'), 'Pay 60.']);
  expect([await check(early), await confirm(early), await buy(60)]).toEqual([
    ['Pay 60.'],
    { receipt: 1 },
    { receipt: 1 },
  ]);
  expect([pay, verify, notice].map(({ mock }) => mock.calls.length)).toEqual([1, 1, 2]);
});

test('a token that promised to pay nothing pays nothing, even once a repeat is allowed', async () => {
  const { preview, confirm, buy, pay, store } = shop();
  await buy(10);
  const harmless = await preview(10);
  await store.transact((transaction) => allowRepeat(transaction, pay.mock.calls[0][0]));
  await confirm(harmless);
  expect(pay).toHaveBeenCalledOnce();
  await buy(10);
  expect(new Set(pay.mock.calls.map(([{ id }]) => id)).size).toBe(2);
});

test('a request that another process pays during our verification is not paid again', async () => {
  const ours = shop();
  ours.verify.mockImplementation(async () => void (await shop(ours.store).buy(10)));
  expect([await ours.buy(10), ours.pay.mock.calls]).toEqual([{ receipt: 1 }, []]);
});

test('the same arguments for another target are another request', async () => {
  const one = shop();
  const other = shop(one.store, 'https://other.invalid');
  await one.buy(10);
  await other.buy(10);
  expect(other.pay).toHaveBeenCalledOnce();
});

test('calls that the overlay identifies as one request are paid for once', async () => {
  const { buy, pay } = shop(undefined, undefined, { identify: () => 'one thing' });
  expect([await buy(10), await buy(20), pay.mock.calls.length]).toEqual([{ receipt: 1 }, { receipt: 1 }, 1]);
});

test('the write is a payment, and neither tool is for a public server', () => {
  expect(shop().tools).toMatchObject({
    preview_buy: { effect: 'read', previews: 'buy', personal: true },
    buy: { effect: 'spend', personal: true },
  });
});

test('a person is told that a held request will be sent again', async () => {
  const { buy, pay, preview, check } = shop();
  pay.mockResolvedValue(lost);
  await codeOf(buy(60));
  expect(await check(await preview(60))).toEqual([expect.stringContaining('sends it again'), 'Pay 60.']);
});

test('a refusal frees the money and the request', async () => {
  const { buy, pay, usage } = shop();
  pay.mockResolvedValueOnce(refused);
  expect([await codeOf(buy(60)), (await usage()).remaining, await codeOf(buy(60))]).toEqual(['DECLINED', 100n, 'ok']);
});

test('after a lost answer or a crash, every attempt has the first key, and a later refusal frees nothing', async () => {
  const { buy, pay, findResult, usage } = shop();
  pay.mockResolvedValueOnce(lost).mockRejectedValueOnce(new Error('crash')).mockResolvedValueOnce(refused);
  findResult.mockRejectedValue(new Error('down'));
  for (let attempt = 0; attempt < 3; attempt++) {
    expect([await codeOf(buy(60)), (await usage()).held]).toEqual(['OUTCOME_UNKNOWN', 60n]);
  }
  expect([await buy(60), await usage()]).toEqual([{ receipt: 1 }, { spent: 60n, held: 0n, remaining: 40n }]);
  expect(new Set(pay.mock.calls.map(([{ id }]) => id)).size).toBe(1);
});

test('a held payment that the upstream shows is settled without sending it again', async () => {
  const { buy, pay, findResult, usage } = shop();
  pay.mockResolvedValue(lost);
  await codeOf(buy(60));
  findResult.mockResolvedValue({ found: true });
  expect([await buy(60), (await usage()).spent, pay.mock.calls.length]).toEqual([{ found: true }, 60n, 1]);
});

test('a slow payment reports progress, and its twin is refused meanwhile', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const { buy, pay, progress, findResult } = shop();
  let twin: unknown;
  pay.mockImplementation(async () => {
    vi.advanceTimersByTime(10_000);
    twin = await codeOf(buy(10));
    return paid;
  });
  await buy(10);
  vi.advanceTimersByTime(10_000);
  expect([twin, ...[pay, findResult, progress].map(({ mock }) => mock.calls.length)]).toEqual([
    'OUTCOME_UNKNOWN',
    1,
    0,
    3,
  ]);
});

test('a request whose server was killed goes again, under its key, as soon as the lease has run out', async () => {
  const { buy, pay, store } = shop();
  pay.mockResolvedValueOnce(lost);
  await codeOf(buy(10));
  await store.transact(({ db, now }) =>
    db
      .updateTable('payments')
      .set({ renewedAt: now - LEASE_MS + 300, runsUntil: now + HOUR })
      .execute(),
  );
  expect([await buy(10), new Set(pay.mock.calls.map(([{ id }]) => id)).size]).toEqual([{ receipt: 1 }, 1]);
});

test.each(['12.50', '', ' 1', '0x10', '1e3', undefined])('an offer of %j is blamed on the overlay', async (amount) => {
  const { preview, pay } = shop(undefined, undefined, { offer: async () => ({ ...offerOf(1), amount }) });
  await expect(preview(1)).rejects.toMatchObject({
    code: 'BAD_CONFIG',
    message: expect.stringMatching(/^The offer of buy .* whole number of base units/),
  });
  expect(pay).not.toHaveBeenCalled();
});

test('a ledger that fails after the payment does not hide its result, and records it once it is back', async () => {
  const { buy, pay, store, notice, usage } = shop();
  pay.mockImplementation(async () => {
    vi.spyOn(store, 'transact').mockRejectedValueOnce(new CallError('SPEND_STATE_UNREADABLE', 'Away.'));
    return paid;
  });
  expect([await buy(10), notice.mock.calls]).toEqual([{ receipt: 1 }, [[expect.stringContaining('stays held')]]]);
  expect(await usage()).toMatchObject({ held: 10n });
  await expect.poll(usage, { timeout: 20_000 }).toMatchObject({ spent: 10n, held: 0n });
});

test('a retry that is refused, by its verification or by a lowered cap, leaves the outcome unknown', async () => {
  const { buy, pay, verify, store } = shop();
  pay.mockResolvedValue(lost);
  await codeOf(buy(60));
  verify.mockRejectedValue(new CallError('NO_QUOTE', 'Nothing was paid.'));
  const error = await buy(60).catch((refusal) => refusal);
  expect(error).toMatchObject({ code: 'OUTCOME_UNKNOWN', message: expect.not.stringContaining('Nothing was paid') });
  const retryUnder = (caps: object) => codeOf(shop(store, undefined, { budget: { ...budget, ...caps } }).buy(60));
  const codes = [
    await retryUnder({ perDay: 59n }),
    await retryUnder({ perPayment: 59n }),
    await retryUnder({ perDay: 60n }),
  ];
  expect(codes).toEqual(['OUTCOME_UNKNOWN', 'OUTCOME_UNKNOWN', 'ok']);
});
