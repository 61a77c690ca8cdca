/** Writes many lines in one system call, since each call also wakes the reader. */
import type { Writable } from 'node:stream';

const LOG_INTERVAL_MS = 10;
const MAX_UNREAD_LOG_BYTES = 4 * 1024 * 1024;

type Schedule = (flush: () => void) => unknown;

const pending = new Set<() => void>();

/** Hands every batched line to its stream, as the process must before it exits. */
export function flushLines(): void {
  for (const flush of pending) flush();
}

/** A reader that answers should get the lines `most` at a time, so that it can work while we do. */
export function batchedLines(
  stream: Writable,
  most: number,
  schedule: Schedule = setImmediate,
): (line: string) => void {
  let text = '';
  let count = 0;
  function flush(): void {
    if (count > 0) stream.write(text);
    text = '';
    count = 0;
    pending.delete(flush);
  }
  return (line) => {
    if (count === 0) {
      pending.add(flush);
      schedule(flush);
    }
    text += `${line}\n`;
    if (++count >= most) flush();
  };
}

/** Some clients never read stderr. Lines that would pile up behind such a reader are counted and left out. */
export function createLog(stream: Writable): (line: string) => void {
  // A quiet server writes each line at once, and a busy one at intervals.
  let lastBatchAt = 0;
  const write = batchedLines(stream, Number.POSITIVE_INFINITY, (flush) => {
    const isBusy = Date.now() - lastBatchAt < 2 * LOG_INTERVAL_MS;
    lastBatchAt = Date.now();
    return isBusy ? setTimeout(flush, LOG_INTERVAL_MS) : setImmediate(flush);
  });
  let lost = 0;
  function reportLoss(): void {
    write(`specgate: ${lost} lines were left out here, because nothing was reading them. --audit-log keeps them all.`);
    lost = 0;
  }
  return (line) => {
    if (stream.writableLength <= MAX_UNREAD_LOG_BYTES) write(line);
    else if (++lost === 1) stream.once('drain', reportLoss);
  };
}
