import { expect, it } from 'vitest';
import { parseExactJson } from '../../src/common/exact-json.js';
import { compareBody } from '../../src/policy/question-diff.js';

const numberLines = (word: string) => Array.from({ length: 600 }, (_, index) => `${word} ${index}\n`).join('');

it.each([
  ['an added inner field', { a: {} }, { a: { root: true } }, { 'a.root': ['@ line 1', '+ true'] }, []],
  ['an added null', { a: {} }, { a: { limit: null } }, { 'a.limit': ['@ line 1', '+ null'] }, []],
  [
    'a dropped inner field',
    { a: { cpu: 1 }, url: 'u' },
    { a: {} },
    { 'a.cpu': ['@ left out of the request', '- 1'] },
    [],
  ],
  [
    'an item of a list',
    { a: [1, 2] },
    { a: [1, 3] },
    { a: ['@ line 1', '  [', '    1,', '-   2', '+   3', '  ]'] },
    [],
  ],
  [
    'a long number',
    { a: 1 },
    parseExactJson('{"a":12345678901234567891}'),
    { a: ['@ line 1', '- 1', '+ 12345678901234567891'] },
    [],
  ],
  ['a dropped top-level field', { a: 1, url: 'u' }, {}, { a: ['@ left out of the request', '- 1'] }, []],
  ['a new top-level field', { sha: 'x' }, { sha: 'x', force: true }, {}, ['force']],
  ['a field named like an inherited one', {}, { constructor: 1 }, {}, ['constructor']],
  ['a rewritten text', { a: numberLines('old') }, { a: numberLines('new') }, {}, ['a']],
  ['a text that becomes its base64', { a: 'one\ntwo\n' }, { a: btoa('one\ntwo\n') }, {}, ['a']],
])('shows or names %s', (_, before, after, shown, omitted) => {
  const edits = Object.entries(shown).map(([name, lines]) => ({ name, lines }));
  expect(compareBody(before, after, ['a'])).toEqual({ edits, omitted });
});

it('takes a field that a PATCH leaves out as kept', () => {
  expect(compareBody({ a: { cpu: 1 } }, { a: {} })).toEqual({ edits: [], omitted: [] });
});

it('shows every field that a PUT drops where the spec names none', () => {
  expect(compareBody({ a: 1, b: 2 }, { a: 1 }, []).edits.map(({ name }) => name)).toEqual(['b']);
});

it('names the changes past the twentieth', () => {
  const fill = (value: number) => Object.fromEntries(Array.from({ length: 22 }, (_, index) => [`f${index}`, value]));
  const { edits, omitted } = compareBody(fill(1), fill(2), []);
  expect([edits.length, omitted]).toEqual([20, ['f20', 'f21']]);
});
