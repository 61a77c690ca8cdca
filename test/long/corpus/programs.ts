import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** The user's own environment, with their npm settings, as it was before the run took a scratch home. */
const env = { ...process.env };

export async function node(args: string[], cwd: string): Promise<string> {
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd, env, maxBuffer: 2 ** 28 });
  return stdout;
}

export function npm(args: string[], cwd: string): Promise<string> {
  if (!env.npm_execpath) throw new Error('Start this with "npm run corpus".');
  return node([env.npm_execpath, ...args], cwd);
}
