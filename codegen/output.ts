/** Compares what was generated with what is on disk, and replaces it only once all of it is ready. */
import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ConfigError, getMessage } from '../src/common/errors.js';
import { readText } from '../src/common/read-text.js';
import { BANNER } from './emit/banner.js';

/** New texts by path. A file without one is to be removed. */
export type Changes = ReadonlyMap<string, string | undefined>;

export function findChanges(files: ReadonlyMap<string, string>, output: string): Changes {
  // Git may have checked the files out with CRLF.
  const isCurrent = (file: string, text: string): boolean =>
    existsSync(file) && readOutput(file).replaceAll('\r\n', '\n') === text.replaceAll('\r\n', '\n');
  const present = existsSync(output) ? readdirSync(output, { recursive: true, encoding: 'utf8' }) : [];
  const leftOver = present
    .map((name) => join(output, name))
    .filter((file) => /\.(ts|json)$/.test(file) && !files.has(file) && readOutput(file).slice(0, 200).includes(BANNER));
  return new Map([
    ...[...files].filter(([file, text]) => !isCurrent(file, text)),
    ...leftOver.map((file) => [file, undefined] as const),
  ]);
}

function readOutput(file: string): string {
  try {
    return readText(file);
  } catch (error) {
    throw new ConfigError(`Nothing was changed, since ${file} cannot be read: ${getMessage(error)}`);
  }
}

export function applyChanges(changes: Changes): void {
  const staged = new Map<string, string>();
  try {
    for (const [file, text] of changes) {
      if (text === undefined) continue;
      mkdirSync(dirname(file), { recursive: true });
      const draft = `${file}.${process.pid}.tmp`;
      staged.set(file, draft);
      writeFileSync(draft, text);
    }
  } catch (error) {
    for (const draft of staged.values()) rmSync(draft, { force: true });
    throw new ConfigError(`Nothing was changed, since a file cannot be written: ${getMessage(error)}`);
  }
  for (const file of changes.keys()) {
    const draft = staged.get(file);
    if (draft) renameSync(draft, file);
    else rmSync(file);
    if (readdirSync(dirname(file)).length === 0) rmdirSync(dirname(file));
  }
}
