import { describe, expect, it } from 'vitest';
import { CUT, INVISIBLE, MASK } from '../../src/privacy/mask.js';
import { createRedactor } from '../../src/privacy/redactor.js';
import { restore, Unrestorable } from '../../src/privacy/restore/restore.js';
import { RANDOM, toBase64 } from './samples.js';

const CREDENTIAL = 'operator-kV9x-credential';
const redactor = createRedactor({ secrets: [CREDENTIAL] }).from({ name: 'getThing', path: '/thing' });
const mask = (value, onMask?) => redactor.data(value, undefined, onMask).value;
const edit = (original, change) => restore(change(structuredClone(mask(original))), original, mask);
const PEM = `-----BEGIN PRIVATE KEY-----\n${`${RANDOM}${RANDOM}\n`.repeat(3)}-----END PRIVATE KEY-----`;
const ENV = 'HOST=db\nDB_PASSWORD=tuliprose\nPORT=1\n';
const TWINS = 'db:\n  password: tuliprose\ncache:\n  password: irislily\nport: 1\n';

describe('a text', () => {
  it.each([
    ['a changed line', ENV, 'HOST=db', 'HOST=other'],
    ['an added line', ENV, 'PORT', 'MODE=fast\nPORT'],
    ['a removed line', ENV, 'HOST=db\n', ''],
    ['other line ends', ENV, /\n/g, '\r\n'],
    ['CRLF and a BOM', `\uFEFF${ENV.replaceAll('\n', '\r\n')}`, 'PORT=1', 'PORT=2'],
    ['a secret of many lines', `a=1\n${PEM}\nb=2`, 'b=2', 'b=3'],
    ['lines that look alike', TWINS, 'cache:', 'queue:'],
    ['invisible characters', 'a\u202Eb\nc', 'c', 'd'],
    ['a text that starts like base64 as text', 'base64-text:a\nc', 'c', 'd'],
    ['a real mask on another line', `${ENV}See ${MASK} and ${CUT}\n`, 'HOST=db', 'HOST=other'],
    ['a real mask on the changed line', `${ENV}See ${MASK}\n`, 'See', 'Look at'],
  ])('is restored with %s', (_, text, from, to) => {
    expect(edit(text, (shown) => shown.replace(from, to)).value).toBe(text.replace(from, to));
  });

  it('lets a secret be replaced or removed', () => {
    expect(edit(TWINS, (shown) => shown.replace(MASK, 'newone')).value).toBe(TWINS.replace('tuliprose', 'newone'));
    expect(edit(TWINS, (shown) => shown.replace(/.*password.*\n/, '')).value).toBe(TWINS.replace(/.*tulip.*\n/, ''));
  });

  it.each([
    ['a renamed line', ENV, 'DB_PASSWORD', 'OTHER_PASSWORD'],
    ['a copied line', ENV, /DB.*\n/, '$&$&'],
    ['a moved line', ENV, /(DB.*\n)(PORT.*\n)/, '$2$1'],
    ['a mask on a new line', ENV, 'PORT=1', `PORT=${MASK}`],
    ['swapped sections', TWINS, /db:(.*)cache:/s, 'cache:$1db:'],
    ['one of two like lines removed', 'password=tuliprose\npassword=irislily\n', /.*\n/, ''],
    ['a changed line with invisible characters', 'a\u202Eb\nc', `${INVISIBLE}b`, `${INVISIBLE}x`],
    ['a real mask in place of a changed secret', `${ENV}See ${MASK}\n`, /DB_|See.*/g, ''],
    ['a cut', ENV, 'PORT=1\n', CUT],
    ['a cut where the rest holds the marker', `a\n${CUT}\nb`, '\nb', ''],
    ["the operator's credential", `a=1\nb=${CREDENTIAL}`, 'a=1', 'a=2'],
    ['a header gone that made a column secret', 'user,password\nann,tuliprose\nbob,irislily\n', 'password', 'note'],
  ])('is refused with %s', (_, text, from, to) => {
    expect(() => edit(text, (shown) => shown.replace(from, to))).toThrow(Unrestorable);
  });

  it('is restored inside base64, whether the model keeps the prefix or encodes it', () => {
    const file = { encoding: 'base64', content: toBase64(ENV) };
    const text = `HOST=x\nDB_PASSWORD=${MASK}\nPORT=1\n`;
    for (const content of [`base64-text:${text}`, toBase64(text)])
      expect(edit(file, (shown) => ({ ...shown, content })).value).toEqual({
        ...file,
        content: toBase64(ENV.replace('db', 'x')),
      });
  });
});

describe('JSON', () => {
  const env = [
    { name: 'DB_PASSWORD', value: 'tuliprose' },
    { name: 'API_SECRET', value: 'irislily' },
  ];
  const users = [
    { login: 'ann', password: 'tuliprose' },
    { login: 'bob', password: 'irislily' },
  ];
  const thing = { id: 1, password: 4711, env, users, db: { id: 7, password: 'a1b2c3' }, note: 'x' };

  it.each([
    ['another field', (value) => ({ ...value, note: 'y' })],
    [
      'rows with names, reordered and changed',
      (value) => ({ ...value, env: value.env.toReversed().map((row) => ({ ...row, a: 1 })) }),
    ],
    ['unchanged rows, reordered', (value) => ({ ...value, users: value.users.toReversed() })],
    ['a row removed', (value) => ({ ...value, users: value.users.slice(1) })],
  ])('is restored with %s', (_, change) => {
    expect(edit(thing, change).value).toEqual(change(thing));
  });

  it.each([
    ['a mask in a plain field', (value) => ({ ...value, note: MASK })],
    ['a mask in a new field', (value) => ({ ...value, secret: MASK })],
    ['a mask as a key', (value) => ({ ...value, [MASK]: 1 })],
    ['text around a mask', (value) => ({ ...value, password: `${MASK}\nmore` })],
    ['a renamed row', (value) => ({ env: [{ ...value.env[0], name: 'OTHER_PASSWORD' }] })],
    ['a copied row', (value) => ({ users: [...value.users, value.users[0]] })],
    ['a changed row without an id', (value) => ({ users: [{ ...value.users[0], login: 'eve' }] })],
    ['another id', (value) => ({ ...value, id: 2 })],
    ['another id below', (value) => ({ db: { ...value.db, id: 8 } })],
    ['a trimmed array', (value) => ({ ...value, users: [value.users[0], CUT] })],
    ['a trimmed table', (value) => ({ ...value, [CUT]: CUT })],
  ])('is refused with %s, and the reason holds no secret', (_, change) => {
    expect(() => edit(thing, change)).toThrow(Unrestorable);
    expect(() => edit(thing, change)).not.toThrow(/tuliprose|irislily|4711|a1b2c3/);
  });

  it('is refused where the value would no longer be masked', () => {
    const variable = { name: 'COLOUR', value: 'tuliprose', is_secret: true };
    expect(() => edit(variable, (value) => ({ ...value, is_secret: false }))).toThrow('no longer be masked');
  });
});

it.each([
  ['https://a.example/x', 'https://a.example/y', []],
  ['https://a.example/x', 'none', []],
  ['https://a.example/x', 'https://b.example/x', ['https://b.example']],
  ['https://a.example/x', 'http://a.example/x', ['http://a.example']],
  ['https://a.example/x', 'https://a.example:8443/x', ['https://a.example:8443']],
  ['https://a.example/x', 'https://a.example@b.example/x', ['https://b.example']],
  ['https://a.example/x', 'https://a.example @b.example/x', ['https://b.example']],
  ['https://a.example/x', 'https://b.example\\@a.example/x', ['https://b.example']],
  ['https://a.example/x', 'HTTPS:b.example', ['https://b.example']],
  ['A=redis://a\nB=redis://b', 'A=redis://b\nB=redis://a', ['redis://a']],
  [toBase64('A=https://a.example'), 'base64-text:A=https://b.example', ['https://b.example']],
  ['DB_HOST=db\nPORT=1', 'DB_HOST=other\nPORT=1', ['other']],
  ['DB_HOST=db\nPORT=1', 'DB_HOST=db\nPORT=2', []],
  ['PORT=1', 'PORT=1\nsmtp.server: "b.example:25"', ['b.example:25']],
  ['Server=a;Database=x', 'Server=b;Database=x', ['b']],
  ['- name: DB_HOST\n  value: a', '- name: DB_HOST\n  value: b', ['b']],
  [{ host: 'a.example' }, { host: 'b.example' }, ['b.example']],
  [{ servers: ['a:1'] }, { servers: ['a:1', '203.0.113.9:1'] }, ['203.0.113.9:1']],
  [[{ name: 'DB_HOST', value: 'a' }], [{ name: 'DB_HOST', value: 'b' }], ['b']],
  [
    { address: '1 High Street', email_address: 'a@a.example' },
    { address: '2 Low Road', email_address: 'b@b.example' },
    [],
  ],
  [['https://a.example'], ['https://a.example', 'https://b.example'], ['https://b.example']],
])('finds the new origins when %j becomes %j', (before, after, origins) => {
  const hook = { secret: 'tuliprose', target: before, docs: 'https://b.example' };
  expect(edit(hook, (value) => ({ ...value, target: after })).newOrigins).toEqual(origins);
});
