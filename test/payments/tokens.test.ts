import { expect, test } from 'vitest';
import { issueToken, redeemToken } from '../../src/payments/tokens.js';
import { codeOf, freshStore, HOUR, stopClock } from '../support/store.js';

const binding = { action: 'buy', target: 'https://shop.invalid', args: { item: 'a', count: 2 } };

async function issued() {
  const store = freshStore();
  const issue = () => store.transact((transaction) => issueToken(transaction, binding, 'the plan', 1000));
  const token = await issue();
  const redeem = (changes = {}, keep = false) => redeemToken(store, token, { ...binding, ...changes }, { keep });
  return { store, token, issue, redeem };
}

test('a token is good once, for its arguments in any order', async () => {
  const { redeem } = await issued();
  expect(await redeem({}, true)).toBe('the plan');
  expect(await redeem({ args: { count: 2, item: 'a' } })).toBe('the plan');
  expect(await codeOf(redeem())).toBe('NO_SUCH_TOKEN');
});

test.each([
  ['WRONG_ACTION', { action: 'sell' }],
  ['PARAMS_CHANGED', { args: { item: 'a', count: 3 } }],
  ['PARAMS_CHANGED', { args: { item: 'a' } }],
  ['PARAMS_CHANGED', { target: 'https://other.invalid' }],
])('%s for %j, which uses the token up', async (code, changes) => {
  const { redeem } = await issued();
  expect([await codeOf(redeem(changes, true)), await codeOf(redeem())]).toEqual([code, 'NO_SUCH_TOKEN']);
});

test('a token expires, and is later swept away', async () => {
  const wait = stopClock();
  const [one, other] = [await issued(), await issued()];
  wait(999);
  expect(await codeOf(one.redeem({}, true))).toBe('ok');
  wait(1);
  await one.issue();
  expect(await codeOf(one.redeem())).toBe('TOKEN_EXPIRED');
  wait(HOUR);
  await other.issue();
  expect(await codeOf(other.redeem())).toBe('NO_SUCH_TOKEN');
  expect(await other.store.transact(({ db }) => db.selectFrom('tokens').selectAll().execute())).toHaveLength(1);
});

test('tokens are random', async () => {
  const { token, issue } = await issued();
  expect(token).toMatch(/^[\da-f]{32}$/);
  expect(await issue()).not.toBe(token);
});

test('a token from a fast clock does not outlive the correction', async () => {
  const wait = stopClock();
  const { redeem } = await issued();
  wait(-HOUR);
  expect(await codeOf(redeem())).toBe('TOKEN_EXPIRED');
});

test.each([
  { previews: 1010, bytes: 10, kept: 1000 },
  { previews: 20, bytes: 1_000_000, kept: 9 },
])(
  '$previews previews of $bytes bytes leave $kept tokens, among them the one that waits for a person',
  async ({ previews, bytes, kept }) => {
    const wait = stopClock();
    const { store, redeem } = await issued();
    await redeem({}, true);
    wait(1);
    const tokens = await store.transact(async ({ db, now }) => {
      const all = [];
      for (let count = 0; count < previews; count++)
        all.push(await issueToken({ db, now: now + Math.floor(count / 2) }, binding, 'x'.repeat(bytes), HOUR));
      return all;
    });
    expect(await store.transact(({ db }) => db.selectFrom('tokens').select('digest').execute())).toHaveLength(kept);
    const redeemed = [tokens[0], tokens[previews - 1]].map((token) => codeOf(redeemToken(store, token, binding)));
    expect([...(await Promise.all(redeemed)), await redeem()]).toEqual(['NO_SUCH_TOKEN', 'ok', 'the plan']);
  },
);

test("one caller's previews push out no other's token", async () => {
  const wait = stopClock();
  const { store, redeem } = await issued();
  wait(1);
  await store.transact(async (transaction) => {
    for (let count = 0; count < 10; count++)
      await issueToken(transaction, { ...binding, caller: 'bob' }, 'x'.repeat(1_000_000), HOUR);
  });
  expect(await redeem()).toBe('the plan');
});
