import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { call, connectStdio } from '../support/executable.js';
import { deferred, rpc, spawnCli, startBoard, toolCall, until } from './support.js';

const nested = (levels: number) => (levels === 0 ? 1 : { inner: nested(levels - 1) });
const handshake = (capabilities = {}) =>
  rpc('initialize', { protocolVersion: '2025-11-25', capabilities, clientInfo: { name: 'test', version: '0' } }, 0);

it('answers what was piped in, writes only protocol to stdout, and exits with 0, started in the root folder', async () => {
  const { env } = await startBoard();
  const server = spawnCli(['cerase'], env, parse(process.cwd()).root);
  server.write(handshake());
  server.write(toolCall('list_tasks'));
  await until(() => expect(server.stdout).toHaveLength(2));
  server.child.stdin.end(JSON.stringify(rpc('tools/list', {}, 2)));

  expect(await server.exited).toBe(0);
  expect(server.answers()).toMatchObject([0, 1, 2].map((id) => ({ jsonrpc: '2.0', id, result: {} })));
  expect(server.stderr.join()).toContain('list_tasks');
});

it('refuses what is no message, or too deep, and lives on', async () => {
  const { env, requests } = await startBoard();
  const server = spawnCli(['cerase'], env);
  const refused = [
    ['{"jsonrpc":', null, -32700],
    ['null', null, -32600],
    [[toolCall('list_tasks')], null, -32600],
    [{ id: 4, method: 'ping' }, 4, -32600],
    [rpc('ping', nested(64), 5), 5, -32600],
    [`{"id":6,"params":${'['.repeat(400_000)}${']'.repeat(400_000)}}`, 6, -32600],
    [rpc('no/such/method', {}, 7), 7, -32601],
  ];
  for (const [message] of refused) server.write(message);
  server.write(rpc('ping', nested(63), 8));
  await until(() => expect(server.stdout).toHaveLength(refused.length + 1));

  expect(server.answers().map(({ id, error }) => [id, error?.code])).toEqual([
    ...refused.map(([, ...answer]) => answer),
    [8, undefined],
  ]);
  expect(requests).toEqual([]);
});

it('tells the official client at once that its message is too large, and serves its next', async () => {
  const { env, requests } = await startBoard();
  const client = await connectStdio(['cerase'], { env });
  await expect(call(client, 'create_task', { title: 'x'.repeat(10 * 2 ** 20) })).rejects.toThrow('larger than 1 MiB');
  expect(requests).toEqual([]);
  expect((await call(client, 'list_tasks')).isError).toBe(false);
});

const ENDINGS = {
  'stdin ends': ({ stdin }) => stdin.end(),
  'the client dies': ({ stdin, stdout }) => [stdout.destroy(), stdin.end()],
  ...(process.platform !== 'win32' && {
    'SIGTERM comes': (child) => child.kill('SIGTERM'),
    'SIGHUP comes': (child) => child.kill('SIGHUP'),
  }),
};

it.each(Object.entries(ENDINGS))('when %s, drops a read but sees a write to its record', async (_, end) => {
  const readDropped = deferred();
  const { env, requests } = await startBoard(({ method }, response) =>
    method === 'GET' ? response.on('close', readDropped.resolve) : readDropped.promise.then(() => ({ id: 't1' })),
  );
  const auditLog = join(env.SPECGATE_STATE_DIR, 'audit.jsonl');
  const server = spawnCli(['cerase', '--timeout-ms', '600000', '--audit-log', auditLog], env);
  server.write(toolCall('list_tasks', {}, 1));
  server.write(toolCall('create_task', { title: 'Slow' }, 2));
  await until(() => expect(requests).toHaveLength(2));
  end(server.child);

  expect(await server.exited).toBe(0);
  expect(readFileSync(auditLog, 'utf8')).toMatch(/"tool":"create_task".*"outcome":"success"/);
});

it('exits with nothing sent when the client goes while the person is being asked', async () => {
  const { env, requests } = await startBoard();
  const server = spawnCli(['cerase'], env);
  server.write(handshake({ elicitation: {} }));
  await until(() => expect(server.stdout).toHaveLength(1));
  server.write(toolCall('delete_task', { task_id: 't1' }));
  await until(() => expect(server.answers()[1]?.method).toBe('elicitation/create'));
  server.child.stdin.end();

  expect(await server.exited).toBe(0);
  expect(requests.map(({ method }) => method)).toEqual(['GET']);
});

it.each(['stdout', 'stderr'])('exits at the end of stdin while nothing reads its %s', async (stream) => {
  const { env } = await startBoard();
  const { child, write, stdout, stderr } = spawnCli(['cerase'], env);
  child[stream].pause();
  for (let id = 0; id < 3000; id++) write(toolCall('no_such_tool', {}, id));
  await until(() => expect(stream === 'stdout' ? stderr.length : stdout.length).toBeGreaterThan(2999));
  child.stdin.end();
  expect(await once(child, 'exit')).toEqual([0, null]);
  child[stream].resume();
});

it.skipIf(process.platform === 'win32')('lets no signal cut a write by `specgate call` short', async () => {
  const held = deferred();
  const { env, requests } = await startBoard(() => held.promise.then(() => ({ id: 't1' })));
  const auditLog = join(env.SPECGATE_STATE_DIR, 'audit.jsonl');
  const { child, exited, stdout } = spawnCli(
    ['call', 'cerase', 'create_task', '{"title":"A"}', '--audit-log', auditLog],
    env,
  );
  await until(() => expect(requests).toHaveLength(1));
  for (const signal of ['SIGHUP', 'SIGINT', 'SIGINT', 'SIGTERM', 'SIGQUIT'] as const)
    await sleep(10, child.kill(signal));
  held.resolve();

  expect(await exited).toBe(0);
  expect(stdout.join()).toContain('t1');
  expect(readFileSync(auditLog, 'utf8')).toMatch(/"tool":"create_task".*"outcome":"success"/);
});
