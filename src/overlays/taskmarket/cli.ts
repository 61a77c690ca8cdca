/** The operator's `taskmarket` CLI, which alone holds the wallet. It is always sent to the API that we read. */
import { CallError } from '../../common/errors.js';
import { invalid } from '../../http/failures.js';
import type { Outcome } from '../../payments/pay-once.js';
import type { CallContext, Host } from '../../tools/index.js';
import type { ProgramOutput } from '../../tools/overlay.js';
import { describeProblem, readOutcome, readSuccess } from './cli-output.js';
import { resolveOrigin } from './endpoint.js';
import { taskmarketSettings as table } from './settings.js';
import {
  type Inbox,
  malformed,
  type OwnSubmission,
  type Pitch,
  type ProofRow,
  requireRows,
  type Submission,
  type TaskDetail,
} from './types.js';

interface Reads {
  address: { readonly address: string };
  inbox: Inbox;
  'legal status': { readonly accepted?: boolean; readonly enforcementEnabled?: boolean };
  'task download': { readonly savedTo: string };
  'task get': TaskDetail;
  'task my-submissions': OwnSubmission[];
  'task pitches': Pitch[];
  'task proofs': ProofRow[];
  'task submissions': Submission[];
}

type Cancellable = Pick<CallContext, 'signal'>;

const READ_TIMEOUT_MS = 30_000;

export class Cli {
  readonly paymentTimeoutMs: number;
  readonly #host: Host;

  constructor(host: Host) {
    this.#host = host;
    this.paymentTimeoutMs = host.settings.get(table.cliTimeoutMs);
  }

  async version(caller: Cancellable): Promise<string> {
    const output = await this.#ask(['--version'], caller);
    const version = /^\D{0,30}(\d+\.\d+\.\d+)/.exec(output.stdout)?.[1];
    if (version === undefined) throw new CallError('CLI_FAILED', `The CLI gave no version. ${describeProblem(output)}`);
    return version;
  }

  async wallet(caller: Cancellable): Promise<string> {
    const address = (await this.read('address', caller))?.address;
    if (/^0x[\da-f]{40}$/i.test(address)) return address;
    throw new CallError('CLI_FAILED', 'The CLI gave no wallet address. The operator should run "taskmarket init".');
  }

  /** A read that the wallet signs, so that it skips the API's cache and sees what only the owner may. */
  read<Command extends keyof Reads>(
    command: Command,
    caller: Cancellable,
    taskId?: string,
    flags?: Flags,
  ): Promise<Reads[Command]>;
  async read(command: string, caller: Cancellable, taskId?: string, flags: Flags = {}): Promise<unknown> {
    const output = await this.#ask(commandLine(command, flags, taskId), caller);
    const success = readSuccess(output);
    if (success) return success.data;
    const problem = describeProblem(output);
    throw problem.startsWith('Task not found') ? noSuchTask() : new CallError('CLI_FAILED', problem);
  }

  async submissions(taskId: string, caller: Cancellable): Promise<Submission[]> {
    return requireRows(await this.read('task submissions', caller, taskId));
  }

  /** It takes no signal: a payment runs to its end. */
  async pay(argv: readonly string[], idempotencyKey: string): Promise<Outcome> {
    try {
      return readOutcome(await this.#run(argv, { TASKMARKET_IDEMPOTENCY_KEY: idempotencyKey }, this.paymentTimeoutMs));
    } catch (error) {
      if (error instanceof CallError && error.code === 'CLI_NOT_FOUND') return { status: 'released', error };
      throw error;
    }
  }

  async #run(
    argv: readonly string[],
    more: Readonly<Record<string, string>>,
    timeoutMs: number,
    signal?: AbortSignal,
  ): Promise<ProgramOutput> {
    const { sandbox, settings, env: inherited } = this.#host;
    const env = { TASKMARKET_API_URL: resolveOrigin(this.#host), TASKMARKET_NETWORK: 'base', ...more };
    if (sandbox) return sandbox.runProgram(argv, env);
    const { runProgram } = await import('./program.js');
    return runProgram(settings.get(table.cli), argv, { inherited, env, timeoutMs, signal });
  }

  async #ask(argv: readonly string[], { signal }: Cancellable): Promise<ProgramOutput> {
    const { inTurn } = await import('./program.js');
    return inTurn(() => {
      if (signal?.aborted) throw new CallError('CANCELLED', 'The client cancelled.');
      return this.#run(argv, {}, READ_TIMEOUT_MS, signal);
    });
  }
}

export type Flags = Readonly<Record<string, string | number | readonly string[] | undefined>>;

/** `--flag=value` and `--` keep a value that begins with a dash from being read as an option. A list repeats its flag. */
export function commandLine(command: string, flags: Flags, taskId?: string): string[] {
  const options = Object.entries(flags).flatMap(([flag, value]) =>
    [value ?? []].flat().map((item) => `--${flag}=${item}`),
  );
  if (options.some((option) => option.includes('\0'))) throw invalid('No text can hold a NUL character.');
  // It enters the CLI's URL unescaped, and some ids come from TaskMarket's answers.
  if (taskId !== undefined && !/^0x[\da-f]{64}$/i.test(taskId)) throw malformed();
  return [...command.split(' '), ...options, ...(taskId === undefined ? [] : ['--', taskId])];
}

/** For an id or an address from TaskMarket, which the CLI splits at colons or puts into a URL. */
export function requirePlainId(id: unknown): string {
  if (typeof id === 'string' && /^[\w-]{1,100}$/.test(id)) return id;
  throw new CallError(
    'ACTION_NOT_POSSIBLE',
    'TaskMarket gave an id that cannot be passed to its CLI. Nothing was paid.',
  );
}

export function noSuchTask(): CallError {
  return new CallError('NOT_FOUND', 'No task has this id, or it is private.');
}
