/** Output for a person. Whatever is printed may hold a stranger's text, so none of it can drive the terminal. */
import { stripInvisible } from '../privacy/invisible.js';
import type { Setting, Settings } from '../settings/setting.js';
import { onOrOff } from '../settings/types.js';

export const jsonFlag = {
  description: 'Print JSON on a terminal too',
  type: onOrOff,
  flag: '--json',
} as const satisfies Setting;

export function wantsJson(settings: Settings): boolean {
  return settings.get(jsonFlag) ?? !process.stdout.isTTY;
}

export function print(text: string): void {
  process.stdout.write(`${stripInvisible(text)}\n`);
}

export function warn(text: string): void {
  process.stderr.write(`specgate: ${stripInvisible(text)}\n`);
}

/** Rows of cells, lined up. */
export function columns(rows: readonly (readonly string[])[], indent = ''): string {
  const widths = rows[0]?.map((_, index) => Math.max(...rows.map((row) => row[index]?.length ?? 0))) ?? [];
  return rows
    .map((row) => (indent + row.map((cell, index) => cell.padEnd(widths[index] ?? 0)).join('  ')).trimEnd())
    .join('\n');
}
