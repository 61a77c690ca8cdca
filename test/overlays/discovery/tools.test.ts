import { expect, it } from 'vitest';
import { call } from '../../support/executable.js';
import { scratchFolder } from '../../support/scratch.js';
import { body, document, object, operation, parameter, serveSpec, text } from '../spec/serve-spec.js';

const answers = (schema: object, type = 'application/json') => ({
  responses: { 200: { description: 'OK', content: { [type]: { schema } } } },
});
const account = object({ id: { type: 'integer' }, password: text, 'hid\u{E0041}den': text });
const things = Array.from({ length: 45 }, (_, index) => [
  `/things/n${index}`,
  { get: operation(`thing${index}`, { summary: 'Get a thing' }) },
]);
const spec = document({
  ...Object.fromEntries(things),
  '/{tenant}/accounts': {
    parameters: [parameter('path', 'tenant')],
    get: operation('listAccounts', {
      summary: 'List accounts. Oldest first.',
      ...answers({ type: 'array', items: account }),
    }),
    post: operation('createAccount', {
      summary: 'Create an account',
      ...body(object({ password: text, plan: { ...text, enum: ['free', 'paid'] } }, { required: ['password'] })),
    }),
  },
  '/logo': { get: operation('getLogo', answers({ ...text, format: 'binary' }, 'image/png')) },
});
const search = async (client, query: string, limit?: number) =>
  (await call(client, 'search_operations', { query, limit })).data.operations;

it('says enough in a search for the call to follow at once', async () => {
  const { client, requests } = await serveSpec(spec);
  const [best, second] = await search(client, 'add an account', 2);
  expect(best).toEqual({
    operation: 'createAccount',
    route: 'POST /{tenant}/accounts',
    summary: 'Create an account',
    arguments: "{tenant,password,plan?:'free'|'paid'}",
    callWith: 'call_write_operation',
  });
  expect(second).toMatchObject({ summary: 'List accounts', arguments: '{tenant}' });
  expect(second).not.toHaveProperty('returns');
  await call(client, best.callWith, { operation: best.operation, arguments: { tenant: 'a', password: 'b' } });
  expect(requests).toMatchObject([{ method: 'POST', url: '/a/accounts' }]);
});

it('gives the type of a JSON result, with a secret name whole and no hidden character', async () => {
  const { client } = await serveSpec(spec);
  const describe = async (operation: string) => (await call(client, 'describe_operation', { operation })).data;
  const [{ returns: brief }] = await search(client, 'list accounts');
  const { returns } = await describe('listAccounts');
  expect(brief).toMatch(/^\{id:number,password,"hid.*den"\}\[\]$/);
  expect(returns).toMatch(/^\{id:number,password:string,"hid.*den":string\}\[\]$/);
  expect(brief + returns).not.toContain('\u{E0041}');
  expect(await describe('getLogo')).not.toHaveProperty('returns');
  expect(await describe('thing1')).not.toHaveProperty('returns');
});

it('shows five matches at most and only close ones, unless a limit asks for more', async () => {
  const { client } = await serveSpec(spec);
  expect(await search(client, 'thing')).toHaveLength(5);
  expect(await search(client, 'thing', 20)).toHaveLength(20);
  expect(await search(client, 'listAccounts')).toHaveLength(1);
  expect(await search(client, 'listAccounts', 2)).toHaveLength(2);
});

it('takes `fields` in a search and a description, and spends no bytes on listing it', async () => {
  const { client } = await serveSpec(spec);
  expect(JSON.stringify((await client.listTools()).tools)).not.toContain('"fields"');
  const found = await call(client, 'search_operations', { query: 'getLogo', fields: ['operations.route'] });
  expect(found.data).toEqual({ operations: [{ route: 'GET /logo' }] });
  const described = await call(client, 'describe_operation', { operation: 'getLogo', fields: ['callWith'] });
  expect(described.data).toEqual({ callWith: 'call_read_operation' });
});

it('leaves a pinned argument out of a match', async () => {
  const folder = scratchFolder({ 'policy.json': JSON.stringify({ pin: { listAccounts: { tenant: 'acme' } } }) });
  const { client } = await serveSpec(spec, { flags: ['--config', `${folder}/policy.json`] });
  expect(await search(client, 'listAccounts')).toMatchObject([{ arguments: '{}' }]);
});

it('teaches the way in its instructions, and only a way that is open', async () => {
  const withoutScripts = ['--config', `${scratchFolder({ 'policy.yaml': 'scripts: false' })}/policy.yaml`];
  const [large, plain, small] = await Promise.all([
    serveSpec(spec),
    serveSpec(spec, { flags: withoutScripts }),
    serveSpec(document(Object.fromEntries(things.slice(0, 3)))),
  ]);
  expect(large.client.getInstructions()).toMatch(/search_operations.*fields.*one script/s);
  expect(plain.client.getInstructions()).toContain('search_operations');
  expect(plain.client.getInstructions()).not.toContain('one script');
  expect(small.client.getInstructions()).toBeUndefined();
});
