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
import { expect, test } from 'vitest';
import { readUsage } from '../../src/payments/budget.js';
import { endAttempt, latestPayments, reserve } from '../../src/payments/ledger.js';
import { issueToken } from '../../src/payments/tokens.js';
import { openState, type State } from '../../src/store/state.js';
import { scratchFolder } from '../support/scratch.js';
import { budget, codeOf, freshState, getNote, HOUR, offerOf, putNote } from '../support/store.js';

const PAGE = 4096;
const restart = ({ folder }: State) => openState({ stateDir: dirname(folder), sandbox: false });
const findFile = ({ folder }: State) => join(folder, 'state.db');

test('nothing is written until first use, and the sandbox never sees real state', async () => {
  const stateDir = scratchFolder();
  const [live, sandbox] = [false, true].map((isSandbox) => openState({ stateDir, sandbox: isSandbox }));
  expect(readdirSync(stateDir)).toEqual([]);
  await putNote(live, 'real');
  expect([await getNote(sandbox), await getNote(restart(live))]).toEqual([undefined, 'real']);
});

test.skipIf(process.platform === 'win32')('only its user can read it, even in a folder that was open', async () => {
  const state = freshState();
  mkdirSync(state.folder);
  chmodSync(state.folder, 0o777);
  await putNote(state, 'private');
  const paths = [state.folder, ...readdirSync(state.folder).map((name) => join(state.folder, name))];
  expect(paths.map((path) => statSync(path).mode & 0o077)).toEqual([0, 0, 0, 0, 0]);
});

test('a store that waits for the lock leaves the thread free', async () => {
  const one = freshState();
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
  const state = freshState();
  const binding = { action: 'buy', target: 'shop', args: {} };
  const token = await state.transact((transaction) => issueToken(transaction, binding, 'the plan', HOUR));
  expect(['the plan', token].map((text) => readFileSync(findFile(state)).includes(text))).toEqual([true, false]);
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
  const [state, foreign] = [freshState(), freshState()];
  const earlier = join(scratchFolder(), 'earlier');
  await putNote(state, 'old');
  copyFileSync(findFile(state), earlier);
  await putNote(state, 'x'.repeat(50_000));
  for (const note of 'abcde') await putNote(foreign, note);
  damage(findFile(state), earlier, findFile(foreign));
  const codes = [await codeOf(getNote(state)), await codeOf(getNote(state)), await codeOf(getNote(restart(state)))];
  expect(codes).toEqual(Array(3).fill('SPEND_STATE_UNREADABLE'));
});

test.skipIf(process.platform === 'win32')(
  'a backup of the whole folder is taken after a restart, and not before',
  async () => {
    const state = freshState();
    const backup = scratchFolder();
    await putNote(state, 'backed up');
    cpSync(state.folder, backup, { recursive: true });
    await putNote(state, 'later');
    cpSync(backup, state.folder, { recursive: true });
    expect([await codeOf(getNote(state)), await getNote(restart(state))]).toEqual([
      'SPEND_STATE_UNREADABLE',
      'backed up',
    ]);
  },
);

test.each([0x00, 0x41, 0xff])('any page that is filled with the byte %i is refused', async (junk) => {
  const state = freshState();
  await state.transact(async (transaction) => {
    for (const request of 'abc') {
      const payment = await reserve(transaction, { request, budget, attemptMs: HOUR }, offerOf(10, 'x'.repeat(9000)));
      await endAttempt(transaction, payment, { status: 'paid', result: {} });
    }
  });
  const [bytes, mark] = ['state.db', 'state.mark'].map((name) => readFileSync(join(state.folder, name)));
  const codes = new Set();
  for (let start = 0; start < bytes.length; start += PAGE) {
    const files = { 'live/state.db': Buffer.from(bytes).fill(junk, start, start + PAGE), 'live/state.mark': mark };
    const reading = openState({ stateDir: scratchFolder(files), sandbox: false }).transact(async (transaction) => [
      await readUsage(transaction, budget),
      await latestPayments(transaction, 9),
    ]);
    codes.add(await codeOf(reading));
  }
  expect([...codes]).toEqual(['SPEND_STATE_UNREADABLE']);
});

test.each([
  ['is no database', { 'live/state.db': 'spent: 0' }],
  ['has a file in the place of its folder', { live: '' }],
  ['is gone, though it was once written', { 'live/state.mark': '0000000007 0000000001\n' }],
  ['is gone, though it was once written in format 1', { 'live/state.size': '40960' }],
])('a ledger that %s is refused until it is mended', async (_, files) => {
  const state = openState({ stateDir: scratchFolder(files), sandbox: false });
  expect(await codeOf(getNote(state))).toBe('SPEND_STATE_UNREADABLE');
  rmSync(state.folder, { recursive: true });
  expect(await codeOf(putNote(state, 'new'))).toBe('ok');
});

test('a mark that a crash left empty does no harm', async () => {
  const state = freshState();
  await putNote(state, 'kept');
  writeFileSync(join(state.folder, 'state.mark'), '');
  expect(await getNote(restart(state))).toBe('kept');
});
