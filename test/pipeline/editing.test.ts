/** Reading, changing and writing back, by a real client through the built executable. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CUT, MASK } from '../../src/privacy/mask.js';
import { serveSpec } from '../overlays/spec/serve-spec.js';
import { toBase64 } from '../privacy/samples.js';
import { createOpener, readLink, signInByLink } from '../support/console.js';
import { call } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { SPEC } from './editable-api.js';

const SECRET = 'tuliprose-irislily';
const HOOK = { url: 'https://ci.example/hook', events: ['push'], secret: SECRET };
const ENV = `MODE=db\nDB_URL=postgres://app:${SECRET}@db/app\n`;

async function serve(
  stored: Record<string, unknown>,
  { policy = '{}', flags = [], refuses = false, elicit = undefined, env = {} } = {},
) {
  const folder = scratchFolder({ 'policy.yaml': policy });
  const log = join(folder, 'audit.log');
  const { client, requests } = await serveSpec(SPEC, {
    flags: ['--allow-writes', '--unattended', '--config', join(folder, 'policy.yaml'), '--audit-log', log, ...flags],
    elicit,
    env: { SPECGATE_STATE_DIR: folder, ...env },
    respond({ method, url, body: sent }) {
      const value = stored[url];
      if (method !== 'GET') return Response.json({ message: `Got ${sent}` }, { status: refuses ? 422 : 200 });
      if (value === undefined) return Response.json({}, { status: 404 });
      if (value instanceof Response) return value.clone();
      return typeof value === 'string' ? new Response(value) : Response.json(value, { headers: { etag: '"v2"' } });
    },
  });
  const writes = () => requests.filter(({ method }) => method !== 'GET').map((request) => request.body);
  async function read(tool: string, args: object = { id: '1' }) {
    const { _specgate, ...data } = (await call(client, tool, args)).data;
    return data;
  }
  /** All that the server has stored or logged, once it has ended. */
  async function readTraces() {
    await client.close();
    const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    return files.map((file) => readFileSync(join(file.parentPath, file.name), 'latin1')).join() + client.stderr();
  }
  const readLog = () =>
    readFileSync(log, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { client, requests, writes, read, readTraces, readLog };
}

describe('a write that holds a mask', () => {
  it("keeps a webhook's secret, which reaches no result, log or store", async () => {
    const { client, requests, writes, read, readTraces, readLog } = await serve({ '/hooks/1': HOOK });
    const hook = await read('getHook');
    expect(hook.secret).toBe(MASK);
    const answer = await call(client, 'putHook', { id: '1', ...hook, events: ['tag'], 'If-Match': '"v2"' });
    expect(
      requests.map(({ method }) => method),
      answer.text,
    ).toEqual(['GET', 'GET', 'PUT']);
    expect(writes().map((sent) => JSON.parse(sent))).toEqual([{ ...HOOK, events: ['tag'] }]);
    expect(answer.text + (await readTraces())).not.toContain(SECRET);
    const [, inner, outer] = readLog();
    expect([inner.tool, inner.parentId, outer.tool]).toEqual(['getHook', outer.callId, 'putHook']);
  });

  it('masks a restored secret that an error repeats', async () => {
    const { client } = await serve({ '/texts/1': `pin\n${ENV}` }, { refuses: true });
    const answer = await call(client, 'putText', { id: '1', body: ENV.replace(SECRET, MASK) });
    expect([answer.code, answer.text.includes(SECRET)]).toEqual(['UPSTREAM_ERROR', false]);
  });

  it('reads the branch that it writes, and takes either form of base64', async () => {
    const file = { sha: 'abc', encoding: 'base64', content: toBase64(ENV) };
    const { client, writes, read } = await serve({ '/files/1?ref=dev': file });
    const { content } = await read('getFile', { id: '1', ref: 'dev' });
    expect(content).toBe(`base64-text:${ENV.replace(SECRET, MASK)}`);
    const changed = content.replace('MODE=db', 'MODE=db2');
    for (const form of [changed, toBase64(changed.replace('base64-text:', ''))])
      await call(client, 'putFile', { id: '1', branch: 'dev', sha: 'abc', content: form });
    const expected = toBase64(ENV.replace('MODE=db', 'MODE=db2'));
    expect(writes().map((sent) => JSON.parse(sent).content)).toEqual([expected, expected]);
  });

  it('finds the resource inside an envelope, and a mask inside quoted JSON', async () => {
    const { client, writes } = await serve({ '/hooks/1': { ok: true, result: { rules: [{ password: SECRET }] } } });
    await call(client, 'putHook', { id: '1', rules: JSON.stringify([{ password: MASK }, 1]) });
    expect(writes()).toEqual([JSON.stringify({ rules: [{ password: SECRET }, 1] })]);
  });

  it('is refused unsent wherever the original is in doubt', async () => {
    const many = Array.from({ length: 1001 }, (_, index) => index);
    const { client, writes } = await serve({
      '/hooks/1': HOOK,
      '/hooks/moved': new Response(null, { status: 307, headers: { location: '/hooks/1' } }),
      '/hooks': [HOOK],
      '/hooks/many': { rules: many.map((id) => ({ id, password: SECRET + id })) },
      '/files/1': { sha: 'new', encoding: 'base64', content: toBase64(ENV) },
    });
    const content = toBase64(ENV.replace(SECRET, MASK));
    for (const [tool, args, cause] of [
      ['putHook', { id: '2', secret: MASK }, 'failed with NOT_FOUND'],
      ['putHook', { id: 'moved', secret: MASK }, 'another URL'],
      ['putHook', { id: MASK, secret: MASK }, 'Only a mask in the body'],
      ['putHook', { id: '1', secret: MASK, 'If-Match': '"v1"' }, '"If-Match" names another version'],
      ['putHook', { id: '1', events: [MASK] }, '"events.0" holds a mask'],
      ['putFile', { id: '1', content, sha: 'old' }, '"sha" names another version'],
      ['putHook', { id: 'many', rules: many.map((id) => ({ id, password: MASK })) }, 'at most 1000'],
      ['addHook', { secret: MASK }, 'where the resource has none'],
      ['addBlob', { content }, 'No tool that you may call reads this URL'],
    ] as const) {
      const { code, text: message } = await call(client, tool, args);
      expect([code, message]).toEqual(['MASKED_VALUE', expect.stringContaining(cause)]);
      expect(message).toContain('Keep each mask where it stands');
    }
    expect(writes()).toEqual([]);
  });

  it.each([
    ['a rule', 'rules: [{ decision: deny, tools: getHook }]'],
    ['a condition', `rules: [{ decision: deny, tools: getHook, when: 'args.id == "1"' }]`],
    ['the scope', 'scope: { reads: [/files/**], writes: [/hooks/**] }'],
    ['a pin', 'pin: { getHook: { id: "2" } }'],
  ])('reads nothing that %s forbids', async (_, policy) => {
    const { client, requests } = await serve({ '/hooks/1': HOOK, '/hooks/2': HOOK }, { policy });
    const { code } = await call(client, 'putHook', { id: '1', secret: MASK });
    expect([code, requests]).toEqual(['MASKED_VALUE', []]);
  });

  it('names an argument that does not exist before it reads', async () => {
    const { client, requests } = await serve({ '/hooks/1': HOOK });
    const { code } = await call(client, 'putHook', { id: '1', body: { secret: MASK } });
    expect([code, requests]).toEqual(['INVALID_ARGUMENTS', []]);
  });

  it('reads the URL that a pin of the write names', async () => {
    const { client, writes } = await serve({ '/hooks/2': HOOK }, { policy: 'pin: { putHook: { id: "2" } }' });
    await call(client, 'putHook', { secret: MASK });
    expect(writes()).toEqual([JSON.stringify({ secret: SECRET })]);
  });

  it('waits for a person when it points a URL elsewhere, and stores the mask alone', async () => {
    const { client, writes, readTraces } = await serve({ '/hooks/1': HOOK });
    const { code } = await call(client, 'putHook', { id: '1', url: 'https://other.example/hook', secret: MASK });
    expect([code, writes()]).toEqual(['APPROVAL_REQUIRED', []]);
    const traces = await readTraces();
    expect(traces).toContain('another origin: https://other.example');
    expect(traces).toContain(`secret: "${MASK}"`);
    expect(traces).not.toContain(SECRET);
  });

  it('shows that person the mask, and sends the secret as it is after their yes', async () => {
    const stored = { '/hooks/1': HOOK };
    const questions = [];
    function elicit({ message, requestedSchema }) {
      questions.push(message);
      stored['/hooks/1'] = { ...HOOK, secret: 'rotated-meanwhile' };
      return { action: 'accept', content: { [requestedSchema.required[0]]: true } };
    }
    const { client, writes } = await serve(stored, { elicit });
    await call(client, 'putHook', { id: '1', url: 'https://other.example/hook', secret: MASK });
    expect(questions).toEqual([expect.stringContaining(`secret: "${MASK}"`)]);
    expect(writes()).toEqual(['{"url":"https://other.example/hook","secret":"rotated-meanwhile"}']);
  });

  it('sends the secret as it is after a yes in the console, too', async () => {
    const stored = { '/hooks/1': HOOK };
    const opener = createOpener();
    const { client, writes } = await serve(stored, { env: { BROWSER: opener.path } });
    const writing = call(client, 'putHook', { id: '1', url: 'https://other.example/hook', secret: MASK });
    const { page, id } = await signInByLink(readLink(await opener.next()));
    stored['/hooks/1'] = { ...HOOK, secret: 'rotated-meanwhile' };
    await page.answer(id, true);
    const { text } = await writing;
    expect(writes(), text).toEqual(['{"url":"https://other.example/hook","secret":"rotated-meanwhile"}']);
  });
});

it('encodes prefixed text without a read, where the request says that it is base64', async () => {
  const { client, requests } = await serve({});
  expect((await call(client, 'addBlob', { content: 'base64-text:é' })).code).toBe('INVALID_ARGUMENTS');
  await call(client, 'addBlob', { content: 'base64-text:é', encoding: 'base64' });
  expect(requests.map((request) => request.body)).toEqual(['{"content":"w6k=","encoding":"base64"}']);
});

it('refuses a trimmed resource, a cut file and a last part', async () => {
  const rules = Array.from({ length: 900 }, (_, index) => ({ port: index, action: 'allow', from: '203.0.113.0/24' }));
  const file = { encoding: 'base64', content: toBase64('A line of a long file.\n'.repeat(2000)) };
  const { client, writes, read } = await serve({ '/hooks/1': { rules }, '/files/1': file });
  const { content } = await read('getFile');
  expect(content.endsWith(CUT)).toBe(true);
  for (const [tool, args] of [
    ['putHook', await read('getHook')],
    ['putHook', await read('getHook', { id: '1', part: '/rules@800' })],
    ['putFile', { content }],
    ['putFile', { content: toBase64(content.replace('base64-text:', '')) }],
  ] as const) {
    const { code, text: message } = await call(client, tool, { id: '1', ...args });
    expect([code, message]).toEqual([
      'MASKED_VALUE',
      expect.stringMatching(/a part of it is missing.*without that marker\.$/),
    ]);
  }
  expect(writes()).toEqual([]);
});

describe('a further part', () => {
  const rows = Array.from({ length: 2000 }, (_, index) => ({ id: index, name: `Hook ${index}` }));

  it('skips no row that moved meanwhile, and is a call like any other', async () => {
    const stored = { '/hooks': rows };
    const policy = 'limits: [{ tools: listHooks, calls: 2, per: 1h }]';
    const { client, requests, readTraces, readLog } = await serve(stored, { policy });
    const first = (await call(client, 'listHooks', {})).data;
    stored['/hooks'] = rows.slice(3);
    const [{ part }] = first._specgate.omitted;
    const second = (await call(client, 'listHooks', { part })).data;
    expect([[...first.items, ...second.items], requests.length]).toEqual([rows, 1]);
    expect((await call(client, 'listHooks', { part })).code).toBe('RATE_LIMITED');
    await readTraces();
    expect(readLog().map(({ outcome }) => outcome)).toEqual(['success', 'success', 'refused']);
  });

  it('says that rows may have moved, where these arguments have no snapshot', async () => {
    const { client, read } = await serve({ '/hooks/1': { rows }, '/hooks/2': { rows: rows.slice(3) } });
    await read('getHook');
    const { data } = await call(client, 'getHook', { id: '2', part: '/rows@1996' });
    expect(data).toEqual({ _specgate: expect.anything(), rows: [CUT, rows[1999]] });
    expect(data._specgate.notices).toEqual([expect.stringContaining('rows may have moved')]);
  });
});
