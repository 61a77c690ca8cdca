import { expect, it } from 'vitest';
import { describeOperation } from '../../src/openapi/describe.js';
import { compile, compileOperation, json, ref, specOf } from './support.js';

const string = { type: 'string' };
const query = (name: string, rest: object = {}) => ({ name, in: 'query', schema: string, ...rest });
const body = (mediaType: string, schema: object, rest: object = {}) => ({
  content: { [mediaType]: { schema, ...rest } },
});

it('names every tool validly and once, whatever other operations there are', async () => {
  const ids = ['listPets', 'listPets', 'pets/get one', '2fa', 'constructor', 'a.'.repeat(50), undefined];
  const paths = ids.map((operationId, index) => [`/p${index}/{id}`, { get: { operationId } }]);
  const namesOf = async (entries: typeof paths) =>
    Object.values((await compile(specOf(Object.fromEntries(entries)))).operations).map(({ name }) => name);
  const names = await namesOf(paths);
  expect(names).toEqual([
    'listPets',
    expect.stringMatching(/^listPets_[\da-f]{6}$/),
    'pets_get_one',
    'op_2fa',
    expect.stringMatching(/^constructor_[\da-f]{6}$/),
    expect.stringMatching(/^[a_]{33}_[\da-f]{6}$/),
    'get_p6_id',
  ]);
  expect(await namesOf(paths.slice(2))).toEqual(names.slice(2));
});

it('renames arguments that clients refuse, and keeps apart those that share a name', async () => {
  const { operation } = await compileOperation({
    parameters: ['filter[id]', 'filter_id', '$top', 'id', '__proto__', 'constructor'].map((name) => query(name)),
    requestBody: json({ properties: { id: string } }),
  });
  expect(Object.entries(operation.arguments).map(([name, one]) => [name, one.in, one.wireName])).toEqual([
    ['query_filter_id', 'query', 'filter[id]'],
    ['filter_id', 'query', undefined],
    ['top', 'query', '$top'],
    ['id', 'query', undefined],
    ['proto', 'query', '__proto__'],
    ['query_constructor', 'query', 'constructor'],
    ['body_id', 'body', 'id'],
  ]);
});

it("joins a path's parameters with its operation's, and repairs its placeholders", async () => {
  const parameters = [query('a'), query('b'), { name: 'gone', in: 'path', schema: string }];
  const get = { parameters: [query('b', { style: 'pipeDelimited' }), { name: 'c', in: 'cookie', ...json(string) }] };
  const { operations } = await compile(specOf({ '/x/{id}#one': { parameters, get } }));
  expect(operations['GET /x/{id}#one']).toMatchObject({
    path: '/x/{id}',
    parameters: [
      { name: 'id', in: 'path', style: 'simple', explode: false },
      { name: 'a', in: 'query', style: 'form', explode: true },
      { name: 'b', in: 'query', style: 'pipeDelimited', explode: false },
      { name: 'c', in: 'cookie', json: true },
    ],
    arguments: { id: { required: true } },
  });
});

it('never makes an argument of a credential or of a header that steers the request', async () => {
  const headers = ['x-key', 'Authorization', 'Host', 'Content-Type', 'X-HTTP-Method-Override', 'X-Trace'];
  const securitySchemes = { key: { type: 'apiKey', in: 'header', name: 'X-Key' } };
  const parameters = headers.map((name) => ({ name, in: 'header', schema: string }));
  const { operation } = await compileOperation(
    { parameters, security: [{ key: [] }] },
    { components: { securitySchemes } },
  );
  expect(Object.keys(operation.arguments)).toEqual(['X-Trace']);
  expect(operation.security).toEqual([['key'], ['Authorization']]);
});

it.each([
  [{}, [['oauth']]],
  [{ security: [] }, undefined],
  [{ security: [{ tls: [] }, { basic: [] }] }, [['tls'], ['basic']]],
  [{ security: [{ undefinedScheme: [] }] }, [['undefinedScheme']]],
])('resolves the security of %j', async (operation, expected) => {
  const securitySchemes = {
    oauth: { type: 'oauth2' },
    tls: { type: 'mutualTLS' },
    basic: { type: 'http', scheme: 'Basic' },
  };
  const compiled = await compileOperation(operation, { security: [{ oauth: [] }], components: { securitySchemes } });
  expect(compiled.operation.security).toEqual(expected);
});

it.each([
  [
    [{ url: 'https://{region}.example.org/v1/', variables: { region: { default: 'eu' } } }],
    'https://eu.example.org/v1',
  ],
  [[{ url: 'http://example.org' }, { url: 'https://example.org' }], 'https://example.org'],
  [[{ url: '/v1' }], undefined],
  [[{ url: 'https://{tenant}.example.org' }], undefined],
])('finds the server in %j', async (servers, expected) => {
  expect((await compile(specOf({ '/x': { get: {} } }, { servers }))).service.baseUrl).toBe(expected);
});

it("resolves an operation's own server against the API's", async () => {
  const { operation } = await compileOperation(
    { servers: [{ url: '/v2' }] },
    { servers: [{ url: 'https://example.org/v1' }] },
  );
  expect(operation.server).toBe('https://example.org/v2');
});

it.each([
  ['an object', json({ allOf: [{ properties: { a: string } }, { properties: { b: string } }] }), 'json', ['a', 'b']],
  ['a union', json({ oneOf: [{ properties: { a: string } }, string] }), 'json', ['body']],
  ['a list', json({ type: 'array', items: string }), 'json', ['body']],
  ['a dictionary', json({ properties: { a: string }, additionalProperties: string }), 'json', ['body']],
  ['a form', body('application/x-www-form-urlencoded', { properties: { a: string } }), 'form', ['a']],
  ['XML', body('application/xml', { properties: { a: string } }), 'text', ['body']],
  ['an image', body('image/png', {}), 'binary', ['body']],
  ['any type', body('*/*', { properties: { a: string } }), 'json', ['a']],
])('takes %s as a body', async (_, requestBody, encoding, names) => {
  const { operation } = await compileOperation({ requestBody });
  expect([operation.body?.encoding, Object.keys(operation.arguments)]).toEqual([encoding, names]);
});

it('marks the files of a multipart body, and takes them as base64', async () => {
  const properties = {
    file: { ...string, contentMediaType: 'image/png' },
    more: { items: { ...string, format: 'binary' } },
  };
  const requestBody = body(
    'multipart/form-data',
    { properties },
    { encoding: { file: { contentType: 'image/png, image/gif' } } },
  );
  const { operation, accepts } = await compileOperation({ requestBody });
  expect(operation.body?.fields).toEqual({ file: { binary: true, contentType: 'image/png' }, more: { binary: true } });
  expect([accepts('file', 'aGk='), accepts('file', '/etc/hosts')]).toEqual([true, false]);
});

it.each([
  [{ 200: json({}) }, undefined],
  [{ 200: body('text/csv', {}), 404: json({}) }, 'text/csv'],
  [{ 200: { content: { 'text/html': {}, 'application/vnd.api+json': {} } } }, 'application/vnd.api+json'],
  [{ 200: body('application/json; version=2', {}) }, 'application/json; version=2'],
  [{ 200: { content: { 'application/json;stream=watch': {}, 'application/json': {} } } }, undefined],
  [{ 200: body('text/csv', {}), 202: json({}) }, 'text/csv, application/json'],
  [{ 200: { $ref: '#/nowhere' } }, undefined],
])('asks for what %j offers', async (responses, accept) => {
  expect((await compileOperation({ responses })).operation.accept).toBe(accept);
});

it.each([
  [
    { requestBody: json(ref('Gone')) },
    'The reference "#/components/schemas/Gone" leads nowhere. (at #/paths/~1x/post/',
  ],
  [{ requestBody: json(ref('Outer')) }, '"strng" is not a type'],
  [{ parameters: [{ $ref: '#/paths/~1x/post/parameters/0' }] }, 'leads back to itself'],
  [{ requestBody: json({ maximum: 'ten' }) }, '"maximum" must be a number'],
  [{ parameters: [{ name: 'a', in: 'body' }] }, '"in" must be one of'],
  [{ parameters: [{ name: 'a b', in: 'header', required: true }] }, 'cannot be sent as a header name'],
  [{ requestBody: body('multipart/mixed', {}) }, 'cannot be built'],
])('skips an operation that cannot work: %j', async (given, expected) => {
  const schemas = { Outer: { properties: { a: ref('Inner') } }, Inner: { type: 'strng' } };
  const components = { schemas };
  const { operation, reason } = await compileOperation(given, { components });
  expect([operation, reason]).toEqual([undefined, expect.stringContaining(expected)]);
});

it.each(['/a/../b', '/a/%2E%2e', '/a/{b'])('skips the path %s', async (path) => {
  const { skipped } = await compile(specOf({ [path]: { get: {} }, '/ok': { get: {} } }));
  expect(skipped.map(({ key }) => key)).toEqual([`GET ${path}`]);
});

it('records the types, headers and redirects that the responses declare', async () => {
  const responses = {
    200: { content: { 'text/html': {}, 'application/json': {} }, headers: { 'X-Total': {} } },
    302: { headers: { Location: {} } },
    304: {},
    404: { $ref: '#/nowhere' },
  };
  expect((await compileOperation({ responses })).operation).toMatchObject({
    responseTypes: ['application/json', 'text/html'],
    responseHeaders: ['x-total', 'location'],
    redirects: ['302'],
  });
});

it('says once that an operation is deprecated', async () => {
  const describe = async (given: object) => describeOperation((await compileOperation(given)).operation);
  expect(await describe({ summary: 'Add one', deprecated: true })).toBe('Deprecated. Add one');
  expect(await describe({ summary: 'Deprecated: use b', deprecated: true })).toBe('Deprecated: use b');
  expect(await describe({ summary: 'Add one' })).toBe('Add one');
});

it.each([{ $ref: '#/responses/Page' }, { description: 'No schema' }])(
  'asks for what a Swagger operation produces, with the response %j',
  async (response) => {
    const { operations } = await compile({
      swagger: '2.0',
      produces: ['application/json'],
      responses: { Page: { description: 'A page', schema: string } },
      paths: { '/x': { get: { produces: ['text/html'], responses: { 200: response } } } },
    });
    expect(operations['GET /x']).toMatchObject({ accept: 'text/html', responseTypes: ['text/html'] });
  },
);
