import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { expect, it } from 'vitest';
import { runCli } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';
import { MODERN_META, rpc, spawnCli, startBoard, toolCall, until } from './support.js';

/** The scripts that Node compiles to answer one message. */
async function traceAnswer(message: object, flags: string[] = []) {
  const folder = scratchFolder();
  const { env } = await startBoard();
  const { stdout } = await runCli(['cerase', ...flags], {
    env: { ...env, NODE_V8_COVERAGE: folder },
    input: JSON.stringify(message),
  });
  expect(JSON.parse(stdout).result).toBeDefined();
  const { result } = JSON.parse(readFileSync(join(folder, readdirSync(folder)[0]), 'utf8'));
  const files = result.map(({ url }) => url).filter((url) => url.startsWith('file:'));
  return { files: files.map((url) => basename(url)), builtins: result.map(({ url }) => url) };
}

it.each([
  ['lists tools', rpc('tools/list'), []],
  ['lists tools for a 2026-07-28 client', rpc('tools/list', { _meta: MODERN_META }), ['side-modern-sdk.js']],
  ['answers a call', toolCall('list_tasks'), ['side-undici.js']],
])('%s with nothing from node_modules', async (_, message, sideBundles) => {
  expect((await traceAnswer(message)).files).toEqual(['cli.js', 'executable.js', ...sideBundles]);
});

it('reads a policy file with nothing from node_modules', async () => {
  const policy = join(scratchFolder(), 'policy.yaml');
  writeFileSync(policy, 'readOnly: true');
  const { files } = await traceAnswer(rpc('tools/list'), ['--config', policy]);
  expect(files).toEqual(['cli.js', 'executable.js', 'side-yaml.js']);
});

it('loads nothing for HTTP to list tools', async () => {
  const { builtins } = await traceAnswer(rpc('tools/list'));
  expect(builtins).toContain('node:vm');
  expect(builtins).not.toContain('node:http');
});

it.skipIf(process.platform === 'win32')('leaves no compiler behind when it is stopped while one runs', async () => {
  const spec = join(scratchFolder(), 'spec.json');
  execFileSync('mkfifo', [spec]);
  const { child, exited } = spawnCli(['serve', '--spec', spec]);
  // A pipe opens for writing once the compiler has begun to read it.
  const pipe = await open(spec, 'w');
  child.kill('SIGTERM');
  expect(await exited).toBe(0);
  await until(() => expect(pipe.write(' ')).rejects.toThrow('EPIPE'));
  await pipe.close();
});

// Other systems keep caches elsewhere.
it.runIf(process.platform === 'linux')('keeps compiled code private, and mends or does without it', async () => {
  const XDG_CACHE_HOME = scratchFolder();
  const folder = join(XDG_CACHE_HOME, 'specgate/code');
  const run = (args = ['--version'], env = {}) => runCli(args, { env: { XDG_CACHE_HOME, ...env } });
  const first = await run();
  const [file] = readdirSync(folder).map((name) => join(folder, name));
  const inode = () => statSync(file).ino;
  expect([folder, file].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);

  const written = inode();
  expect(await run()).toEqual(first);
  expect(inode()).toBe(written);

  const whole = readFileSync(file);
  writeFileSync(file, Buffer.from(whole).fill(0xff, 4096));
  expect(await run()).toEqual(first);
  expect(readFileSync(file).includes(Buffer.alloc(4096, 0xff))).toBe(false);

  chmodSync(file, 0o666);
  expect(await run()).toEqual(first);
  expect(statSync(file).mode & 0o777).toBe(0o600);

  await run(['tools', '--sandbox']);
  expect(statSync(file).size).toBeGreaterThan(whole.length);

  expect(await run(undefined, { XDG_CACHE_HOME: file })).toEqual(first);
});
