import { expect, test } from 'vitest';
import { decodeResponse } from '../../src/http/response.js';
import { read } from './routes.js';

const png = Buffer.from([0x89, 0x50, 0x4e, 0x47]);

test.each<[string | undefined, string | Buffer, object]>([
  ['application/json', '', { kind: 'empty' }],
  ['application/json', '\r\n', { kind: 'empty' }],
  ['application/json', 'null', { kind: 'json', value: null }],
  ['Application/Problem+JSON; charset=UTF-8', '\uFEFF{"a":"é"}', { kind: 'json', value: { a: 'é' } }],
  ['application/json', '[9007199254740993]', { kind: 'json', value: ['9007199254740993'] }],
  ['application/json', '{"a":', { kind: 'stray' }],
  ['text/html', '<html>Log in', { kind: 'stray' }],
  ['text/plain; charset=windows-1252', Buffer.from('\x805 \x96 \x8Aimon', 'latin1'), { text: '€5 – Šimon' }],
  ['text/plain; charset=Shift_JIS', Buffer.from('93fa967b', 'hex'), { text: '日本' }],
  ['text/csv', Buffer.from('\uFEFFa,é', 'utf16le'), { text: 'a,é' }],
  ['text/xml', Buffer.from('<?xml encoding="ISO-8859-1"?>é', 'latin1'), { text: '<?xml encoding="ISO-8859-1"?>é' }],
  ['text/plain', '%PDF-1.4', { kind: 'binary' }],
  ['text/plain', 'PK\x03\x04\0\0', { kind: 'binary' }],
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

const json = '{ "a": 1.0 }\n';
const named = { 'content-disposition': 'inline; filename="a.json"' };

test.each([
  [['text/plain'], 'text/plain', {}, json, { kind: 'text', text: json }],
  [['application/octet-stream'], 'text/plain', {}, json, { kind: 'text', text: json }],
  [['application/octet-stream'], 'application/json', named, json, { kind: 'text', text: json }],
  [undefined, 'text/plain', named, json, { kind: 'text', text: json }],
  [undefined, 'application/json', named, json, { kind: 'json' }],
  [['*/*'], 'text/plain', {}, json, { kind: 'json' }],
  [['application/octet-stream'], 'text/plain', {}, '', { kind: 'text', text: '' }],
  [undefined, 'text/html', {}, '', { kind: 'empty' }],
  [['application/json', 'text/html'], 'text/html', {}, '<p>a</p>', { kind: 'text', text: '<p>a</p>' }],
  [['text/csv'], 'text/html', {}, '<p>Log in</p>', { kind: 'stray' }],
])('where %j is declared, %s with %j holding %j', (responseTypes, type, more, content, expected) => {
  const answer = { status: 200, headers: { 'content-type': type, ...more }, bytes: Buffer.from(content) };
  expect(decodeResponse(answer, { ...read, responseTypes })).toMatchObject(expected);
});
