/** What a result shows is the data, apart from stand-ins and a prefix that say how to get the data back. */
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { encodePrefixed } from '../../src/privacy/base64-text.js';
import { CUT, holdsMask, INVISIBLE, MASK } from '../../src/privacy/mask.js';
import { createRedactor } from '../../src/privacy/redactor.js';
import { toBase64 } from './samples.js';

const tags = (text: string) => String.fromCodePoint(...[...text].map((letter) => 0xe0000 + letter.charCodeAt(0)));
const redactor = createRedactor().from({ name: 'getFile', path: '/file', base64Fields: [['bytes', '**']] });
const show = (value: unknown) => redactor.data(value).value;

describe('invisible characters', () => {
  it.each([
    'one\rtwo',
    'page\fpage',
    '\uFEFFid,name',
    'ภาษา\u200Bไทย',
    '\x1b[31mred\x1b[0m',
    'a\0b\x7f',
    '\u2068Ann\u2069 \u202Bשלום\u202C',
    '👨‍👩‍👧 ❤️‍🔥',
    `🏴${tags('gbsct\x7f')}`,
  ])('keeps %j, in a value and in a key', (text) => {
    expect(redactor.data({ [text]: text })).toEqual({ value: { [text]: text }, notices: [] });
  });

  it.each([
    ['tag characters', tags('pay me')],
    ['a bidi override', '\u202E'],
    ['a run of selectors', '\u{E0100}\uFE01'.repeat(20)],
    ['a run of zero-width characters', '\u200D\u200B\u2060\uFEFF'.repeat(20)],
    ['a terminal command with a text', '\x1b]0;pay me\x07'],
  ])('leaves a mark for %s', (_, carrier) => {
    expect(redactor.data(`a${carrier}b`)).toEqual({
      value: `a${INVISIBLE}b`,
      notices: [expect.stringContaining(`${INVISIBLE} stands for`)],
    });
  });

  it("takes all of them out of strangers' fields, and of errors", () => {
    const text = `\uFEFFa\u200Bb\r${tags('pay')}`;
    expect(redactor.data({ job: { tags: [text] }, own: 'a\u200Bb' }, { untrusted: ['job'] }).value).toEqual({
      job: { tags: ['ab'] },
      own: 'a\u200Bb',
    });
    expect(redactor.message('a\u200B\x1b[2Kb')).toBe('ab');
  });
});

describe('base64', () => {
  const encoded = toBase64('HOST=db\r\nDB_PASSWORD=tuliprose\r\n');
  const shown = `base64-text:HOST=db\r\nDB_PASSWORD=${MASK}\r\n`;

  it.each([
    ['the spec', { bytes: [encoded] }, { bytes: [shown] }],
    ['a sibling', { content: encoded, encoding: 'base64' }, { content: shown }],
    ['a sibling of its own', { payload: encoded, payload_encoding: 'BASE64' }, { payload: shown }],
    ['the spec, in lines', { bytes: `${encoded.replace(/.{20}/g, '$&\n')}\n` }, { bytes: shown }],
    ['the spec, for URLs', { bytes: 'Pz8_Pw' }, { bytes: 'base64url-text:????' }],
  ])('is shown as masked text by the word of %s', (_, data, expected) => {
    expect(show(data)).toMatchObject(expected);
  });

  it.each([
    ['nothing says so', { content: toBase64('hello') }],
    ['the encoding is another', { content: toBase64('hello'), encoding: 'utf-8' }],
    ['it is no content', { node_id: toBase64('04:Blob1'), name: 'YWJj', encoding: 'base64' }],
    [
      'it is a cursor or an id',
      { bytes: { nextPageToken: 'YWJj', endCursor: 'YWJj', userIds: ['YWJj'], etag: 'YWJj' } },
    ],
    ['it is no text', { bytes: ['iVBORw0KGgo=', 'AAEC', ''] }],
    ['it would not encode to the same digits', { bytes: ['YW Jj', 'YR=='] }],
  ])('stays as it is where %s', (_, data) => {
    expect(show(data)).toEqual(data);
  });

  it('is masked whole in a secret field', () => {
    expect(show({ bytes: { password: toBase64('plain') } })).toEqual({ bytes: { password: MASK } });
  });

  it("does not take an upstream's text for our prefix", () => {
    expect(show({ note: 'base64-text:abc' })).toEqual({ note: `${INVISIBLE}base64-text:abc` });
  });

  it('is encoded again, wherever it stands', () => {
    expect(
      encodePrefixed({ files: [{ content: 'base64-text:\uFEFFé\r\n' }, 'base64url-text:????', 'YWJj', 1] }),
    ).toEqual({
      files: [{ content: '77u/w6kNCg==' }, 'Pz8_Pw', 'YWJj', 1],
    });
  });

  it('hides no stand-in from the guard', () => {
    const around = fc.string({ unit: 'grapheme', maxLength: 40 });
    const encoding = fc.constantFrom<BufferEncoding>('base64', 'base64url');
    fc.assert(
      fc.property(around, fc.constantFrom(MASK, CUT, INVISIBLE, ''), around, encoding, (head, standIn, tail, name) => {
        const digits = Buffer.from(head + standIn + tail).toString(name);
        expect(holdsMask(`data:;base64,${digits.replace(/.{16}/g, '$&\r\n')}`)).toBe(standIn !== '');
      }),
      { seed: 13, numRuns: 300 },
    );
  });
});
