import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runProgram } from '../../../src/overlays/taskmarket/program.js';
import { scratchFolder } from '../../support/scratch.js';
import { scriptedCli } from './fixtures.js';

const options = { inherited: {}, env: {}, timeoutMs: 30_000 };

test('the program gets its arguments as they are, and none of our secrets', async () => {
  const inherited = {
    HOME: 'home',
    SPECGATE_TOKEN: 's',
    TASKMARKET_IDEMPOTENCY_KEY: 'k',
    TASKMARKET_IMPORT_KEY: 'k',
    NODE_OPTIONS: '-p 1',
  };
  const argv = ['--description=$(id) `id` "%PATH%" ; &\n*'];
  const { stdout } = await runProgram(scriptedCli('ok([argv, process.env])'), argv, {
    ...options,
    inherited,
    env: { OURS: '1' },
  });
  const [seen, env] = JSON.parse(stdout).data;
  expect([seen, env.OURS, Object.keys(inherited).filter((name) => name in env)]).toEqual([argv, '1', ['HOME']]);
});

test.each([
  ['outlasts its time', 'setInterval(() => {}, 1000)', () => ({ timeoutMs: 50 })],
  ['is cancelled', 'setInterval(() => {}, 1000)', () => ({ signal: AbortSignal.timeout(300) })],
  ['prints without end', "setInterval(() => process.stdout.write('x'.repeat(2 ** 20)))", () => ({})],
])('a program that %s is killed', async (_, body, more) => {
  expect((await runProgram(scriptedCli(body), [], { ...options, timeoutMs: 600_000, ...more() })).exitCode).toBeNull();
});

test.each(['no-such-cli', 'no-such-cli.js'])('%s is missing, and the refusal says how to install it', async (name) => {
  const refusal = await runProgram(name, [], options).catch((error) => error);
  expect([refusal.code, refusal.message]).toEqual(['CLI_NOT_FOUND', expect.stringContaining('npm install -g')]);
});

test("npm's shim for Windows is passed over for the script behind it", async () => {
  const folder = scratchFolder({
    'taskmarket.cmd': '@echo shim',
    'node_modules/@lucid-agents/taskmarket/dist/index.js': 'console.log("script")',
  });
  chmodSync(join(folder, 'taskmarket.cmd'), 0o755);
  const { stdout } = await runProgram('taskmarket.cmd', [], { ...options, inherited: { Path: folder } });
  expect(stdout.trim()).toBe('script');
});
