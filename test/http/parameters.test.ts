import { unescape as decode } from 'node:querystring';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatTarget, requestWriter } from '../../src/http/request.js';
import type { Parameter, Style } from '../../src/openapi/operation.js';
import { connected, parameter, read, transports } from './routes.js';

const server = { origin: 'https://shop.test', path: '/v1' };

function written(place: Parameter['in'], value: unknown, more: Partial<Parameter> = {}) {
  const path = place === 'path' ? '/items/{color}/tags' : '/items';
  const route = { ...read, path, parameters: [parameter(place, 'color', more)] };
  return requestWriter(route, server)({ [place]: { color: value } });
}

const segment = (value: unknown, more?: Partial<Parameter>) => written('path', value, more).path.split('/')[3];
const refusal = expect.objectContaining({ code: 'INVALID_ARGUMENTS' });
const samples = ['blue', ['blue', 'black'], { R: 100, G: 200 }];

describe("the standard's examples", () => {
  test.each<[Style, boolean, ...string[]]>([
    ['simple', false, 'blue', 'blue,black', 'R,100,G,200'],
    ['simple', true, 'blue', 'blue,black', 'R=100,G=200'],
    ['label', false, '.blue', '.blue,black', '.R,100,G,200'],
    ['label', true, '.blue', '.blue.black', '.R=100.G=200'],
    ['matrix', false, ';color=blue', ';color=blue,black', ';color=R,100,G,200'],
    ['matrix', true, ';color=blue', ';color=blue;color=black', ';R=100;G=200'],
  ])('path, %s, explode %s', (style, explode, ...expected) => {
    expect(samples.map((value) => segment(value, { style, explode }))).toEqual(expected);
  });

  test.each<[Style, boolean, ...string[]]>([
    ['form', false, 'color=blue', 'color=blue,black', 'color=R,100,G,200'],
    ['form', true, 'color=blue', 'color=blue&color=black', 'R=100&G=200'],
    ['spaceDelimited', false, 'color=blue', 'color=blue%20black', 'color=R%20100%20G%20200'],
    ['pipeDelimited', false, 'color=blue', 'color=blue%7Cblack', 'color=R%7C100%7CG%7C200'],
    ['pipeDelimited', true, 'color=blue', 'color=blue&color=black', 'R=100&G=200'],
    ['deepObject', true, 'color=blue', 'color%5B%5D=blue&color%5B%5D=black', 'color%5BR%5D=100&color%5BG%5D=200'],
  ])('query, %s, explode %s', (style, explode, ...expected) => {
    expect(samples.map((value) => written('query', value, { style, explode }).query)).toEqual(expected);
  });

  test.each([
    ['header', false, 'blue', 'blue,black', 'R,100,G,200'],
    ['header', true, 'blue', 'blue,black', 'R=100,G=200'],
    ['cookie', false, 'color=blue', 'color=blue,black', 'color=R,100,G,200'],
    ['cookie', true, 'color=blue', 'color=blue; color=black', 'R=100; G=200'],
  ] as const)('%s, explode %s', (place, explode, ...expected) => {
    const name = place === 'header' ? 'color' : 'cookie';
    expect(samples.map((value) => written(place, value, { explode }).headers[name])).toEqual(expected);
  });
});

test.each<[string, unknown, Partial<Parameter>, string]>([
  ['null', null, {}, ''],
  ['an empty list', [], { explode: false }, ''],
  ['an empty string', '', {}, 'color='],
  ['false and zero', [false, 0], {}, 'color=false&color=0'],
  ['a bigint', 2n ** 63n, {}, 'color=9223372036854775808'],
  ['a date', new Date(0), {}, 'color=1970-01-01T00:00:00.000Z'],
  ['a nested value', [{ a: 1 }], {}, 'color={"a":1}'],
  ['JSON content', { a: ['x'] }, { json: true }, 'color={"a":["x"]}'],
  ['deep nesting', { a: { b: [1] }, c: [{ d: 2 }] }, { style: 'deepObject' }, 'color[a][b][]=1&color[c][0][d]=2'],
])('a query takes %s', (_, value, more, expected) => {
  expect(decodeURIComponent(written('query', value, more).query)).toBe(expected);
});

test('a comma in an item differs from the comma between items', () => {
  expect(written('query', ['a,b', 'c'], { explode: false }).query).toBe('color=a%2Cb,c');
});

test('allowReserved keeps all but what would end the value', () => {
  expect(written('query', 'a/b:c?&d=#+', { allowReserved: true }).query).toBe('color=a/b:c?%26d%3D%23%2B');
});

test.each([
  ['/{Bucket}?acl', '/v1/b?acl&q=1'],
  ['/{Bucket}#tagging', '/v1/b?q=1'],
  ['/café menu/{Bucket}.json', '/v1/caf%C3%A9%20menu/b.json?q=1'],
  ['@elsewhere.test/{Bucket}', '/v1/@elsewhere.test/b?q=1'],
])('the untidy path %s', (path, expected) => {
  const writer = requestWriter({ ...read, path, parameters: [parameter('query', 'q')] }, server);
  expect(formatTarget(writer({ path: { Bucket: 'b' }, query: { q: 1 } }))).toBe(expected);
});

describe('any text stays text', () => {
  const tricky = fc.constantFrom('.', '..', '/', '\\', '%2e', '?', '#', '&', '=', '+', ';', ',', ' ', '$&', 'a', '\n');
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: tricky }));

  test('in a path, where it is refused or stays in its segment', () => {
    const staysOrIsRefused = (value: string) => {
      if (
        decode(value)
          .split(/[/\\]/)
          .some((part) => /^\.\.?(;|$)/.test(part)) ||
        !decode(value).replace(/[/\\]/g, '').trim()
      ) {
        expect(() => segment(value)).toThrow(refusal);
        return;
      }
      const { pathname } = new URL(server.origin + written('path', value).path);
      expect(pathname.split('/').map(decodeURIComponent)).toEqual(['', 'v1', 'items', value, 'tags']);
    };
    fc.assert(fc.property(text, staysOrIsRefused), { numRuns: 1000 });
  });

  test('in a query', () => {
    fc.assert(
      fc.property(fc.array(text), fc.boolean(), (values, allowReserved) => {
        const url = new URL(server.origin + formatTarget(written('query', values, { allowReserved })));
        expect([...url.searchParams]).toEqual(values.map((value) => ['color', value]));
      }),
    );
  });

  test('in a cookie', () => {
    fc.assert(
      fc.property(text, (value) => {
        expect(written('cookie', value).headers.cookie?.split(/[;=]/).map(decodeURIComponent)).toEqual([
          'color',
          value,
        ]);
      }),
    );
  });
});

describe.each(transports)('on the wire, through %s', (_, fetch) => {
  const route = {
    ...read,
    path: '/items/{id}',
    accept: 'text/csv',
    parameters: [
      parameter('path', 'id'),
      parameter('query', 'filter[tag]'),
      parameter('query', 'more'),
      parameter('header', 'X-Trace'),
      parameter('header', 'Host'),
      parameter('cookie', 'theme'),
    ],
  };

  test('every location arrives', async () => {
    const { send, requests, url } = await connected(undefined, { fetch });
    const input = {
      path: { id: 'a/b?c#%' },
      query: { 'filter[tag]': 'ü &' },
      header: { 'X-Trace': 'a b', Host: 'elsewhere.test' },
      cookie: { theme: 'dark; admin=1' },
    };
    await send(route, input, { headers: { 'X-More': '1' } });
    expect(requests).toMatchObject([
      {
        url: '/items/a%2Fb%3Fc%23%25?filter%5Btag%5D=%C3%BC%20%26',
        headers: {
          host: new URL(url).host,
          accept: 'text/csv',
          cookie: 'theme=dark%3B%20admin%3D1',
          'x-trace': 'a b',
          'x-more': '1',
        },
      },
    ]);
  });

  test.each([
    ...[undefined, null, '', '.', '..', '../x', 'a/..', '..\\x', '/', [], ['..'], '\uD800', Number.NaN].map((id) => ({
      path: { id },
    })),
    { path: { id: 1 }, header: { 'X-Trace': 'a\r\nX-Admin: 1' } },
    { path: { id: 1 }, query: { filter: 'x' } },
    { path: { id: 1 }, query: { more: { 'filter[tag]': 'x' } } },
    { path: { id: 1 }, body: {} },
  ])('%j is refused unsent', async (input) => {
    const { send, requests } = await connected(undefined, { fetch });
    await expect(send(route, input)).rejects.toEqual(refusal);
    expect(requests).toEqual([]);
  });
});
