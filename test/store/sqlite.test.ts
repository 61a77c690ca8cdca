import {
  chmodSync,
  copyFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readUsage } from '../../src/payments/budget.js';
import { endAttempt, latestPayments, reserve } from '../../src/payments/ledger.js';
import { issueToken } from '../../src/payments/tokens.js';
import { openStore, type Store } from '../../src/store/store.js';
import { scratchFolder } from '../support/scratch.js';
import { budget, codeOf, freshStore, getNote, HOUR, offerOf, putNote } from '../support/store.js';

const PAGE = 4096;
const restart = ({ location }: Store) => openStore({ stateDir: dirname(location), sandbox: false });
const findFile = ({ location }: Store) => join(location, 'state.db');

test('nothing is written until first use, and the sandbox never sees real state', async () => {
  const stateDir = scratchFolder();
  const [live, sandbox] = [false, true].map((isSandbox) => openStore({ stateDir, sandbox: isSandbox }));
  expect(readdirSync(stateDir)).toEqual([]);
  await putNote(live, 'real');
  expect([await getNote(sandbox), await getNote(restart(live))]).toEqual([undefined, 'real']);
});

test.skipIf(process.platform === 'win32')('only its user can read it, even in a folder that was open', async () => {
  const store = freshStore();
  mkdirSync(store.location);
  chmodSync(store.location, 0o777);
  await putNote(store, 'private');
  const paths = [store.location, ...readdirSync(store.location).map((name) => join(store.location, name))];
  expect(paths.map((path) => statSync(path).mode & 0o077)).toEqual([0, 0, 0, 0, 0]);
});

test('a store that waits for the lock leaves the thread free', async () => {
  const one = freshStore();
  const other = restart(one);
  await Promise.all([getNote(one), getNote(other)]);
  let waiting: Promise<unknown> | undefined;
  await one.transact(async ({ db }) => {
    waiting = getNote(other);
    await sleep(20);
    await db.insertInto('requests').values({ request: 'note', paymentId: 'first' }).execute();
  });
  expect(await waiting).toBe('first');
});

test('a token is not on disk', async () => {
  const store = freshStore();
  const binding = { action: 'buy', target: 'shop', args: {} };
  const token = await store.transact((transaction) => issueToken(transaction, binding, 'the plan', HOUR));
  expect(['the plan', token].map((text) => readFileSync(findFile(store)).includes(text))).toEqual([true, false]);
});

test.skipIf(process.platform === 'win32').each<[string, (file: string, earlier: string, foreign: string) => void]>([
  ['cut short', (file) => truncateSync(file, 9000)],
  ['emptied', (file) => truncateSync(file, 0)],
  [
    'emptied, with all the files beside it',
    (file) => {
      for (const name of readdirSync(dirname(file))) truncateSync(join(dirname(file), name), 0);
    },
  ],
  ['deleted', (file) => rmSync(file)],
  ['replaced by an older copy', (file, earlier) => renameSync(earlier, file)],
  ['overwritten with an older copy', (file, earlier) => copyFileSync(earlier, file)],
  ['overwritten with another ledger', (file, _, foreign) => copyFileSync(foreign, file)],
])('a file that was %s is refused, before and after a restart', async (_, damage) => {
  const [store, foreign] = [freshStore(), freshStore()];
  const earlier = join(scratchFolder(), 'earlier');
  await putNote(store, 'old');
  copyFileSync(findFile(store), earlier);
  await putNote(store, 'x'.repeat(50_000));
  for (const note of 'abcde') await putNote(foreign, note);
  damage(findFile(store), earlier, findFile(foreign));
  const codes = [await codeOf(getNote(store)), await codeOf(getNote(store)), await codeOf(getNote(restart(store)))];
  expect(codes).toEqual(Array(3).fill('SPEND_STATE_UNREADABLE'));
});

test.skipIf(process.platform === 'win32')(
  'a backup of the whole folder is taken after a restart, and not before',
  async () => {
    const store = freshStore();
    const backup = scratchFolder();
    await putNote(store, 'backed up');
    cpSync(store.location, backup, { recursive: true });
    await putNote(store, 'later');
    cpSync(backup, store.location, { recursive: true });
    expect([await codeOf(getNote(store)), await getNote(restart(store))]).toEqual([
      'SPEND_STATE_UNREADABLE',
      'backed up',
    ]);
  },
);

test.each([0x00, 0x41, 0xff])('any page that is filled with the byte %i is refused', async (junk) => {
  const store = freshStore();
  await store.transact(async (transaction) => {
    for (const request of 'abc') {
      const payment = await reserve(transaction, { request, budget, attemptMs: HOUR }, offerOf(10, 'x'.repeat(9000)));
      await endAttempt(transaction, payment, { status: 'paid', result: {} });
    }
  });
  const [bytes, mark] = ['state.db', 'state.mark'].map((name) => readFileSync(join(store.location, name)));
  const codes = new Set();
  for (let start = 0; start < bytes.length; start += PAGE) {
    const files = { 'live/state.db': Buffer.from(bytes).fill(junk, start, start + PAGE), 'live/state.mark': mark };
    const reading = openStore({ stateDir: scratchFolder(files), sandbox: false }).transact(async (transaction) => [
      await readUsage(transaction, budget),
      await latestPayments(transaction, 9),
    ]);
    codes.add(await codeOf(reading));
  }
  expect([...codes]).toEqual(['SPEND_STATE_UNREADABLE']);
});

test('a few bytes of junk, anywhere in the file, never end the process', async () => {
  const store = freshStore();
  await store.transact((transaction) => reserve(transaction, { request: 'a', budget, attemptMs: HOUR }, offerOf(10)));
  const bytes = readFileSync(findFile(store));
  const readAfterJunk = (at: number) => {
    const stateDir = scratchFolder({ 'live/state.db': Buffer.from(bytes).fill(0xff, at, at + 3) });
    return codeOf(openStore({ stateDir, sandbox: false }).transact((transaction) => latestPayments(transaction, 9)));
  };
  for (const text of ['an order', 'renewed_at', 'payments_by_time']) {
    expect([text, await readAfterJunk(bytes.indexOf(text))]).toEqual([text, 'SPEND_STATE_UNREADABLE']);
  }
  const used = [...bytes.keys()].filter((at) => bytes[at] !== 0 && at < bytes.length - 3);
  for (const at of fc.sample(fc.constantFrom(...used), 60)) {
    expect(['ok', 'SPEND_STATE_UNREADABLE']).toContain(await readAfterJunk(at));
  }
});

test.each([
  ['is no database', { 'live/state.db': 'spent: 0' }],
  ['has a file in the place of its folder', { live: '' }],
  ['is gone, though it was once written', { 'live/state.mark': '0000000007 0000000001\n' }],
  ['is gone, though it was once written in format 1', { 'live/state.size': '40960' }],
])('a ledger that %s is refused until it is mended', async (_, files) => {
  const store = openStore({ stateDir: scratchFolder(files), sandbox: false });
  expect(await codeOf(getNote(store))).toBe('SPEND_STATE_UNREADABLE');
  rmSync(store.location, { recursive: true });
  expect(await codeOf(putNote(store, 'new'))).toBe('ok');
});

test('a mark that a crash left empty does no harm', async () => {
  const store = freshStore();
  await putNote(store, 'kept');
  writeFileSync(join(store.location, 'state.mark'), '');
  expect(await getNote(restart(store))).toBe('kept');
});
