import { expect, test } from 'vitest';
import { decodeResponse } from '../../src/http/response.js';

const png = Buffer.from([0x89, 0x50, 0x4e, 0x47]);

test.each<[string | undefined, string | Buffer, object]>([
  ['application/json', '', { kind: 'empty' }],
  ['application/json', '\r\n', { kind: 'empty' }],
  ['application/json', 'null', { kind: 'json', value: null }],
  ['Application/Problem+JSON; charset=UTF-8', '\uFEFF{"a":"é"}', { kind: 'json', value: { a: 'é' } }],
  ['application/json', '[9007199254740993]', { kind: 'json', value: ['9007199254740993'], text: '[9007199254740993]' }],
  ['application/json', '{"a":', { kind: 'text', mediaType: 'application/json' }],
  ['text/html', ' {"a":1}', { kind: 'json', value: { a: 1 } }],
  [undefined, '[1]', { kind: 'json', value: [1] }],
  ['text/plain', '007', { kind: 'text', text: '007', mediaType: 'text/plain' }],
  ['text/plain', '[INFO] up', { kind: 'text', text: '[INFO] up' }],
  ['text/csv; charset="ISO-8859-1"', Buffer.from('café', 'latin1'), { kind: 'text', text: 'café' }],
  ['text/csv; charset=unheard-of', 'café', { kind: 'text', text: 'café' }],
  ['application/atom+xml', '<a/>', { kind: 'text', text: '<a/>' }],
  ['application/vnd.github.diff; charset=utf-8', '+a', { kind: 'text', text: '+a' }],
  ['image/png; charset=utf-8', png, { kind: 'binary', bytes: png, mediaType: 'image/png' }],
  [undefined, png, { kind: 'binary', mediaType: 'application/octet-stream' }],
])('%s holding %j', (type, content, expected) => {
  const answer = { status: 200, headers: { 'content-type': type }, bytes: Buffer.from(content) };
  expect(decodeResponse(answer)).toMatchObject(expected);
});
