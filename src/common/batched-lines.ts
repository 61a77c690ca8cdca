import type { Writable } from 'node:stream';

const MAX_UNREAD_LOG_BYTES = 4 * 1024 * 1024;

/**
 * Writes the lines of one turn of the event loop in one system call, since each call also wakes the reader.
 * A reader that answers should get them `most` at a time, so that it can work while we do.
 */
export function batchedLines(stream: Writable, most = Number.POSITIVE_INFINITY): (line: string) => void {
  let text = '';
  let count = 0;
  function flush(): void {
    if (count > 0) stream.write(text);
    text = '';
    count = 0;
  }
  return (line) => {
    if (count === 0) setImmediate(flush);
    text += `${line}\n`;
    if (++count >= most) flush();
  };
}

/** Some clients never read stderr. Lines that would pile up behind such a reader are counted and left out. */
export function createLog(stream: Writable): (line: string) => void {
  const write = batchedLines(stream);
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
