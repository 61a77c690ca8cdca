/** The steps between a valid call and its sending: the decision, the tool's own check, scope, limits and a person's yes. */
import { isDeepStrictEqual } from 'node:util';
import type { JsonObject } from '../common/json.js';
import { lazy } from '../common/lazy.js';
import type { Description } from '../policy/approval.js';
import { requireRoom, takeRoom } from '../policy/limits.js';
import type { PolicyCall } from '../policy/policy.js';
import { findDecodedPath } from '../policy/scope.js';
import type { RegisteredTool } from '../tools/registry.js';
import { accept } from './accept.js';
import { blocked } from './find.js';
import type { Invocation, PlannedRequest } from './invocation.js';
import type { Edit } from './restore.js';
import { refuseOtherRoutes, refuseOtherUser } from './targets.js';

/** A call that is being judged. Its request is built at most once, and only if a step needs it. */
export interface PendingCall extends PolicyCall {
  /** Nothing for a hand-written tool, whose requests are judged as it makes them. */
  plan(): Promise<PlannedRequest | undefined>;
  /** For a write whose masks are restored. It holds no secret. */
  readonly edit?: Pick<Edit, 'before' | 'concern'>;
}

export function createPendingCall(
  tool: RegisteredTool,
  args: JsonObject,
  invocation: Invocation,
  edit?: PendingCall['edit'],
): PendingCall {
  const plan = lazy(async () => {
    const call = await tool.definition.plan?.(args, invocation);
    const planned = call && invocation.planRequest(call);
    if (tool.definition.effect !== 'read') invocation.write = planned;
    return planned;
  });
  async function findPath(): Promise<string> {
    const planned = await plan();
    return planned ? findDecodedPath(planned.baseUrl, planned.request) : '';
  }
  return { tool, args, caller: invocation.caller, connection: invocation.session.connection, plan, findPath, edit };
}

export async function authorize(call: PendingCall, invocation: Invocation): Promise<void> {
  const { tool, args, caller } = call;
  const { services, parent } = invocation;
  const { policy, store } = services;
  const { decision, reason, advice } = await policy.decide(call);
  invocation.rule = reason;
  if (decision === 'deny') throw blocked(`this call of ${tool.name}`, reason, advice);

  const summary = tool.definition.check && (await tool.definition.check(args, invocation));
  const limits = policy.getLimits(tool);
  const isCovered = parent?.approval && parent.tool?.definition.requires?.includes(tool.prefixedName);
  const concern = call.edit?.concern;
  if (concern && decision === 'allow') invocation.rule = 'a restored secret beside a new origin';
  const asks = concern !== undefined || (decision === 'ask' && !isCovered);
  // Nobody is asked about a call that would be refused after all, and no limit counts it.
  if (asks || limits.length > 0) await refuseOutOfScope(call, invocation);
  if (asks) {
    await refuseOverLimit(call, invocation);
    const answered = approve(call, summary, invocation);
    invocation.session.onQuestion?.(answered);
    await answered;
  }
  if (limits.length > 0) invocation.room = await takeRoom(store, limits, caller);
}

/** Each request is checked as it leaves in any case. */
export async function refuseOutOfScope({ tool, plan }: PendingCall, invocation: Invocation): Promise<void> {
  const planned = await plan();
  if (!planned) return;
  const writes = tool.definition.effect !== 'read';
  invocation.services.policy.getScope(tool.overlay)?.check(planned.request, planned.baseUrl, writes);
  await refuseOtherRoutes(planned, writes, invocation);
  await refuseOtherUser(planned, invocation);
}

/** It uses nothing up. */
export async function refuseOverLimit({ tool, caller }: PendingCall, { services }: Invocation): Promise<void> {
  const limits = services.policy.getLimits(tool);
  if (limits.length > 0) await services.store.transact((transaction) => requireRoom(transaction, limits, caller));
}

/** Whether this read would raise no question and use up no limit, as one that nobody asked for must not. */
async function isFree(reader: RegisteredTool, given: JsonObject, invocation: Invocation): Promise<boolean> {
  const { policy } = invocation.services;
  if (policy.getLimits(reader).length > 0) return false;
  const { args } = await accept(reader, given, invocation);
  return (await policy.decide(createPendingCall(reader, args, invocation))).decision === 'allow';
}

async function approve(
  call: PendingCall,
  summary: readonly string[] | undefined,
  invocation: Invocation,
): Promise<void> {
  const { tool, args, caller } = call;
  const planned = await call.plan();
  const target = [tool.overlay.baseUrl, ...(invocation.actsAs ?? [])].join('\n');
  const identity = { tool: tool.prefixedName, target, summary };
  const sent = planned?.args;
  const describe = async (): Promise<Description> =>
    (await import('./describe.js')).describeCall(call, summary, invocation, isFree);
  const prepared = sent && !isDeepStrictEqual(Object.values(sent), Object.values(args)) ? sent : undefined;
  invocation.approval = await invocation.services.approvals.require(
    { ...identity, caller, args, prepared, describe },
    invocation.session,
  );
}
