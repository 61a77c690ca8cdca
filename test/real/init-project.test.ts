import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, it, onTestFinished } from 'vitest';
import { example, listCommands } from '../docs/guide.js';
import { call, environment, runCli, toolNames } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { startUpstream } from '../support/upstream.js';

const ROOT = join(import.meta.dirname, '../..');
const TSC = join(ROOT, 'node_modules/typescript/bin/tsc');
const node = (args: string[], cwd: string) => promisify(execFile)(process.execPath, args, { cwd, env: environment() });

/** What `npm install` would do, without a registry: a built copy of specgate, and links to the rest. */
async function install(project: string) {
  const { dependencies, devDependencies } = JSON.parse(readFileSync(join(project, 'package.json'), 'utf8'));
  const { specgate, ...others } = { ...dependencies, ...devDependencies };
  expect(resolve(specgate.replace('file:', ''))).toBe(ROOT);
  for (const name of Object.keys(others)) {
    mkdirSync(dirname(join(project, 'node_modules', name)), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', name), join(project, 'node_modules', name), 'junction');
  }
  const copy = join(project, 'node_modules/specgate');
  cpSync(join(ROOT, 'dist'), join(copy, 'dist'), { recursive: true, filter: (path) => !path.endsWith('types') });
  cpSync(join(ROOT, 'package.json'), join(copy, 'package.json'));
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'), 'junction');
  await node([TSC, '-p', 'tsconfig.build.json', '--outDir', join(copy, 'dist/types')], ROOT);
}

async function connectProject(project: string, baseUrl: string) {
  const client = new Client({ name: 'test', version: '0' });
  const args = [join(project, 'server.js'), '--base-url', baseUrl];
  onTestFinished(() => client.close());
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args,
      env: environment(),
      cwd: scratchFolder(),
      stderr: 'ignore',
    }),
  );
  return client;
}

it('the guide leads from init to a private field and an approval', async () => {
  const cwd = scratchFolder({ 'shop.yaml': example('shop.yaml') });
  const project = join(cwd, 'shop');
  const ownTest = () => node(['--import', 'tsx', '--test', 'test/tools.test.ts'], project);
  const row = { id: 7, buyer: 'A. Buyer', note: 'Leave it outside' };
  const { url, requests } = await startUpstream(({ url }) => (url === '/orders' ? { orders: [row], next: 'b' } : row));
  expect((await runCli(listCommands('project')[0], { cwd })).code).toBe(0);
  await install(project);
  await ownTest();
  expect((await runCli(['generate', '--check'], { cwd: project })).code).toBe(0);
  expect(await toolNames(await connectProject(project, url))).toEqual(['listOrders', 'getOrder']);

  const { stdout: help } = await node(['server.js', '--help'], project);
  expect(help).toMatch(/Upstreams: shop\n.*node server\.js tools/s);
  expect(help).not.toMatch(/lax|sandbox/);
  const { stdout: block } = await node(['server.js', 'config', 'cursor', '--base-url', url], project);
  expect(Object.keys(JSON.parse(block).mcpServers)).toEqual(['shop']);

  // The stub must compile with its write taken out of the comment, and the guide's overlay beside it.
  const stub = readFileSync(join(project, 'src/overlay.ts'), 'utf8');
  writeFileSync(join(project, 'src/stub.ts'), stub.replace(/\/\/ (?!Writes)/g, ''));
  const overlay = example('src/overlay.ts').replace('tools: {', `tools: { read_notes: readNotes, ${example('list')}`);
  writeFileSync(join(project, 'src/overlay.ts'), `import { readNotes } from './read-notes.js';\n${overlay}`);
  writeFileSync(join(project, 'src/read-notes.ts'), example('src/read-notes.ts'));
  writeFileSync(join(project, 'src/renamed.ts'), example('src/overlay.ts').replace("'buyer'", "'customer'"));
  const { stdout } = await node([TSC], project).catch((error) => error);
  expect(new Set(stdout.match(/^\S+(?=\(\d+,\d+\): error)/gm))).toEqual(new Set(['src/renamed.ts']));
  await expect(ownTest()).rejects.toMatchObject({ stdout: expect.stringContaining('refund_order') });

  const client = await connectProject(project, url);
  const refund = await call(client, 'refund_order', { order: 7, iban: 'XX00PRIVATE0001' });
  expect([refund.code, requests]).toEqual(['APPROVAL_REQUIRED', []]);
  expect(refund.text).not.toContain('XX00PRIVATE0001');
  const order = await call(client, 'get_order', { id: 7 });
  expect(order.text).toContain('Leave it outside');
  expect(order.text).not.toContain('A. Buyer');
  const { data: page } = await call(client, 'list_orders');
  expect([page.orders, page._specgate.nextPage]).toEqual([[{ id: 7 }], { after: 'b' }]);
  expect((await call(client, 'read_notes', { ids: [7] })).data.notes).toEqual([{ id: 7, note: row.note }]);

  writeFileSync(join(project, 'load.mjs'), example('load.mjs').replace('shop.yaml', '../shop.yaml'));
  await node(['load.mjs'], project);
});
