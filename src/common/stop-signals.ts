import { once } from 'node:events';
import { lazy } from './lazy.js';

/** A terminal's keys, a closed terminal, and a supervisor. SIGBREAK comes on Windows alone. */
const STOP_SIGNALS = ['SIGINT', 'SIGQUIT', 'SIGBREAK', 'SIGHUP', 'SIGTERM'] as const;

/** Aborts when the process is told to stop. The listeners stay, so that a second signal cannot cut a payment short. */
export const listenForStop: () => AbortSignal = lazy(() => {
  const stop = new AbortController();
  for (const name of STOP_SIGNALS) process.on(name, () => stop.abort());
  return stop.signal;
});

export async function whenStopped(): Promise<void> {
  const signal = listenForStop();
  if (!signal.aborted) await once(signal, 'abort');
}
