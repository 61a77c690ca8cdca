import { join } from 'node:path';
import { scratchFolder } from '../../support/scratch.js';

export const TASK_ID = `0x${'ab'.repeat(32)}`;
export const OWNER = `0x${'1a'.repeat(20)}`;
export const WORKER = `0x${'2B'.repeat(20)}`;
export const RIVAL = `0x${'3c'.repeat(20)}`;

export const taskOf = (changes = {}) => ({
  id: TASK_ID,
  requester: OWNER,
  description: '## Count the bees\n\nIn the attached picture.',
  reward: '2500000',
  netReward: '2312500',
  platformFeeBps: 750,
  createdAt: '2020-01-01T00:00:00.000Z',
  expiryTime: '2020-01-02T00:00:00.000Z',
  status: 'open',
  mode: 'bounty',
  tags: [],
  submissionCount: 0,
  ...changes,
});

export const submissionOf = (id: string, workerAddress = WORKER, changes = {}) => ({
  id,
  taskId: TASK_ID,
  workerAddress,
  submittedAt: '2020-01-01T01:00:00.000Z',
  rejectedAt: null,
  ...changes,
});

/** The path of a program that stands in for the CLI. `body` sees `argv`, and `ok(data)` prints a success. */
export function scriptedCli(body: string) {
  const source = `const argv = process.argv.slice(2); const ok = (data) => console.log(JSON.stringify({ ok: true, data }));\n${body}`;
  return join(scratchFolder({ 'cli.cjs': source }), 'cli.cjs');
}
