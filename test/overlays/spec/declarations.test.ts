import { expect, it } from 'vitest';
import { built, loadApi } from '../../app/serve-api.js';
import { call, runCli } from '../../support/executable.js';
import { connectInMemory } from '../../support/in-memory.js';
import { scratchFolder } from '../../support/scratch.js';
import { body, document, object, operation, parameter, ref, text } from './serve-spec.js';

const answering = (schema) => ({
  responses: { 200: { description: 'OK', content: { 'application/json': { schema } } } },
});
const id = parameter('path', 'id');
const schemas = {
  Person: object({ name: text, phone: text, boss: ref('Person') }),
  Order: {
    allOf: [
      object({ id: text, notes: { type: 'object', additionalProperties: text } }),
      object({ buyer: ref('Person') }),
    ],
  },
};
const spec = document(
  {
    '/orders': { get: operation('listOrders', answering({ type: 'array', items: ref('Order') })) },
    '/orders/{id}': {
      get: operation('getOrder', { parameters: [id, parameter('query', 'expand')], ...answering(ref('Order')) }),
    },
    '/search': { post: operation('lookUp', body(object({ who: text }))) },
    '/sync': { get: operation('status') },
  },
  { components: { schemas } },
);
const order = { id: 'o-1', buyer: { name: 'Ann', phone: 'call me' } };

it('gives operations their effect, approval, description, private fields and summary rows', async () => {
  const { overlay, requests } = await loadApi(spec, {
    allowWrites: false,
    respond: ({ url, body }) => (url === '/orders' ? [order] : { ...order, said: body }),
    operations: {
      listOrders: { result: { list: { at: 'items', summary: ['id'] } }, approval: false },
      getOrder: {
        description: 'One order.',
        arguments: ['id'],
        result: { private: ['buyer.phone', 'buyer.boss.boss.name', 'notes.any'] },
      },
      'POST /search': { effect: 'read', private: ['who'] },
      status: { effect: 'destructive' },
    },
  });
  const client = await connectInMemory(built.createServer({ overlays: [overlay] }));
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['listOrders', 'getOrder', 'lookUp']);
  expect(tools[1].description).toBe('One order.');
  expect(tools[1].inputSchema.properties).not.toHaveProperty('expand');
  expect((await call(client, 'listOrders')).data.items).toEqual([{ id: 'o-1' }]);
  expect((await call(client, 'getOrder', { id: 'o-1' })).data.buyer).toEqual({ name: 'Ann', phone: '[REDACTED]' });
  expect((await call(client, 'lookUp', { who: 'Annabel' })).text).not.toContain('Annabel');
  expect(requests.at(-1).body).toBe('{"who":"Annabel"}');
});

it('asks a person where it says approval', async () => {
  const { overlay, requests } = await loadApi(spec, { operations: { status: { approval: true } } });
  const client = await connectInMemory(built.createServer({ overlays: [overlay] }));
  expect((await call(client, 'status')).code).toBe('APPROVAL_REQUIRED');
  expect(requests).toEqual([]);
});

it.each([
  [{ getOrdr: {} }, /getOrdr: .*Did you mean "getOrder"/],
  [{ getOrder: {}, 'GET /orders/{id}': {} }, /has an entry already/],
  [{ getOrder: { efect: 'read' } }, /Did you mean "effect"/],
  [{ getOrder: { private: ['buyer'] } }, /no argument "buyer".*result\.private/],
  [{ getOrder: { arguments: ['expand'] } }, /requires "id"/],
  [{ getOrder: { result: { private: ['id.first'] } } }, /"id" in the answer of getOrder has no field "first"/],
  [{ listOrders: { result: { private: ['buyer'] } } }, /is a list\. Write "\[\]\.buyer"/],
  [{ listOrders: { result: { list: { at: 'items', summary: ['byer.name'] } } } }, /summary\.0: .*Did you mean "buyer"/],
  [{ getOrder: { result: { list: { at: 'buyer' } } } }, /"buyer" in the answer of getOrder is no list/],
])('refuses %j', async (operations, message) => {
  await expect(loadApi(spec, { operations })).rejects.toMatchObject({
    code: 'BAD_CONFIG',
    message: expect.stringMatching(message),
  });
});

it('names the line of a misspelt field', async () => {
  const policy =
    'apis:\n  shop:\n    spec: api.json\n    operations:\n      getOrder:\n        result:\n          private:\n            - id\n            - buyer.phnoe';
  const cwd = scratchFolder({ 'api.json': JSON.stringify(spec), 'policy.yaml': policy });
  const { code, stderr } = await runCli(['tools', '--config', 'policy.yaml'], { cwd });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/policy\.yaml:9: .*Did you mean "phone"/)]);
});
