/** From a spec and a model's arguments to the exact request, in one process. */
import { describe, expect, it } from 'vitest';
import { requestWriter } from '../../src/http/request.js';
import { findViolations } from '../../src/openapi/client-limits.js';
import { acceptArguments, loadChecks } from '../../src/pipeline/arguments.js';
import { toRequestInput } from '../../src/pipeline/request-input.js';
import { createOperationTool } from '../../src/tools/operation-tool.js';
import { compile, json, specOf } from './support.js';

const string = { type: 'string' };
const object = (properties: object, rest: object = {}) => ({ type: 'object', properties, ...rest });
const content = (schemas: object) => ({
  requestBody: { content: Object.fromEntries(Object.entries(schemas).map(([type, schema]) => [type, { schema }])) },
});
const inPath = (name: string, rest: object = {}) => ({ name, in: 'path', schema: string, ...rest });

/** The first operation of `paths`, as a function from arguments to its request. */
async function toolOf(paths: object, rest: object = {}) {
  const { api, operations, skipped } = await compile(specOf(paths, rest));
  expect(skipped).toEqual([]);
  const [[key, operation]] = Object.entries(operations);
  const declared = { operation: key, effect: 'write', arguments: Object.keys(operation.arguments) };
  const checks = await loadChecks(createOperationTool(declared, { name: 'api', api }).arguments);
  const properties = Object.fromEntries([...checks].map(([name, { schema }]) => [name, schema]));
  expect(findViolations([{ name: 't', inputSchema: { type: 'object', properties } }])).toEqual([]);
  const write = requestWriter(operation, { origin: 'http://127.0.0.1', path: '' });
  const send = (args: object) => {
    const { path, query, headers, body } = write(toRequestInput(operation, acceptArguments(args, checks, new Set())));
    return { url: query ? `${path}?${query}` : path, headers, type: headers['content-type'], body };
  };
  const refuses = (args: object, message: RegExp) =>
    expect(() => send(args)).toThrow(
      expect.objectContaining({ code: 'INVALID_ARGUMENTS', message: expect.stringMatching(message) }),
    );
  return { send, refuses, properties };
}

const posting = (operation: object, rest?: object) => toolOf({ '/x': { post: operation } }, rest);

describe('null in a body', () => {
  const note = object(
    { id: string, note: string, owner: object({ name: string }), tags: { items: string } },
    { required: ['id'] },
  );

  it('is refused where the schema takes none', async () => {
    const { refuses } = await posting(content({ 'application/json': note }));
    refuses({ id: 'a', note: null }, /"note": .*leave it out/);
    refuses({ id: 'a', owner: { name: null } }, /"owner.name": .*leave it out/);
    refuses({ id: 'a', owner: '{"name":null}' }, /"owner.name"/);
  });

  it('is sent in a merge patch, at any depth outside a list', async () => {
    const { send, refuses, properties } = await posting(content({ 'application/merge-patch+json': note }));
    expect(send({ id: 'a', note: null, owner: { name: null } }).body).toBe(
      '{"id":"a","note":null,"owner":{"name":null}}',
    );
    expect(properties.note).toEqual({ anyOf: [string, { type: 'null' }] });
    refuses({ id: null }, /"id"/);
    refuses({ id: 'a', tags: [null] }, /"tags\[0\]"/);
  });

  it('picks the merge patch where plain JSON is offered too', async () => {
    const { send } = await posting(content({ 'application/json': note, 'application/merge-patch+json': note }));
    expect([send({ id: 'a' }).type, send({ id: 'a', note: null }).type]).toEqual([
      'application/json',
      'application/merge-patch+json',
    ]);
  });

  it('is refused in a form, which cannot say it', async () => {
    const { refuses } = await posting(
      content({ 'application/x-www-form-urlencoded': object({ a: { type: ['string', 'null'] } }) }),
    );
    refuses({ a: null }, /cannot carry the null in "a"/);
  });

  it('still means "not given" in a parameter', async () => {
    const { send } = await posting({ parameters: [{ name: 'q', in: 'query', schema: string }] });
    expect(send({ q: null }).url).toBe('/x');
  });
});

describe('several media types', () => {
  const [apply, list, merge, strategic] = [
    'apply-patch+yaml',
    'json-patch+json',
    'merge-patch+json',
    'strategic-merge-patch+json',
  ].map((type) => `application/${type}`);
  const patches = content(
    Object.fromEntries(
      [apply, 'application/apply-patch+cbor', list, merge, strategic].map((type) => [type, { type: 'object' }]),
    ),
  );
  const steps = [{ op: 'add', path: '/a', value: null }];

  it.each([
    [{ body: { a: null } }, merge, '{"a":null}'],
    [{ body: steps }, list, JSON.stringify(steps)],
    [{ body: 'a: 1' }, apply, 'a: 1'],
    [{ body: { a: 1 }, contentType: strategic }, strategic, '{"a":1}'],
    [{ body: { a: 1 }, contentType: apply }, apply, '{"a":1}'],
  ])('sends %j as %s', async (args, type, body) => {
    expect((await posting(patches)).send(args)).toMatchObject({ type, body });
  });

  it.each([
    [{ body: steps, contentType: merge }, /must be of the type object/],
    [{ body: {}, contentType: 'text/html' }, /"contentType"/],
    [{ body: [{ op: 'drop', path: '/a' }] }, /"body\[0\].op"/],
    [{ body: '{"a":1}' }, /JSON inside a string/],
    [{ body: null }, /"body"/],
  ])('refuses %j', async (args, message) => (await posting(patches)).refuses(args, message));

  it('offers no choice among names for the same JSON', async () => {
    const types = ['application/json-patch+json', 'application/json', 'text/json', 'application/*+json', 'text/plain'];
    const { properties, send } = await posting(
      content(Object.fromEntries(types.map((type) => [type, object({ a: string })]))),
    );
    expect([Object.keys(properties), send({ a: 'x' }).type]).toEqual([['a'], 'application/json']);
  });

  it('keeps flat arguments for JSON and forms, and picks multipart for a file', async () => {
    const form = 'application/x-www-form-urlencoded';
    const [plain, withFile] = [
      object({ a: string }),
      object({ a: string, file: { ...string, format: 'binary' } }, { required: ['file'] }),
    ];
    const { send } = await posting(
      content({ [form]: plain, 'application/json': plain, 'multipart/form-data': withFile }),
    );
    expect(send({ a: 'x' })).toMatchObject({ type: 'application/json', body: '{"a":"x"}' });
    expect(send({ a: 'x', contentType: form })).toMatchObject({ type: form, body: 'a=x' });
    expect(send({ file: 'aGk=' }).type).toMatch(/^multipart\/form-data; boundary=/);
  });

  it('takes a type within a range', async () => {
    const { send, refuses } = await posting(content({ 'image/*': { ...string, format: 'binary' } }));
    expect(send({ body: 'aGk=', contentType: 'image/png' })).toMatchObject({
      type: 'image/png',
      body: Buffer.from('hi'),
    });
    expect(send({ body: 'aGk=' }).type).toBe('application/octet-stream');
    refuses({ body: 'aGk=', contentType: 'text/html' }, /only as image\/\*/);
  });
});

describe('uploads', () => {
  const uploading = (file: object, encoding?: object) =>
    posting({
      requestBody: { content: { 'multipart/form-data': { schema: object({ file }), encoding: { file: encoding } } } },
    });
  const binary = { ...string, format: 'binary' };

  it.each([
    [binary, undefined, { filename: 'Grüße.png', base64: '/wA=' }, ['Grüße.png', 'image/png', 'ff00']],
    [binary, undefined, { filename: 'a', contentType: 'text/csv', text: 'é' }, ['a', 'text/csv', 'c3a9']],
    [binary, undefined, '{"filename":"a.txt","text":"a"}', ['a.txt', 'text/plain', '61']],
    [binary, undefined, '/wA=', ['file', 'application/octet-stream', 'ff00']],
    [{}, undefined, '/wA=', ['file', 'application/octet-stream', 'ff00']],
    [{ type: 'array', items: {} }, undefined, ['/wA='], ['file', 'application/octet-stream', 'ff00']],
    [string, { contentType: 'image/png' }, '/wA=', ['file', 'image/png', 'ff00']],
    [string, { contentType: 'image/*' }, { filename: 'a.gif', base64: '/wA=' }, ['a.gif', 'image/gif', 'ff00']],
  ])('sends %j with the encoding %j as a file, from %j', async (schema, encoding, file, expected) => {
    const { body, type } = (await uploading(schema, encoding)).send({ file });
    const part = (await new Response(body, { headers: { 'content-type': type } }).formData()).get('file');
    expect([part.name, part.type, Buffer.from(await part.arrayBuffer()).toString('hex')]).toEqual(expected);
  });

  it('leaves base64 that the spec asks for as text', async () => {
    const { body } = (await uploading({ ...string, format: 'byte' }, { contentType: 'image/png' })).send({
      file: '/wA=',
    });
    expect(await body.text()).toContain('\r\n\r\n/wA=\r\n');
  });

  it.each([
    [{ filename: 'a' }, /text: .*base64: /],
    [{ filename: 'a', text: 'a', base64: 'YQ==' }, /Unrecognized key/],
    [{ filename: 'a', text: 'a', contentType: 'a/b\r\nX: y' }, /contentType: expected/],
    ['/etc/hosts', /"file"/],
  ])('refuses %j', async (file, message) => (await uploading(binary)).refuses({ file }, message));
});

describe('paths', () => {
  const list = { schema: { type: 'array', items: string } };

  it.each([
    [
      '/v1/{p}/x',
      [inPath('p', { 'x-reservedExpansion': true })],
      { p: 'shops/1/a b?:#%' },
      '/v1/shops/1/a%20b%3F%3A%23%25/x',
    ],
    ['/{p}', [inPath('p', { 'x-ms-skip-url-encoding': true })], { p: 'a/b' }, '/a/b'],
    ['/{p}', [inPath('p', { allowReserved: true })], { p: 'a/b' }, '/a/b'],
    ['/{p}', [inPath('p')], { p: 'a/b' }, '/a%2Fb'],
    ['/{+p}:run', [inPath('p')], { p: 'a/b' }, '/a/b:run'],
    ['/{+p}', [inPath('+p')], { p: 'a/b' }, '/a/b'],
    ['/{Key+}', [inPath('Key')], { Key: 'a/b' }, '/a/b'],
    ['/{proxy+}', [inPath('proxy+')], { proxy: 'a/b' }, '/a/b'],
    ['/{*p}', [], { p: 'a/b' }, '/a/b'],
    ['/{p:.*}', [], { p: 'a/b' }, '/a/b'],
    ['/{id:[0-9]{1,5}}', [inPath('id')], { id: '7' }, '/7'],
    ['/{p=shops/*}', [inPath('p')], { p: 'shops/1' }, '/shops/1'],
    ['/x{/a,b}{.ext}{;m}{#top}', [], { a: '1', b: '2', ext: 'json', m: '3' }, '/x/1/2.json;m=3'],
    ['/x{/p*}', [inPath('p', list)], { p: ['a', 'b/c'] }, '/x/a/b%2Fc'],
    ['/x/{a,b}', [], { a: '1', b: '2' }, '/x/1,2'],
    ['/x{?a,b}', [], { b: '2' }, '/x?b=2'],
    ['/x?k=1{&a}', [], { a: '2' }, '/x?k=1&a=2'],
  ])('fills %s', async (path, parameters, args, url) => {
    expect((await toolOf({ [path]: { get: { parameters } } })).send(args).url).toBe(url);
  });

  it.each(['a/../b', 'a/./b', 'a//b', '/a', 'a/', 'a/ /b', 'a\\..\\b'])('refuses the segments of %s', async (p) => {
    (await toolOf({ '/v1/{+p}': { get: {} } })).refuses({ p }, /The path parameter "p" cannot/);
  });

  it('holds a value to the form that its template gives', async () => {
    (await toolOf({ '/{p=shops/*}': { get: {} } })).refuses({ p: 'shops/1/tills' }, /"p": expected text that matches/);
  });

  it('lets no value spell out the path of another operation', async () => {
    const others = { '/v1/{+p}/keys': { get: {} }, '/v1/admin/{id}': { get: {} }, '/v1/{+p}/tills': { post: {} } };
    const { send, refuses } = await toolOf({ '/v1/{+p}': { get: {} }, ...others });
    for (const p of ['shops/1/keys', 'admin/1']) refuses({ p }, /address another operation/);
    expect(send({ p: 'shops/1/tills' }).url).toBe('/v1/shops/1/tills');
  });
});

it('repeats the name of a list within an exploded object', async () => {
  const { send } = await posting({ parameters: [{ name: 'q', in: 'query', schema: { type: 'object' } }] });
  expect(send({ q: { page: 1, sort: ['a', 'b'] } }).url).toBe('/x?page=1&sort=a&sort=b');
});

it('sends fields beside the named ones, but none that stands in for one', async () => {
  const { send, refuses } = await posting(
    content({ 'application/json': object({ to: string }, { additionalProperties: true }) }),
  );
  expect(send({ to: 'a', otherFields: { cc: null } }).body).toBe('{"to":"a","cc":null}');
  refuses({ otherFields: { To: 'b' } }, /cannot hold "To"/);
  refuses({ cc: 'b' }, /"cc" is not an argument/);
});

describe('values', () => {
  const sending = (v: object) => posting({ requestBody: json(object({ v })) });

  it.each([
    [{ ...string, format: 'int-or-string' }, 8080, '8080'],
    [{ ...string, format: 'int-or-string' }, 'http', '"http"'],
    [{ 'x-kubernetes-int-or-string': true }, 80, '80'],
    [{ type: 'number' }, 6.02e23, '6.02e+23'],
    [{ type: 'number' }, '6.02e23', '6.02e+23'],
    [{ items: { type: 'number' } }, [2 ** 80], '[1.2089258196146292e+24]'],
    [{ type: 'integer' }, 1e18, '1000000000000000000'],
    [{ ...string, format: 'date-time' }, '2026-03-04T10:30:00', '"2026-03-04T10:30:00"'],
  ])('sends for %j the value %j', async (schema, v, sent) => {
    expect((await sending(schema)).send({ v }).body).toBe(`{"v":${sent}}`);
  });

  it.each([
    [{ type: 'integer' }, 2 ** 80, /past 2\^53/],
    [{}, { id: 2 ** 60 }, /past 2\^53/],
    [{ ...string, format: 'date-time' }, '2026-02-30T10:30:00', /the format date-time/],
  ])('refuses for %j the value %j', async (schema, v, message) => (await sending(schema)).refuses({ v }, message));
});

it('names parameters so that a model can tell them apart', async () => {
  const names = ['Day', 'Day<', 'Day>', 'Day>=', 'größe', 'имя', 'id[]', '$id'];
  const { properties, send } = await posting({
    parameters: names.map((name) => ({ name, in: 'query', schema: string })),
  });
  expect(Object.entries(properties).map(([name, { description }]) => [name, description])).toEqual([
    ['Day', undefined],
    ['Day_lt', undefined],
    ['Day_gt', undefined],
    ['Day_gte', undefined],
    ['grosse', 'Sent as "größe".'],
    ['imya', 'Sent as "имя".'],
    ['id', 'Sent as "id[]".'],
    ['id_2', 'Sent as "$id".'],
  ]);
  expect(send({ Day_lt: '1', imya: 'a' }).url).toBe('/x?Day%3C=1&%D0%B8%D0%BC%D1%8F=a');
});

it("sends a header's default, and no other", async () => {
  const schema = { ...string, default: '2026-01' };
  const parameters = [
    { name: 'X-Version', in: 'header', required: true, schema },
    { name: 'v', in: 'query', deprecated: true, schema },
  ];
  const { send, properties } = await posting({ parameters });
  expect(send({})).toMatchObject({ url: '/x', headers: { 'x-version': '2026-01' } });
  expect(send({ 'X-Version': '2' }).headers['x-version']).toBe('2');
  expect(properties.v.description).toBe('Deprecated.');
});

it("sends OpenAPI 3.2's QUERY, whole query, cookie style and shared media types", async () => {
  const parameters = [
    {
      name: 'all',
      in: 'querystring',
      content: { 'application/x-www-form-urlencoded': { schema: object({ a: string }) } },
    },
    { name: 'c', in: 'cookie', style: 'cookie', schema: string },
  ];
  const requestBody = { content: { 'application/json': { $ref: '#/components/mediaTypes/Q' } } };
  const components = { mediaTypes: { Q: { schema: object({ q: string }) } } };
  const { send, refuses } = await toolOf(
    { '/x': { query: { parameters, requestBody } } },
    { openapi: '3.2.0', components },
  );
  expect(send({ all: { a: 'b' }, c: 'x=/', q: 'y' })).toMatchObject({
    url: '/x?a=b',
    headers: { cookie: 'c=x=/' },
    body: '{"q":"y"}',
  });
  refuses({ c: 'a; admin=1' }, /This cookie can hold only/);
});

it('names the operations that it leaves out for their method', async () => {
  const { skipped } = await compile(
    specOf({ '/x': { get: {}, additionalOperations: { COPY: {} } } }, { openapi: '3.2.0' }),
  );
  expect(skipped).toMatchObject([{ key: 'COPY /x', reason: expect.stringContaining('is not known') }]);
});
