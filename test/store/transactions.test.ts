import { expect, test } from 'vitest';
import { CallError } from '../../src/common/errors.js';
import { parseColumn, type Transaction } from '../../src/store/state.js';
import { codeOf, freshState, getNote, putNote } from '../support/store.js';

test.each([new CallError('NO', 'No.'), new TypeError('A mistake of the caller.')])(
  '%s undoes its transaction, and is not blamed on the store',
  async (error) => {
    const state = freshState();
    await putNote(state, 'before');
    const refused = state.transact(async ({ db }) => {
      await db.deleteFrom('requests').execute();
      throw error;
    });
    await expect(refused).rejects.toBe(error);
    expect(await getNote(state)).toBe('before');
  },
);

test('transactions run one at a time', async () => {
  const state = freshState();
  await putNote(state, '0');
  const count = async ({ db }: Transaction) => {
    const { paymentId } = await db.selectFrom('requests').selectAll().executeTakeFirstOrThrow();
    await db
      .updateTable('requests')
      .set({ paymentId: String(Number(paymentId) + 1) })
      .execute();
  };
  await Promise.all(Array.from({ length: 20 }, () => state.transact(count)));
  expect(await getNote(state)).toBe('20');
});

test('text stays text', async () => {
  const state = freshState();
  const text = JSON.stringify(`'); drop table requests; -- ? $1 \0 \ud800 \u{1f41d}`);
  await putNote(state, text);
  expect(await getNote(state)).toBe(text);
});

test('a query that comes after its transaction does not run', async () => {
  const state = freshState();
  await putNote(state, 'kept');
  const { db } = await state.transact((transaction) => transaction);
  await expect(db.deleteFrom('requests').execute()).rejects.toThrow('after the end of its transaction');
  expect(await getNote(state)).toBe('kept');
});

test('a format from a later release is refused, even by a server that is running', async () => {
  const state = freshState();
  await state.transact(({ db }) => db.updateTable('store').set({ format: 999 }).execute());
  await expect(getNote(state)).rejects.toMatchObject({
    code: 'SPEND_STATE_UNREADABLE',
    message: expect.stringMatching(/format is 999.*upgrade specgate/),
  });
});

test('a stored value that is not JSON is the fault of the store', async () => {
  expect(await codeOf(freshState().transact(() => parseColumn('{"amount":')))).toBe('SPEND_STATE_UNREADABLE');
});
