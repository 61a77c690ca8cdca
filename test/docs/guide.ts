import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const readPage = (name: string) => readFileSync(join(import.meta.dirname, '../../docs', name), 'utf8');

/** The text of the guide's fenced block whose opening line ends in `label`. */
export const example = (label: string, page = 'your-own-api.md') =>
  readPage(page)
    .split(new RegExp(`\`\`\`\\w+ ${label}\n`))[1]
    .split('```')[0];

/** The arguments of each command in such a block. */
export const listCommands = (label: string) =>
  example(label)
    .trim()
    .split('\n')
    .map((line) => line.replaceAll("'", '').split(' ').slice(1));
