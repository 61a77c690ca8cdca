/** The last step of a call: its line in the audit log, and the end of its span. */
import type { AuditEvent } from '../audit/audit-log.js';
import { CallError } from '../common/errors.js';
import { isObject } from '../common/json.js';
import { clip } from '../common/text.js';
import { ApprovalRequired } from '../policy/approval.js';
import { Denial } from '../policy/denial.js';
import { findPathBelow } from '../policy/scope.js';
import type { Invocation, PlannedRequest } from './invocation.js';

/** Every other code without an HTTP status is one of our own guards saying no. */
const FAILURES = /^(UPSTREAM_|INTERNAL_|TIMEOUT|RESPONSE_TOO_LARGE|CANCELLED|OUTCOME_UNKNOWN|NOT_FOUND)|_FAILED$/;
const LONGEST_PATH = 500;

export function isRefusal(error: unknown): boolean {
  return error instanceof CallError && !error.status && !FAILURES.test(error.code);
}

/** `failure` is what the caller is told, and `cause` what was thrown. */
export function recordCall(invocation: Invocation, failure?: CallError, cause?: unknown): void {
  const { services, tool, response, payment, startedAt, write } = invocation;
  const event: AuditEvent = {
    callId: invocation.id,
    parentId: invocation.parent?.forwarded ? undefined : invocation.parent?.id,
    caller: invocation.caller.id,
    // A name that is no tool's is a model's text, which stays out of logs.
    tool: tool?.name ?? '(unknown)',
    effect: tool?.definition.effect,
    method: write?.request.method,
    path: write && maskPath(write, invocation),
    outcome: !failure ? 'success' : isRefusal(failure) ? 'refused' : 'error',
    code: failure?.code,
    status: failure?.status ?? response?.status,
    rule: cause instanceof Denial ? cause.rule : invocation.rule,
    approval: cause instanceof ApprovalRequired ? cause.approval : invocation.approval,
    durationMs: Math.round(performance.now() - startedAt),
    ...payment,
  };
  // A call that was passed on is on record as the one that took its place.
  if (!invocation.forwarded) services.audit(event);
  invocation.span?.end(event, !invocation.forwarded);
}

/** The names in a personal API's paths are personal too, so only its route is kept. */
function maskPath({ operation, request, baseUrl, pathValues }: PlannedRequest, { tool, redactor }: Invocation): string {
  if (tool?.overlay.definition.personal) return operation.path;
  const masked = redactor.data(pathValues).value;
  const secrets = Object.entries(pathValues).flatMap(([name, value]) =>
    isObject(masked) && masked[name] === value ? [] : String(value),
  );
  const path = findPathBelow(baseUrl, request) ?? request.path;
  return clip((secrets.length > 0 ? redactor.with(secrets) : redactor).message(path), LONGEST_PATH);
}
