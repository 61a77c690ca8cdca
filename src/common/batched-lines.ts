import type { Writable } from 'node:stream';

/** Writes the lines of one turn of the event loop in one system call. Each call also wakes the reader. */
export function batchedLines(stream: Writable): (line: string) => void {
  const uncork = (): void => stream.uncork();
  return (line) => {
    if (stream.writableCorked === 0) {
      stream.cork();
      setImmediate(uncork);
    }
    stream.write(`${line}\n`);
  };
}
