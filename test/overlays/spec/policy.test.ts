import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { breachesOf } from '../../long/corpus/limits.js';
import { call, toolNames } from '../../support/executable.js';
import { scratchFolder } from '../../support/scratch.js';
import { body, document, object, operation, parameter, serveSpec } from './serve-spec.js';

function pathsOf(things: string[]) {
  const items = things.map((thing) => [
    `/${thing}s/{id}`,
    {
      parameters: [parameter('path', 'id')],
      get: operation(`get_${thing}`, { summary: `Get a ${thing}`, tags: [`${thing}s`] }),
      put: operation(`update_${thing}`, { summary: `Update a ${thing}`, tags: [`${thing}s`] }),
      delete: operation(`delete_${thing}`, { summary: `Delete a ${thing}`, tags: [`${thing}s`] }),
    },
  ]);
  return Object.fromEntries(items);
}

const withPolicy = (policy: object) => [
  '--allow-writes',
  '--config',
  join(scratchFolder({ 'policy.json': JSON.stringify(policy) }), 'policy.json'),
];

describe('a small API', () => {
  const spec = document(pathsOf(['pet']));

  it('serves only reads, and names the flag that lifts that', async () => {
    const { client, requests } = await serveSpec(spec, { flags: [] });
    expect(await toolNames(client)).toEqual(['get_pet']);
    expect((await call(client, 'delete_pet', { id: '1' })).text).toMatch(/^WRITE_BLOCKED: .*--allow-writes/);
    expect(requests).toEqual([]);
  });

  it('says why an API of writes alone has no tools', async () => {
    const { client } = await serveSpec(document({ '/rpc': { post: operation('rpc') } }), { flags: [] });
    expect(await toolNames(client)).toEqual([]);
    expect(client.stderr()).toContain('--allow-writes');
  });

  it('takes its hints from the method', async () => {
    const { client } = await serveSpec(spec);
    const { tools } = await client.listTools();
    expect(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint, annotations.destructiveHint])).toEqual(
      [
        ['get_pet', true, false],
        ['update_pet', false, false],
        ['delete_pet', false, true],
      ],
    );
  });

  it('takes a GET for a write when its name says that it is one', async () => {
    const names = [
      'deleteUser',
      'GET_CreateQueue',
      'UpdateRuns_List',
      'settings',
      'getDeleted',
      'resetPassword',
      'logout',
      'userSignOut',
      'get_logout',
    ];
    const paths = Object.fromEntries(names.map((name) => [`/${name}`, { get: operation(name) }]));
    const { client } = await serveSpec(document(paths), { flags: [] });
    expect(await toolNames(client)).toEqual(['UpdateRuns_List', 'settings', 'getDeleted']);
  });

  it('obeys the policy file', async () => {
    const flags = withPolicy({ rules: [{ decision: 'deny', effect: 'destructive' }], pin: { get_pet: { id: 'rex' } } });
    const { client, requests } = await serveSpec(spec, { flags });
    expect(await toolNames(client)).toEqual(['get_pet', 'update_pet']);
    await call(client, 'get_pet');
    expect(requests.map(({ url }) => url)).toEqual(['/pets/rex']);
  });
});

describe('a large API', () => {
  const things = ['invoice', 'customer', ...Array.from({ length: 40 }, (_, index) => `thing${index}`)];
  const spec = document({
    ...pathsOf(things),
    '/login': {
      post: operation('login', body(object({ password: { type: 'string', minLength: 12, pattern: '^[a-z]+$' } }))),
    },
    '/operations': { get: operation('search_operations', { summary: 'Audit trail' }) },
  });
  const found = async (client, query) => (await call(client, 'search_operations', { query })).data.operations;

  it('lists six small tools, whose hints are true', async () => {
    const { client } = await serveSpec(spec);
    const { tools } = await client.listTools();
    expect(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint, annotations.destructiveHint])).toEqual(
      [
        ['search_operations', true, false],
        ['describe_operation', true, false],
        ['call_read_operation', true, false],
        ['call_write_operation', false, true],
        ['run_read_script', true, false],
        ['run_write_script', false, true],
      ],
    );
    expect(breachesOf(tools)).toEqual([]);
    expect(Buffer.byteLength(JSON.stringify(tools) + client.getInstructions())).toBeLessThan(3500);
  });

  it('leads from a request in plain words to the call', async () => {
    const { client, requests } = await serveSpec(spec, { flags: ['--allow-writes', '--unattended'] });
    const [{ operation, callWith }] = await found(client, 'please remove one of the invoices');
    const { data } = await call(client, 'describe_operation', { operation });
    expect(data.arguments).toEqual({ type: 'object', properties: { id: { type: 'string' } }, required: ['id'] });
    await call(client, callWith, { operation, arguments: { id: '7' } });
    expect(requests).toMatchObject([{ method: 'DELETE', url: '/invoices/7' }]);
  });

  it('describes an argument with a secret name in full', async () => {
    const { client } = await serveSpec(spec);
    const { data } = await call(client, 'describe_operation', { operation: 'login' });
    expect(data.arguments.properties.password).toEqual({ type: 'string', minLength: 12, pattern: '^[a-z]+$' });
  });

  it('reaches an operation that has the name of one of the four', async () => {
    const { client, requests } = await serveSpec(spec);
    const [{ operation, callWith }] = await found(client, 'audit trail');
    await call(client, callWith, { operation });
    expect(requests).toMatchObject([{ url: '/operations' }]);
  });

  it('neither shows nor reaches a write without --allow-writes', async () => {
    const { client, requests } = await serveSpec(spec, { flags: [] });
    const args = { operation: 'delete_invoice', arguments: { id: '7' } };
    expect(await toolNames(client)).not.toContain('call_write_operation');
    expect((await found(client, 'delete invoice')).map(({ operation }) => operation)).toEqual(['get_invoice']);
    expect((await call(client, 'describe_operation', { operation: 'delete_invoice' })).code).toBe('NOT_FOUND');
    expect((await call(client, 'call_read_operation', args)).code).toBe('WRITE_BLOCKED');
    expect(requests).toEqual([]);
  });

  it('holds each operation to its own rules, validators and kind', async () => {
    const rules = [
      { decision: 'deny', tools: 'delete_customer' },
      { decision: 'ask', tools: 'delete_invoice' },
    ];
    const { client, requests } = await serveSpec(spec, { flags: withPolicy({ rules }) });
    const codeOf = async (tool, operation, args = { id: '7' }) =>
      (await call(client, tool, { operation, arguments: args })).code;
    expect(await codeOf('call_write_operation', 'delete_customer')).toBe('WRITE_BLOCKED');
    expect(await codeOf('call_write_operation', 'delete_invoice')).toBe('APPROVAL_REQUIRED');
    for (const [wrong, operation, right] of [
      ['call_read_operation', 'update_invoice', 'call_write_operation'],
      ['call_write_operation', 'get_invoice', 'call_read_operation'],
    ]) {
      const refusal = await call(client, wrong, { operation, arguments: { id: '7' } });
      expect([refusal.code, refusal.text]).toEqual(['INVALID_ARGUMENTS', expect.stringContaining(`with ${right}.`)]);
    }
    expect(await codeOf('call_read_operation', 'get_invoice', {})).toBe('INVALID_ARGUMENTS');
    expect(requests).toEqual([]);
  });

  it('lists the tools themselves when --tools narrows them', async () => {
    const { client } = await serveSpec(spec, { flags: ['--tools', '*_invoice,*_customer'] });
    expect(await toolNames(client)).toEqual(['get_invoice', 'get_customer']);
  });

  it('lists forty tools, and no more', async () => {
    const flags = withPolicy({ rules: [{ decision: 'deny', tools: ['*', '!get_thing*'] }] });
    expect(await toolNames((await serveSpec(spec, { flags })).client)).toHaveLength(40);
  });
});
