import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import manifest from '../../../package.json' with { type: 'json' };
import { createOpener, previewTask, readLink, readSpent, signInByLink } from '../../support/console.js';
import { call } from '../../support/executable.js';
import { startUpstream } from '../../support/upstream.js';
import { CHECKOUT, folderWith, megabytesIn, npm, run, snapshotRepository, workshop } from './workshop.js';

const CONSUMER = `
import { createLaxMcpServer, createServer, defineOverlay, startHttp } from 'specgate';
import { createCeraseClient } from 'specgate/cerase';
import { createLaxClient } from 'specgate/lax';
import * as runtime from 'specgate/runtime';
import { createTaskmarketClient } from 'specgate/taskmarket';

const lax = createLaxClient({ baseUrl: String(process.argv[2]) });
const { data } = await lax.GET('/jobs/{id}', { params: { path: { id: 'job-1' } } });
const title: string | undefined = data?.job?.title;
// @ts-expect-error The types are real, so a route that does not exist is refused.
const wrongRoute = () => lax.GET('/nowhere');
// @ts-expect-error So is an option of the wrong type.
const wrongOption = () => createServer({ readOnly: 'yes' });
const made = [createLaxMcpServer().connect, createServer({ sandbox: true }).connect, defineOverlay, startHttp];
const kinds = [...made, createCeraseClient, createTaskmarketClient, runtime.createTypedClient].map((value) => typeof value);
console.log(JSON.stringify({ title, kinds: [...new Set(kinds)] }));
`;

const SPEC = JSON.stringify({
  swagger: '2.0',
  info: { title: 'Pets', version: '1' },
  paths: { '/pets': { get: { operationId: 'listPets', responses: { 200: { description: 'The pets' } } } } },
});

const env = { SPECGATE_STATE_DIR: join(workshop, 'state'), XDG_CACHE_HOME: join(workshop, 'cache') };
let tarball: { path: string; files: string[] };

beforeAll(async () => {
  await npm(['pack', '--pack-destination', workshop], CHECKOUT);
  const [{ filename, files }] = Object.values<{ filename: string; files: { path: string }[] }>(
    JSON.parse(await npm(['pack', '--dry-run', '--json', '--foreground-scripts=false'], CHECKOUT)),
  );
  tarball = { path: join(workshop, filename), files: files.map(({ path }) => path) };
});
afterAll(() => rmSync(workshop, { recursive: true, force: true }));

it('packs only what users need', () => {
  const allowed =
    /^(dist\/[^/]+\.(js|css)|dist\/types\/.+\.d\.ts|docs\/.+|package\.json|LICENSE|(README|CHANGELOG|SECURITY)\.md)$/;
  expect(tarball.files).toContain(manifest.bin.specgate);
  expect(tarball.files.filter((file) => !allowed.test(file))).toEqual([]);
});

it('depends only on what the packed code loads', () => {
  const scripts = tarball.files.filter((file) => file.endsWith('.js'));
  const code = scripts.map((file) => readFileSync(join(CHECKOUT, file), 'utf8')).join('');
  const isLoaded = (name: string) => new RegExp(`(from |import\\(|\\)\\()["\`]${name}["/]`).test(code);
  // openapi-typescript loads it, as a peer.
  expect(Object.keys(manifest.dependencies).filter((name) => !isLoaded(name))).toEqual(['typescript']);
});

it('names no registry in the lock file', () => {
  expect(readFileSync(join(CHECKOUT, 'package-lock.json'), 'utf8')).not.toContain('"resolved"');
});

it.each([
  ['publint', '--strict'],
  ['attw', '--profile=esm-only'],
])('passes %s', async (tool, flag) => {
  await expect(npm(['exec', '--no', '--', tool, tarball.path, flag], CHECKOUT)).resolves.toMatch(
    /All good|No problems|🟢/,
  );
});

describe.each([
  ['tarball', async () => tarball.path],
  ['git URL', async () => `git+${pathToFileURL(await snapshotRepository())}`],
])('installed from the %s', (kind, source) => {
  let project: string;
  const specgate = (...args: string[]) => npm(['exec', '--no', '--', 'specgate', ...args], project, env);

  beforeAll(async () => {
    project = folderWith(kind, { 'package.json': '{"type":"module"}', 'consumer.ts': CONSUMER, 'pets.json': SPEC });
    await npm(['install', await source()], project);
    const { packages } = JSON.parse(readFileSync(join(project, 'node_modules/.package-lock.json'), 'utf8'));
    const size = megabytesIn(join(project, 'node_modules')).toFixed(1);
    console.log(`From the ${kind}: ${size} MB in ${Object.keys(packages).length} packages`);
    await npm(['install', `@types/node@${manifest.devDependencies['@types/node']}`], project);
  });

  it('serves a client from the block that it prints, and keeps a ledger', async () => {
    const { command, args } = JSON.parse(await specgate('config', 'cursor', '--sandbox')).mcpServers.specgate;
    const client = new Client({ name: 'test', version: '0' });
    onTestFinished(() => client.close());
    await client.connect(new StdioClientTransport({ command, args, env, cwd: workshop, stderr: 'ignore' }));
    expect(args[0]).not.toContain(CHECKOUT);
    expect((await call(client, 'lax_get_job', { id: 'job-1' })).data.job.id).toBe('job-1');
    expect(await specgate('doctor', '--sandbox')).toMatch(/^ok +taskmarket ledger/m);
  });

  it('runs a script, and pays once a person has approved in the console', async () => {
    const opener = createOpener();
    const args = [join(project, 'node_modules/specgate', manifest.bin.specgate), 'serve', '--sandbox', '--scripts'];
    const own = { ...env, SPECGATE_STATE_DIR: join(project, 'state'), BROWSER: opener.path };
    const client = new Client({ name: 'test', version: '0' });
    onTestFinished(() => client.close());
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env: own, stderr: 'ignore' }));
    const code = 'const id: string = "job-1"; return (await tools.lax_get_job({ id })).job.id';
    expect((await call(client, 'run_read_script', { code })).text).toContain('job-1');

    const paying = call(client, 'taskmarket_create_task', await previewTask(client, 'Review my retry helper'));
    const { page, url, id } = await signInByLink(readLink(await opener.next()));
    expect(await (await fetch(url)).text()).toContain('<title>');
    await page.answer(id, true);
    expect([(await paying).isError, await readSpent(client)]).toEqual([false, 2]);
  });

  it('serves a spec', async () => {
    const { url } = await startUpstream(() => ({ pets: ['Rex'] }));
    const [{ name }] = JSON.parse(await specgate('tools', '--spec', 'pets.json', '--base-url', url)).tools;
    expect(JSON.parse(await specgate('call', '--spec', 'pets.json', '--base-url', url, name)).pets).toEqual(['Rex']);
  });

  it('makes a project that installs and passes its own tests', async () => {
    await specgate('init', '--spec', 'pets.json', 'pets');
    await npm(['install'], join(project, 'pets'));
    expect(await npm(['test'], join(project, 'pets'), env)).toMatch(/pass 1/);
  });

  it.each([
    ['nodenext', 'nodenext'],
    ['bundler', 'esnext'],
  ])('gives every import path, with its types under %s', async (moduleResolution, module) => {
    const paths = Object.keys(manifest.exports).filter((path) => !path.endsWith('.json'));
    expect(paths.filter((path) => !CONSUMER.includes(`'specgate${path.slice(1)}'`))).toEqual([]);
    const compilerOptions = { moduleResolution, module, target: 'es2023', strict: true, types: ['node'] };
    writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['consumer.ts'] }));
    await run(process.execPath, [join(CHECKOUT, 'node_modules/typescript/lib/tsc.js')], project);

    const { url } = await startUpstream(() => ({ job: { title: 'Found' } }));
    const printed = await run(process.execPath, ['consumer.js', url], project, env);
    expect(JSON.parse(printed)).toEqual({ title: 'Found', kinds: ['function'] });
  });
});
