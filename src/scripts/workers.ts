/** The threads that scripts run in. Only killing its thread stops a slow built-in, so each script has one to itself. */
import { Worker } from 'node:worker_threads';
import { CallError } from '../common/errors.js';

const MOST_RUNNING = 8;
/** So that one caller's endless loops leave threads for the others. */
const MOST_FOR_ONE_CALLER = 4;
const KEPT_WARM_MS = 5 * 60_000;

const running = new Map<Worker, string>();
let warm: { readonly worker: Worker; readonly timer: NodeJS.Timeout } | undefined;

export function takeWorker(caller: string): Worker {
  if (
    running.size >= MOST_RUNNING ||
    [...running.values()].filter((id) => id === caller).length >= MOST_FOR_ONE_CALLER
  ) {
    throw new CallError('SERVER_BUSY', 'Too many scripts are running. Nothing was done; try again shortly.');
  }
  const worker = takeWarm() ?? startWorker();
  worker.ref();
  running.set(worker, caller);
  return worker;
}

/** Only a worker whose script has returned or thrown is used again. */
export function releaseWorker(worker: Worker, isClean: boolean): void {
  running.delete(worker);
  worker.unref();
  if (!isClean || warm) void worker.terminate();
  else warm = { worker, timer: setTimeout(() => takeWarm()?.terminate(), KEPT_WARM_MS).unref() };
}

function takeWarm(): Worker | undefined {
  const worker = warm?.worker;
  clearTimeout(warm?.timer);
  warm = undefined;
  return worker;
}

function startWorker(): Worker {
  // Its output is left unread, since the server's own stdout carries the protocol.
  const worker = new Worker(new URL('./script-worker.js', import.meta.url), {
    env: {},
    execArgv: [],
    stdout: true,
    stderr: true,
    resourceLimits: { maxOldGenerationSizeMb: 256 },
  });
  return worker.on('error', () => {}).on('exit', () => warm?.worker === worker && takeWarm());
}
