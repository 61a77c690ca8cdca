import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { body, document, operation, parameter } from '../overlays/spec/serve-spec.js';
import { call, connectStdio, runCli, toolNames } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { startUpstream } from '../support/upstream.js';
import { built, secured } from './serve-api.js';

const paths = { '/items': { get: operation('list') } };
const headers = { Authorization: 'Bearer for-the-api' };
const seen = ({ requests }) => requests.map(({ url, headers }) => [url, headers.authorization]);

/** Serves `published.spec`, which a test may change, at any path that ends in .json. */
async function publish(spec) {
  const published = { spec };
  const upstream = await startUpstream(({ url }) => (url.includes('.json') ? published.spec : {}));
  return Object.assign(published, upstream, { specUrl: `${upstream.url}/docs/api.json` });
}

it('keeps its copy until --refresh, which reports what changed', async () => {
  const site = await publish(
    document({ ...paths, '/old': { get: operation('old') } }, { servers: [{ url: '../v1' }] }),
  );
  const flags = ['--spec', site.specUrl, '--header', 'Authorization: Bearer for-the-api', '--allow-writes'];
  await call(await connectStdio(['serve', ...flags]), 'list');
  expect(seen(site)).toEqual([
    ['/docs/api.json', headers.Authorization],
    ['/v1/items', headers.Authorization],
  ]);

  const get = operation('listAll', {
    summary: 'New words',
    parameters: [parameter('query', 'shop', undefined, { required: true })],
  });
  site.spec = document({ '/items': { get, delete: operation('wipe') } }, { servers: [{ url: '/v2' }] });
  expect(await toolNames(await connectStdio(['serve', ...flags]))).toEqual(['list', 'old']);
  expect(site.requests).toHaveLength(2);

  const { stderr } = await runCli(['tools', ...flags, '--refresh']);
  for (const change of [
    /was named list/,
    /old .*removed/,
    /wipe .*added/,
    /shop was added, and is required/,
    /"\/v2"/,
    /New words/,
  ]) {
    expect(stderr).toMatch(change);
  }

  site.spec = new Response('<html>Sign in</html>');
  expect(await runCli(['tools', ...flags, '--refresh'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`${site.specUrl} holds HTML`),
  });
  expect(await toolNames(await connectStdio(['serve', ...flags]))).toEqual(['listAll', 'wipe']);
});

it("sends the API's headers neither to a spec on another origin, nor through a redirect to one", async () => {
  const [site, api] = [await publish(document(paths)), await startUpstream(() => Response.redirect(site.specUrl))];
  await built.loadSpecOverlay(site.specUrl, { baseUrl: api.url, headers });
  await built.loadSpecOverlay(`${api.url}/moved`, { headers });
  expect(seen(site)).toEqual([
    ['/docs/api.json', undefined],
    ['/docs/api.json', undefined],
  ]);
  expect(seen(api)).toEqual([['/moved', headers.Authorization]]);
});

it('lets a fetched spec send credentials to another origin only with the base URL', async () => {
  const other = await startUpstream();
  const site = await publish(
    secured(paths, { key: { type: 'http', scheme: 'bearer' } }, { servers: [{ url: other.url }] }),
  );
  const run = (env, ...flags) => runCli(['call', 'list', '--spec', site.specUrl, ...flags], { env });
  const refused = { code: 2, stderr: expect.stringContaining(`--base-url ${other.url}`) };
  expect(await run({ SPECGATE_AUTH_KEY: 'secret' })).toMatchObject(refused);
  expect(await run({}, '--header', 'X-Api-Key: secret')).toMatchObject(refused);
  expect(other.requests).toEqual([]);
  await run({});
  await run({ SPECGATE_AUTH_KEY: 'secret' }, '--base-url', other.url);
  expect(seen(other)).toEqual([
    ['/items', undefined],
    ['/items', 'Bearer secret'],
  ]);
});

it('lets a fetched spec read no local file', async () => {
  const local = join(scratchFolder({ 'pet.json': '{"type":"object"}' }), 'pet.json');
  const site = await publish(document({ '/pets': { post: operation('add', body({ $ref: local })) } }));
  await expect(built.loadSpecOverlay(site.specUrl)).rejects.toThrow('a spec from a URL is one file');
  await expect(built.loadSpecOverlay(site.specUrl, { allowExternalRefs: true })).rejects.toThrow('read local files');
});

it.each([
  [401, /HTTP 401.*--header/],
  [404, /HTTP 404.*Check the URL/],
])('explains a %i, without the query of the URL', async (status, cause) => {
  const { url } = await startUpstream(() => new Response(null, { status }));
  const { message } = await built.loadSpecOverlay(`${url}/api.json?key=hidden`).catch((error) => error);
  expect(message).toMatch(cause);
  expect(message).not.toContain('hidden');
});

it('makes a project from a URL, with the operations that --tools chooses', async () => {
  const admin = { get: operation('listUsers'), post: operation('addUser', { tags: ['People'] }) };
  const site = await publish(document({ '/admin/users': admin, ...paths }));
  const cwd = scratchFolder();
  const init = (tools) => runCli(['init', '--spec', site.specUrl, '--tools', tools, 'shop'], { cwd });
  expect(await init('lisst')).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean "list"') });
  expect(await init('list*,tag:people,!listUsers')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('2 of 3'),
  });

  const read = (name) => readFileSync(join(cwd, 'shop', name), 'utf8');
  expect(
    read('src/overlay.ts')
      .match(/^ {4}\w+(?=: \{)/gm)
      .map((name) => name.trim()),
  ).toEqual(['addUser', 'list']);
  expect(read('src/overlay.ts')).toContain(`specUrl: "${site.specUrl}"`);
  expect(read('openapi/apis.yaml')).toContain(`published: ${site.specUrl}`);
  expect(read('test/tools.test.ts')).toContain('["addUser"]');
});
