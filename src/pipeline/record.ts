/** The last step of a call: its line in the audit log. */
import type { CallError } from '../common/errors.js';
import type { Invocation } from './invocation.js';

/** Every other code without an HTTP status is one of our own guards saying no. */
const FAILURES = /^(UPSTREAM_|INTERNAL_|TIMEOUT|RESPONSE_TOO_LARGE|CANCELLED|OUTCOME_UNKNOWN|NOT_FOUND)|_FAILED$/;

export function recordCall(invocation: Invocation, failure: CallError | undefined): void {
  const { services, tool, response, payment, startedAt } = invocation;
  services.audit({
    // A name that is no tool's is a model's text, which stays out of logs.
    tool: tool?.name ?? '(unknown)',
    outcome: !failure ? 'success' : failure.status || FAILURES.test(failure.code) ? 'error' : 'refused',
    code: failure?.code,
    status: failure?.status ?? response?.status,
    durationMs: Math.round(performance.now() - startedAt),
    ...payment,
  });
}
