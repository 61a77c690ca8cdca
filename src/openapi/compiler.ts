/** Runs the generator in a process of its own, so that the server never holds its code or its memory. */
import { ConfigError } from '../common/errors.js';

export interface Job {
  /** An absolute path. */
  readonly file: string;
  readonly allowExternalRefs: boolean;
  /** Where the file was fetched from. */
  readonly url?: string;
  /** The version to compare it with, and the API's name for the report. */
  readonly earlier?: { readonly file: string; readonly name: string };
}

export interface Compilation {
  readonly archive: Buffer;
  /** Every file and URL that was read or looked for, the spec first. */
  readonly files: readonly string[];
  /** The lines of the drift report, for a job with an earlier version. */
  readonly drift?: readonly string[];
}

export type Reply = Compilation | { readonly problem: string };

/** The bundle of compile-main.ts. */
export const COMPILER = new URL('./compile-spec.js', import.meta.url);

const HEAP_MIB = 1536;
const DEADLINE_MINUTES = 5;

export async function compileInChild(job: Job): Promise<Compilation> {
  const { fork } = await import('node:child_process');
  // The server's stdin and stdout carry the protocol, so the child gets neither.
  const child = fork(COMPILER, [JSON.stringify(job)], {
    execArgv: [`--max-old-space-size=${HEAP_MIB}`],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    serialization: 'advanced',
    timeout: DEADLINE_MINUTES * 60_000,
    killSignal: 'SIGKILL',
  });
  const stop = (): void => void child.kill('SIGKILL');
  process.once('exit', stop);
  const reply = await new Promise<Reply>((resolve, reject) => {
    child.once('message', (message: Reply) => resolve(message)).once('error', reject);
    child.once('close', (code, signal) => {
      const limits = `It may use ${HEAP_MIB} MiB and ${DEADLINE_MINUTES} minutes`;
      resolve({
        problem: `${job.url ?? job.file}: the compiler stopped (${signal ?? code}). ${limits}: try a smaller spec.`,
      });
    });
  }).finally(() => process.off('exit', stop));
  if ('problem' in reply) throw new ConfigError(reply.problem);
  return reply;
}
