import { expect, test } from 'vitest';
import { CallError } from '../../src/common/errors.js';
import { parseColumn } from '../../src/store/fault.js';
import type { Transaction } from '../../src/store/store.js';
import { codeOf, freshStore, getNote, putNote } from '../support/store.js';

test.each([new CallError('NO', 'No.'), new TypeError('A mistake of the caller.')])(
  '%s undoes its transaction, and is not blamed on the store',
  async (error) => {
    const store = freshStore();
    await putNote(store, 'before');
    const refused = store.transact(async ({ db }) => {
      await db.deleteFrom('requests').execute();
      throw error;
    });
    await expect(refused).rejects.toBe(error);
    expect(await getNote(store)).toBe('before');
  },
);

test('transactions run one at a time', async () => {
  const store = freshStore();
  await putNote(store, '0');
  const count = async ({ db }: Transaction) => {
    const { paymentId } = await db.selectFrom('requests').selectAll().executeTakeFirstOrThrow();
    await db
      .updateTable('requests')
      .set({ paymentId: String(Number(paymentId) + 1) })
      .execute();
  };
  await Promise.all(Array.from({ length: 20 }, () => store.transact(count)));
  expect(await getNote(store)).toBe('20');
});

test('text stays text', async () => {
  const store = freshStore();
  const text = JSON.stringify(`'); drop table requests; -- ? $1 \0 \ud800 \u{1f41d}`);
  await putNote(store, text);
  expect(await getNote(store)).toBe(text);
});

test('a query that comes after its transaction does not run', async () => {
  const store = freshStore();
  await putNote(store, 'kept');
  const { db } = await store.transact((transaction) => transaction);
  await expect(db.deleteFrom('requests').execute()).rejects.toThrow('after the end of its transaction');
  expect(await getNote(store)).toBe('kept');
});

test('a format from a later release is refused, even by a server that is running', async () => {
  const store = freshStore();
  await store.transact(({ db }) => db.updateTable('store').set({ format: 999 }).execute());
  await expect(getNote(store)).rejects.toMatchObject({
    code: 'SPEND_STATE_UNREADABLE',
    message: expect.stringMatching(/format is 999.*upgrade specgate/),
  });
});

test('a stored value that is not JSON is the fault of the store', async () => {
  expect(await codeOf(freshStore().transact(() => parseColumn('{"amount":')))).toBe('SPEND_STATE_UNREADABLE');
});
