import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CallError } from '../../src/common/errors.js';
import { openState, type State } from '../../src/store/state.js';
import { scratchFolder } from '../support/scratch.js';
import { codeOf, freshState } from '../support/store.js';

const put = (state: State, value: unknown) => state.transact(({ table }) => table('things').put(['a'], value));
const get = (state: State) => state.transact(({ table }) => table('things').get(['a']));

test('nothing is written until first use, and the sandbox never sees real state', async () => {
  const stateDir = scratchFolder();
  const [live, sandbox] = [false, true].map((isSandbox) => openState({ stateDir, sandbox: isSandbox }));
  expect(readdirSync(stateDir)).toEqual([]);
  await put(live, 1);
  expect([await get(sandbox), await get(openState({ stateDir, sandbox: false }))]).toEqual([undefined, 1]);
});

test.skipIf(process.platform === 'win32')('only its user can read it, even in a folder that was open', async () => {
  const state = freshState();
  mkdirSync(state.folder);
  chmodSync(state.folder, 0o777);
  await put(state, 1);
  const paths = [state.folder, ...readdirSync(state.folder).map((name) => join(state.folder, name))];
  expect(paths.map((path) => statSync(path).mode & 0o077)).toEqual([0, 0, 0, 0]);
});

test('a refusal undoes its transaction', async () => {
  const state = freshState();
  const refused = state.transact(({ table }) => {
    table('things').put(['a'], 1);
    throw new CallError('NO', 'No.');
  });
  expect([await codeOf(refused), await get(state)]).toEqual(['NO', undefined]);
});

test('a range stays within its table and its prefix', async () => {
  const found = await freshState().transact(({ table }) => {
    for (const name of ['s', 't', 'tt']) {
      for (const key of [
        ['a', 2],
        ['a', 10],
        ['a', 30],
        ['ab', 1],
      ])
        table(name).put(key, `${name} ${key}`);
    }
    const t = table('t');
    return [t.values().length, t.values({ within: ['a'] }), t.values({ within: ['a'], from: [10], reverse: true })];
  });
  expect(found).toEqual([4, ['t a,2', 't a,10', 't a,30'], ['t a,10', 't a,2']]);
});

test('a format from a later release is refused', async () => {
  const state = freshState();
  await state.transact(({ table }) => table('meta').put(['format'], 2));
  await expect(get(state)).rejects.toMatchObject({
    code: 'SPEND_STATE_UNREADABLE',
    message: expect.stringContaining('format is 2'),
  });
});

test.skipIf(process.platform === 'win32').each<[string, (file: string) => void]>([
  ['cut short', (file) => truncateSync(file, 9000)],
  ['emptied', (file) => truncateSync(file, 0)],
  ['deleted', (file) => rmSync(file)],
  [
    'replaced',
    (file) => {
      copyFileSync(file, `${file}.copy`);
      renameSync(`${file}.copy`, file);
    },
  ],
])('a file that was %s is refused, and not taken for an empty ledger', async (_, damage) => {
  const state = freshState();
  await put(state, 'x'.repeat(50_000));
  damage(join(state.folder, 'state.mdb'));
  expect(await codeOf(get(state))).toBe('SPEND_STATE_UNREADABLE');
});

test.each([
  ['is no database', { 'live/state.mdb': 'spent: 0' }],
  ['has a file in the place of its folder', { live: '' }],
  ['is gone, though it was once written', { 'live/state.size': '40960' }],
])('a ledger that %s is refused until it is mended', async (_, files) => {
  const state = openState({ stateDir: scratchFolder(files), sandbox: false });
  expect(await codeOf(get(state))).toBe('SPEND_STATE_UNREADABLE');
  rmSync(state.folder, { recursive: true });
  expect(await codeOf(put(state, 1))).toBe('ok');
});

test('a note of its size that a crash left empty does no harm', async () => {
  const state = freshState();
  await put(state, 1);
  writeFileSync(join(state.folder, 'state.size'), '');
  expect(await get(state)).toBe(1);
});
