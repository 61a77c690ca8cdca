/** What a real client sees of each kind of answer. One server serves all the cases of a test. */
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { document, operation, parameter, serveSpec } from '../overlays/spec/serve-spec.js';
import { call, connectStdio } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { startUpstream } from '../support/upstream.js';

const integer = { type: 'integer' };
const headers = (...names) => Object.fromEntries(names.map((name) => [name, { schema: { type: 'string' } }]));
const gives = (response, status = 200) => ({ responses: { [status]: { description: '', ...response } } });
const inPath = (...names) => ({ parameters: names.map((name) => parameter('path', name)) });
const account = { type: 'object', properties: { word: { type: 'string', format: 'password' } } };
const spec = document(
  {
    '/jobs': {
      get: operation('list', {
        parameters: [parameter('query', 'page', integer), parameter('query', 'cursor')],
        ...gives({ headers: headers('X-Rate-Left', 'Set-Cookie', 'X-Key', 'X-Auth-Token') }),
      }),
      post: operation('create'),
    },
    '/file': { get: operation('file', gives({ content: { 'application/octet-stream': {} } })) },
    '/account': {
      get: operation('account', gives({ content: { 'application/json': { schema: account }, 'text/plain': {} } })),
    },
    '/download': { get: operation('download', gives({}, 302)) },
    '/repos/{owner}': { get: operation('repo', inPath('owner')) },
    '/teams/{team}': { get: operation('team', inPath('team')) },
    '/admin/users': { get: operation('denied') },
    '/vault/{path}': { get: operation('asks', inPath('path')) },
  },
  { components: { securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-Key' } } } },
);
const SECRET = 'sesame-1234567';

/** `ask` has the upstream give one answer, and `{"arrived": path}` to any further request. */
async function serve(flags: string[] = []) {
  const queued: Response[] = [];
  const respond = ({ url }) => queued.shift() ?? { arrived: url };
  const options = { flags: ['--allow-writes', ...flags], env: { SPECGATE_AUTH_KEY: SECRET }, respond };
  const { client, requests } = await serveSpec(spec, options);
  return (tool, body, init, args = {}) => {
    requests.length = 0;
    queued.push(new Response(body, init));
    return call(client, tool, args).then((answer) => ({ ...answer, requests }));
  };
}
const json = (more = {}, status = 200) => ({ status, headers: { 'content-type': 'application/json', ...more } });

test('headers and paging reach the model, and cookies and credentials do not', async () => {
  const ask = await serve();
  const link = `</jobs?page=2&key=${SECRET}>; rel="next"`;
  const hidden = { 'set-cookie': 'id=cookie-1', 'x-key': 'another-key', 'x-auth-token': 'fresh-token-1', server: 'x' };
  const listed = await ask(
    'list',
    '[1]',
    json({ link, etag: '"v1"', 'x-total-count': '2', 'x-rate-left': '9', ...hidden }),
  );
  expect(listed.data._specgate).toMatchObject({ total: 2, hasMore: true, nextPage: { page: 2 } });
  expect(listed.data._specgate.headers).toMatchObject({
    etag: '"v1"',
    'x-rate-left': '9',
    link: expect.stringContaining('page=2'),
  });
  expect(listed.text).not.toMatch(/sesame|cookie|another-key|fresh-token|server/);

  const echoed = await ask('list', '[1]', json({ link: `<?cursor=${SECRET}>; rel=next` }));
  expect([echoed.data._specgate.hasMore, echoed.data._specgate.nextPage]).toEqual([true, undefined]);

  const created = await ask('create', null, { status: 201, headers: { location: '/jobs/j-1' } });
  expect(created.data).toEqual({ _specgate: { headers: { location: '/jobs/j-1' } }, status: 201 });
  expect((await ask('list', null, { status: 304 })).data).toEqual({ status: 304 });

  expect((await ask('list', '{}', json({ 'retry-after': '120', 'x-rate-left': '0', etag: 'e' }, 429))).text).toBe(
    'UPSTREAM_ERROR: HTTP 429\nThe upstream asks you to wait 120 seconds.\n{"_specgate":{"headers":{"retry-after":"120","x-rate-left":"0"}}}',
  );
});

test('text comes as it is, a PDF as a resource, and any other file not at all', async () => {
  const ask = await serve();
  const served = (body, type) => ask('file', body, { headers: { 'content-type': type } });
  for (const text of ['{ "a": 1.0 }\n', '', 'a,b\r\n1,é\r\n']) {
    expect((await served(text, 'text/plain')).data.text).toBe(text);
    expect((await served(text, 'application/octet-stream')).data.text).toBe(text);
  }
  expect((await served(`key,${SECRET}`, 'application/octet-stream')).text).not.toContain(SECRET);
  expect((await served(Buffer.from([0x61, 0xe9]), 'text/plain')).text).toContain('bytes that are not valid text');

  const marked = await ask('account', '{"word":"open up"}', { headers: { 'content-type': 'text/plain' } });
  expect(marked.data.word).toBe('[REDACTED]');

  const { result } = await served('%PDF-1.4 a', 'application/octet-stream');
  expect(result.content[1]).toMatchObject({
    type: 'resource',
    resource: { mimeType: 'application/pdf', blob: btoa('%PDF-1.4 a') },
  });
  const zip = await served('PK\x03\x04\0', 'application/zip');
  expect([zip.result.content.length, zip.data]).toMatchObject([1, { mediaType: 'application/zip', bytes: 5 }]);
});

test('a large answer is read exactly, or refused by a stated limit', async () => {
  const ask = await serve();
  const large = await ask('list', `\uFEFF[1e400,"${'x'.repeat(2_000_000)}"]`, json());
  expect(large.data.items[0]).toBe('1e400');
  const tiny = `[${'0,'.repeat(1_000_000)}0]`;
  expect((await ask('list', tiny, json())).text).toMatch(/^RESPONSE_TOO_LARGE: .*more than 1000000 values/);
  expect((await ask('create', tiny, json())).text).toMatch(/^OUTCOME_UNKNOWN: HTTP 200/);
  expect((await ask('list', `[${'"row",'.repeat(300_000)}`, json())).text).toMatch(/^UPSTREAM_ERROR: .*not JSON/);
});

test('a read follows a redirect only to where a call could go', async () => {
  const policy = {
    rules: [
      { decision: 'deny', tools: 'denied' },
      { decision: 'ask', tools: 'asks' },
    ],
    pin: { repo: { owner: 'acme' } },
    allowedValues: { team: { team: ['red'] } },
  };
  const ask = await serve(['--config', join(scratchFolder({ 'p.yaml': JSON.stringify(policy) }), 'p.yaml')]);
  const redirect = (tool, location, status = 302) => ask(tool, null, { status, headers: { location } });

  for (const path of ['/jobs?page=2', '/blobs/1', '/repos/acme', '/teams/red']) {
    expect((await redirect('list', path, 301)).data).toEqual({ arrived: path });
  }
  const closed = [
    '/admin/users',
    '/Admin/%75sers/',
    '/admin%2Fusers',
    '/admin/users.json',
    '/vault/a',
    '/account',
    '/vault/a/b',
  ];
  const elsewhere = await startUpstream();
  for (const address of [...closed, '/repos/other', '/teams/blue', `${elsewhere.url}/jobs`]) {
    const { text, requests } = await redirect('list', address);
    expect([text.split(':')[0], text.includes(`"location":"${address}"`), requests.length]).toEqual([
      'UPSTREAM_ERROR',
      true,
      1,
    ]);
  }
  const declared = await redirect('download', `${elsewhere.url}/blob`);
  expect(declared.data).toMatchObject({ status: 302, _specgate: { headers: { location: `${elsewhere.url}/blob` } } });
  expect(elsewhere.requests).toEqual([]);

  const written = await redirect('create', '/jobs', 303);
  expect([written.text.split(':')[0], written.requests.length]).toEqual(['OUTCOME_UNKNOWN', 1]);
});

test('a built-in overlay follows no redirect, and gives its address', async () => {
  const { url, requests } = await startUpstream(
    () => new Response(null, { status: 301, headers: { location: '/jobs/b' } }),
  );
  const { text } = await call(await connectStdio(['serve', 'lax', '--base-url', url]), 'lax_get_job', { id: 'a' });
  expect(text).toMatch(/^UPSTREAM_ERROR: HTTP 301.*"location":"\/jobs\/b"/s);
  expect(requests).toHaveLength(1);
});
