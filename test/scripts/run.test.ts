import type { ChildProcess } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { sendModern, spawnHttp, YES } from '../mcp/support.js';
import { body, document, object, operation, parameter, specFile, text } from '../overlays/spec/serve-spec.js';
import { readLink, signInByLink, startAgent } from '../support/console.js';
import { call, connectStdio, toolNames } from '../support/executable.js';
import { connectInMemory } from '../support/in-memory.js';
import { scratchFolder } from '../support/scratch.js';
import { startUpstream } from '../support/upstream.js';

// A script's worker exists in the build alone.
const { createServer, loadSpecOverlay } = await import('../../dist/index.js');

const id = { parameters: [parameter('path', 'id', { type: 'integer' })] };
const spec = specFile(
  document({
    '/notes': { get: operation('listNotes', { parameters: [parameter('query', 'page', { type: 'integer' })] }) },
    '/notes/{id}': {
      get: operation('getNote', id),
      put: operation('editNote', { ...id, ...body(object({ title: text })) }),
      delete: operation('deleteNote', id),
    },
  }),
);
const overlay = await loadSpecOverlay(spec, { allowWrites: true });
const PASSWORD = 'Zq81x-hunter2-Lm4';

/** Three pages of 400 notes. Note 404 is missing, and a write to note 13 is never answered. */
function respond({ method, url }, response) {
  if (url.endsWith('/404')) return Response.json({ message: 'No such note' }, { status: 404 });
  if (url.endsWith('/13') && method !== 'GET') return response.destroy();
  if (url.includes('/notes/')) return { id: 1, password: PASSWORD };
  const page = Number(url.split('=')[1] ?? 1);
  const notes = Array.from({ length: 400 }, (_, index) => ({ id: (page - 1) * 400 + index, text: 'x'.repeat(200) }));
  return Response.json(notes, { headers: page < 3 ? { link: `</notes?page=${page + 1}>; rel="next"` } : {} });
}

async function serve(options = {}) {
  const { url, requests } = await startUpstream(respond);
  const events = [];
  const audit = (event) => events.push(event);
  const client = await connectInMemory(
    createServer({ overlays: [overlay], baseUrl: url, scripts: true, stateDir: scratchFolder(), audit, ...options }),
  );
  const read = (code) => call(client, 'run_read_script', { code });
  const write = (code) => call(client, 'run_write_script', { code });
  return { client, read, write, events, sent: () => requests.map(({ method, url: path }) => `${method} ${path}`) };
}

const readDetails = ({ text: message }) => JSON.parse(message.split('\n').at(-1))._specgate;

it('walks all pages, sees them whole, and shows only what it returns or logs', async () => {
  const { read, events } = await serve();
  const { data } = await read(`interface Note { id: number }
    const notes: Note[] = await tools.listNotes.all();
    console.log('last', notes.at(-1)!.id, new Set([1]));
    return notes.length;`);
  expect(data).toEqual({ result: 1200, logs: ['last 1199 [1]'] });
  const script = events.at(-1);
  expect(events.map(({ tool, parentId }) => [tool, parentId])).toEqual([
    ...Array(3).fill(['listNotes', script.callId]),
    ['run_read_script', undefined],
  ]);
});

it('says when a list went on past what the script read', async () => {
  const { data } = await (await serve()).read('return (await tools.listNotes()).length');
  expect(data).toMatchObject({
    result: 400,
    _specgate: { notices: [expect.stringContaining('tools.listNotes.all(args)')] },
  });
});

it('says no such thing when the script has walked the pages itself', async () => {
  const { data } = await (await serve()).read(
    'for (const page of [1, 2, 3]) await tools.listNotes({ page }); return 1',
  );
  expect(data).toEqual({ result: 1 });
});

it('meets a rule that follows from its own earlier read', async () => {
  const { write, sent } = await serve({ rules: [{ decision: 'deny', effect: 'write', after: 'getNote' }] });
  const { text: message } = await write('await tools.getNote({ id: 1 }); await tools.editNote({ id: 1 })');
  expect([message, sent()]).toEqual([expect.stringContaining('WRITE_BLOCKED'), ['GET /notes/1']]);
});

it('sees masked data, and what it returns is masked and fitted', async () => {
  const { read } = await serve();
  expect((await read('return [...(await tools.getNote({ id: 1 })).password].join(" ")')).data.result).toBe(
    [...'[REDACTED]'].join(' '),
  );
  expect((await read(`return { password: '${PASSWORD}' }`)).text).not.toContain(PASSWORD);
  expect((await read('return tools.listNotes.all()')).text.length).toBeLessThanOrEqual(32_000);
});

it("keeps the notices on strangers' text", async () => {
  const client = await connectStdio(['serve', 'lax', '--sandbox', '--scripts', '--read-only']);
  expect((await toolNames(client)).filter((name) => name.includes('script'))).toEqual(['run_read_script']);
  const { data } = await call(client, 'run_read_script', {
    code: 'return (await tools.lax_get_job({ id: "job-1" })).job.title',
  });
  expect(data._specgate.notices.join()).toMatch(/lax_get_job: Third parties wrote/);
});

it("keeps the warning on strangers' text among more notices than fit", async () => {
  const names = Array.from({ length: 12 }, (_, index) => `get${index}`);
  const paths = Object.fromEntries(names.map((name) => [`/${name}`, { get: operation(name) }]));
  const operations = { get11: { result: { untrusted: ['[].text'] } } };
  const many = await loadSpecOverlay(specFile(document(paths)), { operations });
  const { read } = await serve({ overlays: [many] });
  const { data } = await read(`for (const name of ${JSON.stringify(names)}) await tools[name](); return 1`);
  expect(data._specgate.notices).toHaveLength(10);
  expect(data._specgate.notices[0]).toMatch(/^Third parties wrote/);
});

it.each([
  ['read', {}, 'WRITE_BLOCKED'],
  ['write', { rules: [{ decision: 'deny', tools: 'editNote', when: 'args.id == 1' }] }, 'WRITE_BLOCKED'],
  ['write', { scope: { writes: ['/notes/2'] } }, 'OUT_OF_SCOPE'],
  ['write', { allowedValues: { editNote: { id: [2] } } }, 'VALUE_NOT_ALLOWED'],
])('a %s script under %j meets %s', async (kind, policy, code) => {
  const server = await serve(policy);
  const { data } = await server[kind]('return tools.editNote({ id: 1 }).catch((error) => error.code)');
  expect([data.result, server.sent()]).toEqual([code, []]);
});

it('counts each of its calls against a limit, and sees through those that it does not await', async () => {
  const { write, sent } = await serve({ limits: [{ effect: 'write', calls: 2, per: '1h' }] });
  const { data } = await write('[1, 2, 3].forEach((id) => tools.editNote({ id }).catch(() => {})); return "done"');
  expect([data.result, data.writesFailed, sent().length]).toMatchObject(['done', [{ tool: 'editNote', count: 1 }], 2]);
});

it('has nothing of the host, and nothing of an earlier script', async () => {
  const { read } = await serve();
  await read('globalThis.left = 1');
  const names = ['process', 'require', 'fetch', 'setTimeout', 'WebAssembly', 'std', 'os', 'left'];
  expect(
    (await read(`return ${JSON.stringify(names)}.filter((name) => name in tools.getNote.constructor('return this')())`))
      .data.result,
  ).toEqual([]);
  expect((await read('await import("node:fs")')).code).toBe('SCRIPT_FAILED');
});

it.each([
  ['\n\nconst x = ;', /Line 3: SyntaxError/],
  ['\nnull.x', /Line 2: TypeError/],
  ['\n\nawait tools.getNote({ id: 404 })', /Line 3: NOT_FOUND: HTTP 404: No such note/],
  ['await tools.getNotes({})', /Line 1: UNKNOWN_TOOL.*Did you mean "getNote"/],
  ['await tools.notes.list()', /Line 1: TypeError: There is no tools.notes.list. Tools are not grouped/],
  ['await listNotes()', /Line 1: ReferenceError.*Did you mean "tools.listNotes"/],
  ['await tools.run_read_script({ code: "" })', /cannot call run_read_script/],
  ['async function main() {\n await tools.getNote({ id: 1 }); null.x }\nmain()', /Line 2: TypeError/],
  ['[1, 404].forEach(async (id) => await tools.getNote({ id })); return 1', /Line 1: NOT_FOUND/],
  ['return [1].map(async (id) => id)', /promise stands in place of a value/],
  ['return Object.keys(tools)', /cannot list the tools/],
  ['setTimeout(() => {})', /setTimeout is not defined. A script has only/],
  ['await new Promise(() => {})', /nothing will settle/],
  ['const f = () => f(); f()', /stack/i],
  ['const all = []; for (;;) all.push(new Uint8Array(2 ** 24))', /out of memory.*128 MiB/],
  ['for (let i = 0; i < 1001; i++) tools.none()', /more than 1000 calls/],
  ['for (let i = 0; i < 9999; i++) console.log("again and again")', /logged more than/],
  ['return "x".repeat(2 ** 21)', /returned more than 1 MiB/],
])('%j fails', async (code, problem) => {
  const { text: message } = await (await serve()).read(code);
  expect(message).toMatch(new RegExp(`^SCRIPT_FAILED: .*${problem.source}`, problem.flags));
});

it('lists the writes that were made, and those whose outcome is unknown, when it ends early', async () => {
  const { write, sent } = await serve();
  const failure = await write('for (const id of [1, 2, 13, 4]) await tools.editNote({ id, title: "Same" })');
  expect([failure.code, sent()]).toEqual(['SCRIPT_FAILED', ['PUT /notes/1', 'PUT /notes/2', 'PUT /notes/13']]);
  expect(readDetails(failure)).toEqual({
    writesMade: [{ tool: 'editNote', count: 2, arguments: { title: 'Same' }, each: [{ id: 1 }, { id: 2 }] }],
    writesUnknown: [{ tool: 'editNote', count: 1, arguments: { id: 13, title: 'Same' } }],
  });
});

it('does not fail for an error that it catches later', async () => {
  const { data } = await (await serve()).read(`const late = tools.getNote({ id: 404 });
    await tools.listNotes.all();
    return late.catch((error) => error.code);`);
  expect(data.result).toBe('NOT_FOUND');
});

it.each(['NaN', '1 / 0', 'new Date("never")', 'Promise.resolve("x")'])(
  'sends nothing in place of %s',
  async (value) => {
    const { write, sent } = await serve();
    const { text: message } = await write(`\nawait tools.editNote({ id: 1, title: ${value} })`);
    expect([message, sent()]).toEqual([expect.stringMatching(/^SCRIPT_FAILED: Line 2: TypeError/), []]);
  },
);

it('returns what JSON has no form for as the script had it', async () => {
  const { data } = await (await serve()).read('return [0 / 0, null, new Date(0), new Map([[1, 2]]).keys(), 2n]');
  expect(data.result).toEqual(['NaN', null, '1970-01-01T00:00:00.000Z', [1], '2']);
});

it('begins no more writes once the server stops, and reports those that it made', async () => {
  let server: ChildProcess | undefined;
  const { url, requests } = await startUpstream(async () => {
    if (requests.length === 2) server?.kill('SIGTERM');
    await sleep(20);
    return {};
  });
  const spawned = await spawnHttp(['--spec', spec, '--base-url', url, '--allow-writes', '--scripts']);
  server = spawned.child;
  const code = 'for (let id = 0; id < 900; id++) await tools.editNote({ id })';
  const { result } = (await sendModern(spawned.url, { name: 'run_write_script', arguments: { code } })).body;
  expect(result.content[0].text).toMatch(/^CANCELLED: The server is stopping/);
  expect(readDetails(result.content[0]).writesMade).toMatchObject([{ count: requests.length }]);
});

describe('a call that needs approval', () => {
  const code =
    'await tools.editNote({ id: 1 }); try { await tools.deleteNote({ id: 2 }) } catch {} await tools.editNote({ id: 3 })';
  async function setUp() {
    const { url, requests } = await startUpstream(respond);
    const folder = scratchFolder();
    const flags = [
      '--spec',
      spec,
      '--base-url',
      url,
      '--allow-writes',
      '--scripts',
      '--state-dir',
      folder,
      '--audit-log',
      join(folder, 'log'),
    ];
    return {
      flags,
      methods: () => requests.map(({ method }) => method),
      readLog: () => readFileSync(join(folder, 'log'), 'utf8'),
    };
  }

  it('waits in place where the client can be asked', async () => {
    const { flags, methods, readLog } = await setUp();
    const client = await connectStdio(['serve', ...flags], { elicit: () => YES });
    expect([(await call(client, 'run_write_script', { code })).isError, methods()]).toEqual([
      false,
      ['PUT', 'DELETE', 'PUT'],
    ]);
    expect(readLog()).toContain('"by":"client"');
  });

  it('waits in place for the console, and tells the model to make no call that a person refused', async () => {
    const { flags, methods } = await setUp();
    const { client, opener } = await startAgent(flags);
    const running = call(client, 'run_write_script', {
      code: 'for (const id of [1, 2, 3]) await tools.deleteNote({ id })',
    });
    const { page, id: first } = await signInByLink(readLink(await opener.next()));
    await page.answer(first, true);
    const second = await vi.waitUntil(async () => (await page.listWaiting())[0], 30_000);
    await page.answer(second.id, false);
    const failure = await running;
    expect([failure.code, methods()]).toEqual(['APPROVAL_REQUIRED', ['DELETE']]);
    expect(failure.text).toContain('Do not run the script again. A person refused');
    expect(readDetails(failure)).toEqual({ writesMade: [{ tool: 'deleteNote', count: 1, arguments: { id: 1 } }] });
  });

  it('asks about each of two equal calls', async () => {
    const { flags, methods } = await setUp();
    const elicit = vi.fn(() => YES);
    const client = await connectStdio(['serve', ...flags], { elicit });
    await call(client, 'run_write_script', { code: 'await Promise.all([2, 2].map((id) => tools.deleteNote({ id })))' });
    expect([elicit.mock.calls.length, methods()]).toEqual([2, ['DELETE', 'DELETE']]);
  });

  it('ends the script where the client would have to repeat it', async () => {
    const { flags, methods } = await setUp();
    const { url } = await spawnHttp(flags);
    const { result } = (await sendModern(url, { name: 'run_write_script', arguments: { code } })).body;
    expect([result.inputRequests, methods()]).toEqual([undefined, ['PUT']]);
    expect(result.content[0].text).toMatch(/^APPROVAL_REQUIRED: .*Do not run the script again/);
    expect(readDetails(result.content[0])).toMatchObject({
      callToMake: { tool: 'deleteNote', arguments: { id: 2 } },
      writesMade: [{ arguments: { id: 1 } }],
    });
  });
});
