import { expect, test } from 'vitest';
import { findPaging } from '../../src/tools/paging.js';
import { parameter } from '../http/routes.js';

const TYPES = { page: 'integer', limit: 'integer', offset: 'integer', labels: 'array' };
const rows = (count) => Array(count).fill({});

/** The paging of an answer to `GET /items`, which takes the query parameters in `names`. */
function page(names, args, headers, data: unknown = []) {
  const list = names.split(' ').filter(Boolean);
  const operation = {
    name: 'list',
    method: 'GET',
    path: '/items',
    parameters: list.map((name) => parameter('query', name)),
    arguments: Object.fromEntries(
      list.map((name) => [name, { in: 'query', required: false, schema: { type: TYPES[name] ?? 'string' } }]),
    ),
  } as const;
  const url = `https://shop.test/items?${new URLSearchParams(args)}`;
  return findPaging({ response: { status: 200, headers, bytes: Buffer.alloc(0), url }, data, operation, args });
}
const more = (next?) => (next ? { hasMore: true, next } : { hasMore: true });

test.each([
  [
    '<https://shop.test/items?limit=5&page=2>; rel="next",<https://shop.test/items?page=9>; rel="last"',
    more({ page: 2 }),
  ],
  ['<?page=2&labels=a,b&labels=c>; title="a, b"; REL="Next last"', more({ page: 2, labels: ['a,b', 'c'] })],
  [['</items?page=1>; rel=first', '</v2/1/items?page=2&key=secret>; rel=next'], more({ page: 2 })],
  ['</items?limit=5&cursor=a%2Bb%3D>; rel=next', more({ cursor: 'a+b=' })],
  ['</items?limit=20&unknown_cursor=x>; rel=next', more()],
  ['</items/page/2>; rel=next', more()],
  ['</items?page=1>; rel=prev', { hasMore: false }],
  ['</other?page=2>; rel=next; anchor="/other"', {}],
  ['</style.css>; rel=preload', {}],
  ['not a link', {}],
])('Link: %s', (link, expected) => {
  expect(page('page limit labels cursor', { limit: 5 }, { link })).toEqual(expected);
});

test.each([
  ['/v1/shops/a/pages/2', more({ n: 2 })],
  ['2', more({ n: 2 })],
  ['/v2/shops/a/pages/2', more()],
  ['https://else.test/v1/shops/a/pages/2', more()],
  ['/v1/shops/a/pages/2?unknown=x', more()],
  ['/v1/shops/a/pages/1', more()],
])('a next link to the path %s', (address, expected) => {
  const inPath = (type) => ({ in: 'path', required: true, schema: { type } });
  const operation = {
    path: '/shops/{shop}/pages/{n}',
    parameters: [],
    arguments: { shop: inPath('string'), n: inPath('integer') },
  };
  const response = { headers: { link: `<${address}>; rel=next` }, url: 'https://shop.test/v1/shops/a/pages/1' };
  expect(findPaging({ response, data: [], operation, args: { shop: 'a', n: 1 } })).toEqual(expected);
});

test('a position that the next link lacks is taken away', () => {
  const { next } = page('page cursor', { page: 1 }, { link: '<?cursor=x>; rel=next' });
  expect(next).toStrictEqual({ cursor: 'x', page: undefined });
});

test.each([
  [
    'continue limit',
    {},
    { metadata: { continue: 'c', remainingItemCount: 3 }, items: rows(2) },
    { total: 5, ...more({ continue: 'c' }) },
  ],
  [
    'continue',
    { continue: 'b' },
    { metadata: { continue: 'c', remainingItemCount: 1 }, items: rows(2) },
    more({ continue: 'c' }),
  ],
  ['continue', { continue: 'c' }, { metadata: {}, items: rows(1) }, { hasMore: false }],
  ['pageToken', {}, { nextPageToken: 't' }, more({ pageToken: 't' })],
  ['NextToken', {}, { NextToken: 't' }, more({ NextToken: 't' })],
  ['cursor', {}, { response_metadata: { next_cursor: 't' } }, more({ cursor: 't' })],
  ['cursor', {}, { next_cursor: '' }, { hasMore: false }],
  ['cursor', {}, { next_cursor: 't', has_more: false }, { hasMore: false }],
  ['cursor', { cursor: 't' }, { cursor: 't' }, {}],
  ['page', {}, { next: 'https://shop.test/items?page=2', results: [] }, more({ page: 2 })],
  ['offset', {}, { _links: { next: { href: '/items?offset=9' } } }, more({ offset: 9 })],
  ['$skiptoken', {}, { '@odata.nextLink': '/items?$skiptoken=x' }, more({ $skiptoken: 'x' })],
  ['offset', { offset: 2 }, { total_count: 5, items: rows(2) }, { total: 5, ...more({ offset: 4 }) }],
  ['offset', { offset: 4 }, { total_count: 5, items: rows(1) }, { total: 5, hasMore: false }],
  ['starting_after', {}, { has_more: true, data: [{ id: 'a' }, { id: 'b' }] }, more({ starting_after: 'b' })],
  ['starting_after', {}, { has_more: false, data: [{ id: 'a' }] }, { hasMore: false }],
  ['starting_after ending_before', { ending_before: 'c' }, { has_more: true, data: [{ id: 'b' }] }, more()],
  ['limit', {}, { pageInfo: { hasNextPage: true }, items: rows(1) }, more()],
  ['', {}, { total: 120, lines: rows(2), next: '/invoices/2' }, {}],
])('with the parameters "%s" as %j, the body %j', (names, args, data, expected) => {
  expect(page(names, args, {}, data)).toEqual(expected);
});

test.each([0, 1, 49, 50, 51, 75, 100, 150, 151])('a total alone leads through %i rows, past a capped page', (total) => {
  for (const first of [{}, { limit: 7 }, { limit: 100 }]) {
    let [args, seen]: [Record<string, number>, number] = [first, 0];
    for (let hasMore = true; hasMore; ) {
      const size = Math.min(args.limit ?? 30, 50);
      expect(((args.page ?? 1) - 1) * size).toBe(seen);
      const count = Math.min(size, total - seen);
      const paging = page('page limit', args, { 'x-total-count': String(total) }, rows(count));
      seen += count;
      expect(paging).toMatchObject({ total, hasMore: seen < total });
      [args, hasMore] = [Object.assign({}, args, paging.next), seen < total];
    }
  }
});

test.each([
  ['0-1/40', { total: 40, hasMore: true }],
  ['items 0-1/40', { total: 40, hasMore: true }],
  ['bytes 0-1/40', {}],
])('Content-Range: %s', (range, expected) => {
  expect(page('', {}, { 'content-range': range }, rows(2))).toEqual(expected);
});
