import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { encodeBody } from '../../src/http/body.js';
import type { Body } from '../../src/openapi/operation.js';
import { connected, transports, write } from './routes.js';

const body = (encoding: Body['encoding'], mediaType: string, fields?: Body['fields']): Body => ({
  encoding,
  mediaType,
  fields,
  required: true,
});
const FORM = 'application/x-www-form-urlencoded';
const MULTIPART = 'multipart/form-data';

describe.each(transports)('through %s', (_, fetch) => {
  async function sent(declared: Body, value: unknown) {
    const { send, requests } = await connected(undefined, { fetch });
    await send({ ...write, body: declared }, { body: value });
    return [requests[0]?.headers['content-type'], requests[0]?.body];
  }

  test.each<[Body, unknown, string]>([
    [body('json', 'application/merge-patch+json'), { a: null, id: 2n ** 63n }, '{"a":null,"id":9223372036854775808}'],
    [body('json', 'application/json'), null, 'null'],
    [body('text', 'text/markdown'), '# Grüße', '# Grüße'],
    [body('binary', 'image/png'), btoa('bytes'), 'bytes'],
    [body('binary', 'image/png'), Buffer.from('bytes'), 'bytes'],
    [body('binary', 'image/png'), new Blob(['bytes']), 'bytes'],
    [
      body('form', FORM),
      { a: 'x y&z', b: [1, 2], c: { d: 1 }, e: undefined },
      'a=x%20y%26z&b=1&b=2&c=%7B%22d%22%3A1%7D',
    ],
    [
      body('form', FORM, { a: { style: 'deepObject' }, b: { explode: false }, c: { contentType: 'application/json' } }),
      { a: { k: 1 }, b: [1, 2], c: [1] },
      'a%5Bk%5D=1&b=1,2&c=%5B1%5D',
    ],
  ])('%j', async (declared, value, expected) => {
    expect(await sent(declared, value)).toEqual([declared.mediaType, expected]);
  });

  test('a range of media types becomes one type', async () => {
    expect(await sent(body('binary', 'image/*'), btoa('x'))).toEqual(['application/octet-stream', 'x']);
  });

  test('multipart holds files, lists and JSON', async () => {
    const declared = body('multipart', MULTIPART, { photo: { binary: true, contentType: 'image/png' } });
    const notes = new File(['hello'], 'a"b.txt', { type: 'text/plain' });
    const [type, text] = await sent(declared, { photo: btoa('png'), notes, tags: ['a', 'b'], meta: { n: 1 } });
    const boundary = type?.replace(`${MULTIPART}; boundary=`, '');
    const parts = [
      'name="photo"; filename="photo"\r\nContent-Type: image/png\r\n\r\npng',
      'name="notes"; filename="a%22b.txt"\r\nContent-Type: text/plain\r\n\r\nhello',
      'name="tags"\r\n\r\na',
      'name="tags"\r\n\r\nb',
      'name="meta"\r\nContent-Type: application/json\r\n\r\n{"n":1}',
    ].map((part) => `--${boundary}\r\nContent-Disposition: form-data; ${part}\r\n`);
    expect(text).toBe(`${parts.join('')}--${boundary}--\r\n`);
  });
});

test.each<[Body, unknown]>([
  [body('binary', 'image/png'), 'not base64!'],
  [body('binary', 'image/png'), 5],
  [body('multipart', MULTIPART, { file: { binary: true } }), { file: 'data:image/png;base64,AAAA' }],
  [body('multipart', MULTIPART, { file: { binary: true } }), { file: { filename: 'a' } }],
  [body('form', FORM), 'a=1'],
  [body('form', FORM), { a: null }],
  [body('form', FORM, { a: { style: 'deepObject' } }), { a: { b: null } }],
  [body('multipart', MULTIPART), { a: [1, null] }],
])('%j refuses %j unsent', async (declared, value) => {
  const { send, requests } = await connected();
  await expect(send({ ...write, body: declared }, { body: value })).rejects.toMatchObject({
    code: 'INVALID_ARGUMENTS',
  });
  expect(requests).toEqual([]);
});

test.each([body('form', FORM), body('multipart', MULTIPART)])(
  "Node's parser reads any $encoding back",
  async (declared) => {
    const name = fc.string({ unit: fc.constantFrom('a', '"', '\r', '\n', '&', '=', ';', ' ', 'é'), minLength: 1 });
    await fc.assert(
      fc.asyncProperty(fc.dictionary(name, fc.string({ unit: 'grapheme' }), { minKeys: 1 }), async (fields) => {
        const { content, contentType } = encodeBody(fields, declared);
        const parsed = await new Response(content, { headers: { 'content-type': contentType } }).formData();
        expect([...parsed]).toEqual(Object.entries(fields));
      }),
    );
  },
);
