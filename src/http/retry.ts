/** Repeats a read that failed for a passing reason, inside the one deadline. */
import { setTimeout as sleep } from 'node:timers/promises';
import { CallError } from '../common/errors.js';
import type { RequestLimits } from './exchange.js';
import { CANCELLED, toCallError } from './failures.js';
import type { HttpResponse } from './response.js';

const FIRST_PAUSE_MS = 200;

export async function withRetries(
  attempt: () => Promise<HttpResponse>,
  retries: number,
  limits: RequestLimits,
): Promise<HttpResponse> {
  for (let failures = 0; ; failures++) {
    const tried = attempt();
    const pause = await tried.then(
      (answer) =>
        answer.status === 429 || answer.status >= 500 ? (retryAfterMs(answer) ?? backoffMs(failures)) : undefined,
      (error) =>
        error instanceof CallError && error.code === 'UPSTREAM_UNREACHABLE' ? backoffMs(failures) : undefined,
    );
    // The upstream's own answer says more than a time-out would.
    if (pause === undefined || failures === retries || pause >= limits.remainingMs) return tried;
    limits.remainingMs -= pause;
    await sleep(pause, undefined, { signal: limits.signal }).catch(() => Promise.reject(toCallError(CANCELLED, false)));
  }
}

/** Jittered, so that callers who failed together do not return together. */
function backoffMs(failures: number): number {
  return FIRST_PAUSE_MS * 2 ** failures * (0.5 + Math.random() / 2);
}

/** `Retry-After` is a number of seconds or a date. */
export function retryAfterMs({ headers }: HttpResponse): number | undefined {
  const text = String(headers['retry-after']);
  const pause = /^\d+(\.\d+)?$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return Number.isNaN(pause) ? undefined : Math.max(0, pause);
}
