import { expect, it } from 'vitest';
import { MASK } from '../../src/privacy/mask.js';
import { createRedactor } from '../../src/privacy/redactor.js';

const redactor = createRedactor();
const members = (row: number) => Array.from({ length: 50 }, (_, index) => `"k${row * 50 + index}":1`);
const LAST = '{"note":"plain","pin":{"password":"tulip-77-rose"}} token=on end';

it.each([
  ["secrets' names", 5100, () => 'token=on '.repeat(20)],
  ['different keys', 2100, (row) => `{${members(row)}}`],
  ['values', 120, () => `[${'{},'.repeat(10_000)}{"a":1}]`],
  ['JSON that is broken', 7000, (row) => `{"a": no ${row}}`],
])('bounds %s over all the texts of an answer, and shows nothing unsearched', (_kind, count, write) => {
  const mask = (rows: number) => redactor.data([...Array.from({ length: rows }, (_, row) => write(row)), LAST]);
  const [many, few] = [mask(count), mask(10)];
  expect(many.value.at(-1)).not.toMatch(/tulip|end/);
  expect(many.notices.join()).toContain('too costly to search');
  expect(few.value.at(-1)).toBe(LAST.replace('tulip-77-rose', MASK));
  expect(few.notices.join()).not.toContain('too costly');
});

it('searches all of a long log of JSON with a secret on every line', () => {
  const line = (token) =>
    `{"level":"info","time":"2027-01-04T10:00:00Z","url":"/a?token=${token}","status":200,"ms":12}\n`;
  const { value, notices } = redactor.data(Array(60).fill(line('tulip77rose9').repeat(1000)));
  expect(new Set(value)).toEqual(new Set([line(MASK).repeat(1000)]));
  expect(notices.join()).not.toContain('too costly');
});
