import { expect, it } from 'vitest';
import { CallError } from '../../src/common/errors.js';
import { PageWalk } from '../../src/scripts/pages.js';

const ROWS = Array.from({ length: 75 }, (_, id) => ({ id }));
const from = (start) => ROWS.slice(start, start + 30);

/** Walks a list whose operation takes `schemas`, as a script's `.all` does. */
function walkAll(schemas, answer, first = {}, more = {}) {
  const args = Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [name, { in: 'query', schema }]));
  const operation = { arguments: args };
  const walk = new PageWalk({ name: 'list', definition: { arguments: args, getOperation: () => operation, ...more } });
  const rows: unknown[] = [];
  for (let next = first; ; ) {
    const page = walk.read(next, answer(next));
    rows.push(...page.rows);
    if (!page.next) return { rows, isInDoubt: page.isInDoubt ?? false, walk };
    next = page.next;
  }
}

it.each([
  ['pages from 1', { page: {} }, ({ page = 1 }) => ({ data: from((page - 1) * 30) })],
  ['pages from 0, which the spec does not say', { page: {} }, ({ page = 0 }) => ({ data: from(page * 30) })],
  ['pages from 0', { page: { minimum: 0 } }, ({ page = 0 }) => ({ data: from(page * 30) })],
  ['the last page again and again', { page: {} }, ({ page = 1 }) => ({ data: from(Math.min(page - 1, 2) * 30) })],
  ['everything on each page', { page: {} }, () => ({ data: ROWS })],
  ['offsets', { offset: {} }, ({ offset = 0 }) => ({ data: from(offset) })],
  ['a flag alone', { page: {} }, ({ page = 1 }) => ({ data: from((page - 1) * 30), hasMore: page < 3 })],
  ['other lists too', { offset: {} }, ({ offset = 0 }) => ({ data: { warnings: ['old'], data: from(offset) } })],
  ['no pages', {}, () => ({ data: ROWS })],
])('reads every row once from an upstream that gives %s', (_, schemas, answer) => {
  expect(walkAll(schemas, answer)).toMatchObject({ rows: ROWS, isInDoubt: false });
});

it('keeps a private filter on later pages', () => {
  const answer = ({ page, iban }) => ({ data: [iban], nextPage: page ? undefined : { page: 2 } });
  expect(walkAll({ page: {} }, answer, { iban: 'DE1' }, { private: ['iban'] }).rows).toEqual(['DE1', 'DE1']);
});

it('is in doubt when it can neither tell nor ask, and fails when it knows of rows that it cannot reach', () => {
  expect(walkAll({ limit: {} }, () => ({ data: from(0) })).isInDoubt).toBe(true);
  expect(() => walkAll({ page: {} }, () => ({ data: from(0), hasMore: true }))).toThrow('no known way');
});

it('takes a 404 for the end only after a page that it guessed', () => {
  const missing = new CallError('NOT_FOUND', 'No such page', 404);
  const { walk } = walkAll({ page: {} }, () => ({ data: ROWS }));
  expect([missing, new CallError('UPSTREAM_ERROR', '', 500)].map((error) => walk.isPastTheEnd(error))).toEqual([
    true,
    false,
  ]);
  expect(walkAll({ page: {} }, () => ({ data: ROWS, hasMore: false })).walk.isPastTheEnd(missing)).toBe(false);
});
