import { runCli } from './executable.js';

const PRETEND = 'process.stdin.isTTY=process.stdout.isTTY=true';
export const AS_TERMINAL = { NODE_OPTIONS: `--import=data:text/javascript,${PRETEND}` };

/** Runs the executable as if a person at a terminal typed `answer`. */
export function runInTerminal(args: string[], answer: string, env: Record<string, string | undefined>, cli?: string) {
  return runCli(args, {
    cli,
    input: `${answer}\n`,
    env: { ...env, ...AS_TERMINAL },
  });
}

export const approvalIdIn = (text: string) => /specgate approve (\w+)/.exec(text)?.[1] ?? 'none';
