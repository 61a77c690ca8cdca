/** What the CLI's output means, above all for the money. Whatever is not known to be free is held. */
import { CallError } from '../../common/errors.js';
import { parseJson } from '../../common/exact-json.js';
import { isObject, type JsonObject } from '../../common/json.js';
import type { Outcome } from '../../payments/pay-once.js';
import type { ProgramOutput } from '../../tools/overlay.js';

const NOT_CHARGED = new Set([
  'payment_preflight_rejected',
  'payment_rejected',
  'idempotency_key_required',
  'idempotency_check_unavailable',
]);
/** These speak of a payment, whichever round they come in. */
const MAYBE_CHARGED = /^(payment_|intent_|idempotency_key_reused$|facilitator_unavailable$)/;
const REFUSED_UNPAID = /^POST \S+ failed \(4\d\d\)/;
/** The CLI's own checks, and the read that it makes before an `accept`. */
const REFUSED_LOCALLY =
  /^(Keystore not found|No keystore|Invalid (--|worker|share)|--[a-z]|Winner shares|GET \S+ failed|Task (not found|has expired)|Pitch window|Accept is not)/;
/** A wallet that cannot be unlocked, or an offer that holds nothing to sign. */
const NEVER_SIGNED =
  /^(Failed to fetch device key|Unsupported state or unable to authenticate|No payment methods accepted)/;
/** The steps of an upload that come before its submission. Only the PUT, which is no fetch, fails with a system code. */
const UPLOAD_FAILED =
  /^(POST \S+\/request-upload-url failed|Upload failed|File is empty|Unsupported `GLOBAL_AGENT|(connect|getaddrinfo) E[A-Z_]+ )/;
/** A gateway gave up waiting, and the server behind it may not have. */
const GATEWAY_TIMEOUTS: readonly number[] = [502, 504, 524];
const USAGE_ERROR = /^error: (unknown|missing|required|option|too many) /;
const HELP_OR_VERSION = /^(Usage: |\d+\.\d+\.\d+\s*$)/;

/** An exit code of 0 proves nothing: help and the version give it too. */
export function readSuccess({ stdout }: ProgramOutput): JsonObject | undefined {
  const envelope = lastJsonLine(stdout);
  return envelope?.ok === true ? envelope : undefined;
}

export function describeProblem(output: ProgramOutput): string {
  const error = readFailure(output)?.error;
  if (typeof error === 'string') return error;
  if (output.exitCode === null) return 'The CLI was stopped before it answered.';
  return `The CLI exited with ${output.exitCode} and no result: ${(output.stderr || output.stdout).trim()}`;
}

export function readOutcome(output: ProgramOutput): Outcome {
  const result = readSuccess(output);
  if (result) return { status: 'paid', result };
  const failure = readFailure(output);
  if (failure?.reason === 'idempotency_key_reused' && failure.intentStatus === 'completed' && !failure.pending) {
    return {
      status: 'paid',
      result: { ok: true, data: { txHash: failure.txHash }, idempotencyKey: failure.idempotencyKey },
    };
  }
  if (!(failure ? isFree(failure) : neverBegan(output))) {
    return { status: 'held', reason: describeProblem(output), isUnderWay: !hasEnded(failure) };
  }
  const status = typeof failure?.status === 'number' ? failure.status : undefined;
  return {
    status: 'released',
    error: new CallError('CLI_FAILED', `Nothing was paid. ${describeProblem(output)}`, status),
  };
}

/** Only TaskMarket's own answer shows that: it goes on with a request whose connection broke. */
function hasEnded({ status, pending }: JsonObject = {}): boolean {
  return typeof status === 'number' && !pending && !GATEWAY_TIMEOUTS.includes(status);
}

function isFree({ pending, reason, error, idempotencyKey }: JsonObject): boolean {
  if (pending) return false;
  if (NOT_CHARGED.has(String(reason))) return true;
  if (MAYBE_CHARGED.test(String(reason))) return false;
  if ([REFUSED_UNPAID, NEVER_SIGNED, UPLOAD_FAILED].some((words) => words.test(String(error)))) return true;
  return idempotencyKey === undefined && REFUSED_LOCALLY.test(String(error));
}

function neverBegan({ exitCode, stdout, stderr }: ProgramOutput): boolean {
  return (exitCode === 1 && USAGE_ERROR.test(stderr)) || (exitCode === 0 && HELP_OR_VERSION.test(stdout));
}

/** A killed CLI may have printed a warning in the same form, which says nothing of the end. */
function readFailure({ exitCode, stderr }: ProgramOutput): JsonObject | undefined {
  const envelope = exitCode === null ? undefined : lastJsonLine(stderr);
  return envelope?.ok === false ? envelope : undefined;
}

/** A prompt without a line end may come before the JSON. */
function lastJsonLine(text: string): JsonObject | undefined {
  const line = text.trimEnd().split('\n').at(-1) ?? '';
  try {
    const value = parseJson(line.slice(Math.max(0, line.indexOf('{'))));
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
