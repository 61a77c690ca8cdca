import type { Writable } from 'node:stream';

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
