import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';

it('tells its whole story, in order, on one screen or two', async () => {
  const cwd = join(import.meta.dirname, '../..');
  const { stdout } = await promisify(execFile)(process.execPath, ['--import', 'tsx', 'test/demo/main.ts'], { cwd });
  const beats = [
    'lax +Retry helper',
    'taskmarket +Add TypeScript types',
    'is doing',
    'call lax_submit',
    '"Retry helper for a TypeScript SDK": a bounty of 120 USDC',
    'Approve\\? yes',
    'was received',
    'TASK_CAP_EXCEEDED',
    'reward of 2 USDC',
    'Approve\\? yes',
    'is posted',
    'read_submission',
    'work.md: "Here is the work',
    'Its files: "work.md"',
    'Approve\\? yes',
    '2 USDC spent, 3 of 5 left',
  ];
  expect(stdout).toMatch(new RegExp(beats.join('.*'), 's'));
  expect(stdout).toContain(/```text\n([^`]+)```/.exec(readFileSync(join(cwd, 'README.md'), 'utf8'))[1]);
  expect(stdout).not.toContain('undefined');
  expect(stdout.split('\n').length).toBeLessThan(80);
});
