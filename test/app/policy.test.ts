import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createServer } from '../../src/index.js';
import { call, connectStdio, runCli, toolNames } from '../support/executable.js';
import { connectInMemory } from '../support/in-memory.js';
import { scratchFolder } from '../support/scratch.js';
import { submission } from '../support/submission.js';
import { startUpstream } from '../support/upstream.js';

const config = (text) => join(scratchFolder({ 'policy.yaml': text }), 'policy.yaml');
const { contact, payout_address, ...open } = submission;
const OTHER_ADDRESS = `0x${'1'.repeat(40)}`;

async function serve(policy, respond?) {
  const { url, requests } = await startUpstream(respond);
  const options = { lax: { baseUrl: url }, taskmarket: { baseUrl: url }, config: config(policy), unattended: true };
  return { requests, client: await connectInMemory(createServer(options)) };
}

describe('pinned arguments', () => {
  const policy = `pin:\n  lax_submit:\n    contact: ${contact}\n    payout_address: ${payout_address}`;

  it('are sent, and reach the model nowhere', async () => {
    const { url, requests } = await startUpstream(({ body }) => ({ submission: { id: 's1', echo: body } }));
    const client = await connectStdio(['lax', '--base-url', url, '--config', config(policy), '--unattended']);
    const { tools } = await client.listTools();
    const { result, data } = await call(client, 'lax_submit', open);
    expect(Object.keys(tools.at(-1).inputSchema.properties)).toEqual([...Object.keys(open), 'notes']);
    expect(JSON.parse(requests[0].body)).toMatchObject({ contact, payout_address });
    expect(data.submission.id).toBe('s1');
    expect(JSON.stringify([tools, result])).not.toMatch(new RegExp(`${contact}|${payout_address}`, 'i'));
  });

  it('refuse another value', async () => {
    const { client, requests } = await serve(policy);
    const { code } = await call(client, 'lax_submit', { ...open, payout_address: OTHER_ADDRESS });
    expect([code, requests]).toEqual(['ARGUMENT_PINNED', []]);
  });

  it("are masked in another tool's result", async () => {
    const { client } = await serve(policy, () => ({ job: { title: `Paid to ${payout_address.toLowerCase()}` } }));
    expect((await call(client, 'lax_get_job', { id: 'a' })).data.job.title).toMatch(/^Paid to (?!0x5290)/);
  });
});

describe('a pinned value that the agent also needs as data', () => {
  it('stays in the results of another upstream', async () => {
    const balance = { address: payout_address, balanceBaseUnits: '1', balanceUsdc: '0.000001' };
    const { client } = await serve(`pin:\n  lax_submit:\n    payout_address: ${payout_address}`, () => balance);
    expect((await call(client, 'taskmarket_get_wallet_balance', { address: payout_address })).data.address).toBe(
      payout_address,
    );
  });

  it('stays in results when it is not private', async () => {
    const { client } = await serve('pin:\n  lax_submit:\n    builder: Website', () => ({
      job: { title: 'A website' },
    }));
    expect((await call(client, 'lax_get_job', { id: 'a' })).data.job.title).toBe('A website');
    expect((await call(client, 'lax_submit', { ...submission, builder: undefined })).data.job.title).toBe('A website');
  });
});

it.each([
  ['lax_get_job', { id: 'a' }, 'contact'],
  ['lax_list_jobs', { fields: ['*'] }, 'payout_address'],
  ['taskmarket_get_requester_stats', { address: OTHER_ADDRESS }, 'emailAddress'],
])('%s %j masks %s wherever it turns up, until the operator reveals it', async (tool, args, field) => {
  const answer = { owner: { [field]: 'private text' }, properties: { [field]: { type: 'string' } } };
  const shown = async (policy) => (await call((await serve(policy, () => answer)).client, tool, args)).data;
  expect(await shown('{}')).toMatchObject({ ...answer, owner: { [field]: '[REDACTED]' } });
  expect(await shown(`reveal: ${field}`)).toMatchObject(answer);
});

describe('allowed values', () => {
  it('take an address in any letter case, and refuse another without naming the private ones', async () => {
    const { client, requests } = await serve(
      `allowedValues:\n  lax_submit:\n    payout_address: [${payout_address.toLowerCase()}]`,
    );
    const { code, text } = await call(client, 'lax_submit', { ...submission, payout_address: OTHER_ADDRESS });
    expect([code, requests]).toEqual(['VALUE_NOT_ALLOWED', []]);
    expect(text).not.toContain('0x5290');
    expect((await call(client, 'lax_submit', submission)).isError).toBe(false);
  });

  it("reach into a list, and hold for a write's preview too", async () => {
    const policy = `allowedValues:\n  taskmarket_award_submissions:\n    winners[].worker: ${payout_address}`;
    const { client, requests } = await serve(policy);
    const winners = [payout_address, OTHER_ADDRESS].map((worker) => ({ worker, shareBps: 5000 }));
    const { code } = await call(client, 'taskmarket_preview_award_submissions', {
      taskId: `0x${'a'.repeat(64)}`,
      winners,
    });
    expect([code, requests]).toEqual(['VALUE_NOT_ALLOWED', []]);
  });
});

describe('rules', () => {
  it('hide and block a denied tool, with its preview and the tools that lean on it', async () => {
    const { client, requests } = await serve(
      'rules:\n  - {decision: deny, tools: [lax_list_jobs, taskmarket_create_task]}',
    );
    const names = await toolNames(client);
    for (const tool of ['lax_list_jobs', 'find_work', 'taskmarket_create_task', 'taskmarket_preview_create_task']) {
      expect(names).not.toContain(tool);
      expect((await call(client, tool)).code).toBe('WRITE_BLOCKED');
    }
    expect(requests).toEqual([]);
  });

  it("keep an operator's ask under --unattended, even for a read", async () => {
    const { client, requests } = await serve('rules:\n  - {decision: ask, tools: "lax_*"}');
    expect((await call(client, 'find_work')).code).toBe('APPROVAL_REQUIRED');
    expect([(await call(client, 'lax_get_job', { id: 'a' })).code, requests]).toEqual(['APPROVAL_REQUIRED', []]);
  });

  it('use prefixed names whatever is served, and show in `specgate tools`', async () => {
    const file = config(
      'rules:\n  - {decision: deny, tools: lax_submit}\n  - {decision: deny, tools: cerase_create_task}',
    );
    const { tools, blocked } = JSON.parse((await runCli(['tools', 'cerase', '--sandbox', '--config', file])).stdout);
    expect(blocked).toEqual([{ name: 'create_task', effect: 'write', decision: 'deny', reason: 'policy.yaml:3' }]);
    expect(tools).toContainEqual(
      expect.objectContaining({ name: 'delete_task', decision: 'ask', reason: 'built-in approval' }),
    );
  });
});

it('masks more fields, and refuses a mask in a write', async () => {
  const { client, requests } = await serve('redact: [title]', () => ({ job: { id: 'a', title: 'Hidden' } }));
  const { title } = (await call(client, 'lax_get_job', { id: 'a' })).data.job;
  expect(title).not.toContain('Hidden');
  expect([(await call(client, 'lax_submit', { ...submission, notes: title })).code, requests.length]).toEqual([
    'MASKED_VALUE',
    1,
  ]);
});

it.each([
  [
    'rules:\n  - {decision: deny, tools: lax_sumbit}',
    /policy\.yaml:2: "lax_sumbit" matches no tool\. Did you mean "lax_submit"/,
  ],
  ['rules:\n  - {decision: deny, tools: create_task}', /taskmarket_create_task.* or cerase_create_task/],
  ['rules:\n  - {decision: deny, tools: "lax_*", effect: spend}', /policy\.yaml:2: no tool meets all/],
  ['tools: ["lax_*", "!lax_sumbit"]', /policy\.yaml:1: "lax_sumbit" matches no tool/],
  ['tools: cerase_*', /leaves no tool to serve/],
  ['pin:\n  lax_submit:\n    payout_adress: x', /policy\.yaml:3: .*Did you mean "payout_address"/],
  ['pin:\n  lax_submit:\n    payout_address: x', /policy\.yaml:3: lax_submit cannot take the pinned value/],
  ['pin:\n  lax_submit: {builder: One}\n  lax_*: {builder: Two}', /different values/],
  ['allowedValues:\n  taskmarket_award_submissions:\n    winners.worker: x', /Did you mean "winners\[\]\.worker"/],
])('stops start-up on %j', async (policy, message) => {
  expect(await runCli(['--config', config(policy)])).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});
