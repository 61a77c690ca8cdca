import { PassThrough } from 'node:stream';
import { expect, it, vi } from 'vitest';
import { createLog, flushLines } from '../../src/common/batched-lines.js';

it('leaves out the log lines that nothing reads, and says how many', async () => {
  const stream = new PassThrough();
  const log = createLog(stream);
  for (let count = 0; count < 10; count++) {
    log('x'.repeat(2 ** 20));
    flushLines();
  }
  expect(stream.writableLength).toBeLessThan(5 * 2 ** 20);

  let text = '';
  stream.on('data', (chunk) => {
    text += chunk;
  });
  await vi.waitFor(() => expect(text.slice(-200)).toContain('6 lines were left out'));
  log('again');
  await vi.waitFor(() => expect(text.slice(-6)).toBe('again\n'));
});
