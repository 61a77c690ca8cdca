/** The Claude Desktop extension, unpacked far from this project and started as its manifest says. */
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { getMcpConfigForManifest, unpackExtension } from '@anthropic-ai/mcpb';
import { beforeAll, expect, it } from 'vitest';
import { createOpener, FILES_SPEC, previewTask, readLink, readSpent, signInByLink } from '../support/console.js';
import { call, connectStdio, toolNames } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { startUpstream } from '../support/upstream.js';

const extensionPath = join(scratchFolder(), 'Claude Extensions');

beforeAll(async () => {
  const mcpbPath = join(scratchFolder(), 'specgate.mcpb');
  // npm needs the user's own registry and cache.
  const options = { cwd: join(import.meta.dirname, '../..'), env: { ...process.env, HOME: userInfo().homedir } };
  await promisify(execFile)(process.execPath, ['--import', 'tsx', 'mcpb.config.ts', '--out', mcpbPath], options);
  expect(await unpackExtension({ mcpbPath, outputDir: extensionPath, silent: true })).toBe(true);
}, 600_000);

/** The format's own library fills the form's answers in. */
async function launch(userConfig: object, env = {}) {
  const manifest = JSON.parse(readFileSync(join(extensionPath, 'manifest.json'), 'utf8'));
  const config = await getMcpConfigForManifest({
    manifest,
    extensionPath,
    systemDirs: {},
    userConfig,
    pathSeparator: '/',
  });
  const [cli, ...args] = config.args;
  return connectStdio(args, { cli, cwd: '/', env: { ...config.env, ...env } });
}

it('starts with an empty form, and obeys the upstreams and read-only', async () => {
  expect(await toolNames(await launch({}))).toContain('taskmarket_create_task');
  const names = await toolNames(await launch({ upstreams: 'lax, taskmarket', read_only: true }));
  expect(names).toContain('lax_list_jobs');
  expect(names.filter((name) => /create_task|lax_submit/.test(name))).toEqual([]);
});

it("pays under the form's cap, after a yes in its console", async () => {
  const opener = createOpener();
  const client = await launch({ sandbox: true, max_daily_spend: 2.5 }, { BROWSER: opener.path });
  const paying = call(client, 'taskmarket_create_task', await previewTask(client, 'Review it'));
  const { page, url, id } = await signInByLink(readLink(await opener.next()));
  for (const file of ['page.js', 'page.css']) expect((await fetch(`${url}/${file}`)).status).toBe(200);
  expect(await page.listWaiting()).toMatchObject([{ cost: { perDay: '2.5', left: '0.5' } }]);
  await page.answer(id, true);
  expect([(await paying).isError, await readSpent(client)]).toEqual([false, 2]);
});

it('serves a spec with its credential, which the model never sees', async () => {
  const upstream = await startUpstream(({ headers }) => ({ content: `You sent ${headers.authorization}` }));
  const spec = join(scratchFolder({ 'my files.json': FILES_SPEC }), 'my files.json');
  const client = await launch({ spec, base_url: upstream.url, credential: 'token Qz7wQz7wQz7w' });
  expect(await toolNames(client)).toEqual(['readFile']);
  const { text } = await call(client, 'readFile', { name: 'a' });
  expect(upstream.requests).toMatchObject([{ url: '/files/a', headers: { authorization: 'token Qz7wQz7wQz7w' } }]);
  expect(text).toMatch(/^(?!.*Qz7w).*You sent/s);
});
