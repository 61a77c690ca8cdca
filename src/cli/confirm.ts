/** Asking the person at the terminal. An agent's shell tool has no terminal, and a pipe is not a person. */
import { createInterface } from 'node:readline';
import { ConfigError } from '../common/errors.js';

export function requireTerminal(command: string): void {
  if (process.stdin.isTTY && process.stdout.isTTY) return;
  throw new ConfigError(`"specgate ${command}" asks a person, so it needs a terminal. Run it yourself, with no pipe.`);
}

/** True only for the whole word "yes". */
export async function confirm(question: string): Promise<boolean> {
  const lines = createInterface({
    input: process.stdin,
    output: process.stdout,
    prompt: `${question} Type yes or no: `,
  });
  try {
    lines.prompt();
    const { value } = await lines[Symbol.asyncIterator]().next();
    return String(value).trim().toLowerCase() === 'yes';
  } finally {
    lines.close();
  }
}
