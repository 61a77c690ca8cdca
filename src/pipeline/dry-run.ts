/** Takes a call along the steps of `invoke` as far as the decision. It sends nothing, asks nobody and uses nothing up. */
import type { HttpRequest } from '../http/request.js';
import { Denial } from '../policy/denial.js';
import type { Verdict } from '../policy/rules.js';
import type { RegisteredTool } from '../tools/registry.js';
import { accept } from './accept.js';
import { createPendingCall, refuseOutOfScope, refuseOverLimit } from './authorize.js';
import { findTool } from './find.js';
import { Invocation } from './invocation.js';
import { invoke } from './invoke.js';
import { createCallRedactor, maskError } from './mask.js';
import type { Services } from './services.js';

export interface DryRun extends Verdict {
  readonly tool: RegisteredTool;
  /** Without credentials. Absent for a tool that is blocked outright, or that is written by hand. */
  readonly request?: HttpRequest;
}

export async function dryRun(services: Services, name: string, given: unknown): Promise<DryRun> {
  const invocation = new Invocation(services, { isDryRun: true }, invoke);
  const tool = findTool(services, name, invocation.caller);
  invocation.tool = tool;
  const block = services.policy.findBlock(tool, invocation.caller);
  if (block !== undefined) return { tool, decision: 'deny', reason: block };

  invocation.redactor = createCallRedactor(tool, given, invocation);
  let request: HttpRequest | undefined;
  try {
    const call = createPendingCall(tool, (await accept(tool, given, invocation)).args, invocation);
    request = (await call.plan())?.request;
    const verdict = await services.policy.decide(call);
    if (verdict.decision !== 'deny')
      await refuseOutOfScope(call, invocation).then(() => refuseOverLimit(call, invocation));
    return { tool, request, ...verdict };
  } catch (error) {
    if (error instanceof Denial) return { tool, request, decision: 'deny', reason: error.rule };
    throw maskError(error, invocation.redactor);
  }
}
