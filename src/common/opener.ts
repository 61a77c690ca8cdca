import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

/** An opener that is still running after this long is taken to be the browser itself. */
const OPENER_FAILS_WITHIN_MS = 500;

/** Shows an address with this program, or else in the desktop's default browser. */
export async function runOpener(opener: string | undefined, address: string): Promise<void> {
  const child: ChildProcess = opener
    ? spawn(opener, [address], { stdio: 'ignore', detached: true })
    : await (await import('open')).default(address);
  child.unref();
  const [code] = await Promise.race([once(child, 'exit'), sleep(OPENER_FAILS_WITHIN_MS, [child.exitCode])]);
  if (code) throw new Error(`${opener ?? 'the opener'} ended with code ${code}`);
}
