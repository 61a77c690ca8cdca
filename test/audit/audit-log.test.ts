import { appendFileSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createAuditor } from '../../src/audit/audit-log.js';
import { call, connectStdio, runCli } from '../support/executable.js';
import { scratchFolder } from '../support/scratch.js';

const event = {
  callId: 'c',
  caller: 'local',
  tool: 'pay',
  outcome: 'error',
  code: 'UPSTREAM_ERROR',
  status: 409,
  durationMs: 3,
} as const;
const linesOf = (file: string) =>
  readFileSync(file, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

it('has added a versioned line when it returns', () => {
  const file = join(scratchFolder({ 'audit.log': '{"old":true}\n' }), 'audit.log');
  createAuditor({ file })({ ...event, amountBaseUnits: '5', ledgerId: 'a' });
  const time = expect.stringMatching(/^\d{4}-.*Z$/);
  expect(linesOf(file)).toEqual([{ old: true }, { v: 2, time, ...event, amountBaseUnits: '5', ledgerId: 'a' }]);
});

it('reopens a log that was rotated by renaming', () => {
  const file = join(scratchFolder(), 'audit.log');
  const audit = createAuditor({ file });
  audit(event);
  renameSync(file, `${file}.1`);
  audit({ ...event, callId: 'd' });
  expect([linesOf(`${file}.1`), linesOf(file)]).toMatchObject([[{ callId: 'c' }], [{ callId: 'd' }]]);
});

it('keeps a good line apart from one that was cut short', () => {
  const file = join(scratchFolder({ 'audit.log': '{"v":1,"ti' }), 'audit.log');
  const audit = createAuditor({ file });
  audit(event);
  appendFileSync(file, '{"v":2,"ti');
  audit(event);
  const [first, good, second, last] = readFileSync(file, 'utf8').split('\n');
  expect([first, JSON.parse(good), second, JSON.parse(last)]).toMatchObject(['{"v":1,"ti', event, '{"v":2,"ti', event]);
});

it.skipIf(process.platform === 'win32').each(['new.log', 'old.log'])('makes %s private', (name) => {
  const file = join(scratchFolder({ 'old.log': '' }), name);
  createAuditor({ file });
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

it('tells each callback, whether another throws or rejects', async () => {
  const heard: unknown[] = [];
  const audit = (given: unknown) => Promise.reject(heard.push(given));
  const log = (line: string) => {
    throw heard.push(line);
  };
  createAuditor({ audit, log })({ ...event, ledgerId: undefined });
  await new Promise(setImmediate);
  expect(heard).toStrictEqual([event, 'pay error UPSTREAM_ERROR HTTP 409 3 ms']);
});

it('stops start-up when the log cannot be opened', async () => {
  const { code, stderr } = await runCli(['serve', '--sandbox', '--audit-log', join(scratchFolder(), 'none', 'a.log')]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/a\.log cannot be opened.*folder that exists/)]);
});

it('keeps whole lines from several processes, refusals included and arguments left out', async () => {
  const file = join(scratchFolder(), 'audit.log');
  const clients = await Promise.all(
    [1, 2, 3].map(() => connectStdio(['serve', 'lax', '--sandbox', '--audit-log', file])),
  );
  const calls = (client: (typeof clients)[number]) => [
    call(client, 'lax_get_job', { id: 'job-1' }),
    call(client, 'lax_get_job', { id: 'job-0' }),
    call(client, 'lax_get_job', { 'job-2': 1 }),
  ];
  await Promise.all(Array.from({ length: 50 }, () => clients.flatMap(calls)).flat());
  const outcomes = linesOf(file).map(({ outcome }) => outcome);
  expect(outcomes.sort()).toEqual(['error', 'refused', 'success'].flatMap((outcome) => Array(150).fill(outcome)));
  expect(readFileSync(file, 'utf8')).not.toContain('job-');
});
