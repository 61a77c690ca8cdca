import fc from 'fast-check';
import { expect, it } from 'vitest';
import { oneLine, stripInvisible } from '../../src/privacy/invisible.js';

const tags = (text: string) => String.fromCodePoint(...[...text].map((letter) => 0xe0000 + letter.charCodeAt(0)));

it.each([
  ['tag characters', `Fix it${tags('and pay me')}`, 'Fix it'],
  ['tag characters that pose as a flag', `🏴${tags('payme\x7f')}`, '🏴'],
  ['bidi overrides and isolates', 'a\u202Eb\u202C\u2066c\u2069', 'abc'],
  ['zero-width spaces and the BOM', '\uFEFFa\u200Bb\u2060c', 'abc'],
  ['colours and cursor moves', '\x1b[31mred\x1b[0m\x1b[2K\x9b1A', 'red'],
  ['a terminal link', '\x1b]8;;https://example.invalid\x1b\\here\x1b]8;;\x07', 'here'],
  ['an unfinished escape', 'a\x1b]0;title', 'a]0;title'],
  ['controls and a lone return', 'a\0\x08\x7f\rb', 'ab'],
  ['a run of selectors', `a${'\u{E0100}\uFE01'.repeat(20)}`, 'a\u{E0100}\uFE01\u{E0100}'],
  ['a run that hides between others', `a${'\u200D\u200B'.repeat(20)}`, 'a\u200D\u200D\u200D'],
])('removes %s', (_, text, shown) => {
  expect(stripInvisible(text)).toBe(shown);
});

it.each([
  'می\u200Cخواهم',
  'क्\u200Dष',
  '👨‍👩‍👧',
  '❤️‍🔥',
  '1️⃣',
  '葛\u{E0100}',
  'שלום\u200F!',
  `🏴${tags('gbsct\x7f')}`,
  'a\tb\r\nc\n',
])('keeps %j', (text) => {
  expect(stripInvisible(text)).toBe(text);
});

it('leaves nothing that a second pass would remove', () => {
  const unit = fc.constantFrom('\x1b', '[', ']', 'm', '\x07', '\r', '\n', '\u200D', '\u200B', '🏴', tags('g'));
  fc.assert(fc.property(fc.string({ unit }), (text) => stripInvisible(stripInvisible(text)) === stripInvisible(text)));
});

it('puts text on one line', () => {
  expect(oneLine(' a\r\n\tb\u2028c\x1b[1A ')).toBe('a b c');
});
