/**
 * The one road of every call, whether a client or another tool makes it:
 * find -> restore -> validate -> pin -> authorize -> approve -> send -> mask -> audit
 */
import { CallError } from '../common/errors.js';
import type { JsonObject } from '../common/json.js';
import { giveBackRoom } from '../policy/limits.js';
import type { RegisteredTool } from '../tools/registry.js';
import { accept } from './accept.js';
import { authorize, createPendingCall, type PendingCall } from './authorize.js';
import { findTool, refuseBlocked } from './find.js';
import { Invocation, type InvokeRequest, type InvokeResult } from './invocation.js';
import { createCallRedactor, maskError, maskMetadata, maskResult } from './mask.js';
import { readOrRecall } from './parts.js';
import { isRefusal, recordCall } from './record.js';
import type { Services } from './services.js';
import { markTranscoded } from './transcoded.js';
import { getInputs } from './validate.js';

/** Gives masked data, whole. It rejects with a `CallError` alone, whose message is masked too. */
export async function invoke(services: Services, request: InvokeRequest): Promise<InvokeResult> {
  const invocation = new Invocation(services, request, invoke);
  if (services.telemetry)
    invocation.span = request.parent?.span?.startCall() ?? (await services.telemetry)?.startCall(request.traceparent);
  try {
    invocation.tool = findTool(services, request.tool, invocation.caller);
    const result = await run(invocation.tool, request.args ?? {}, invocation);
    recordCall(invocation);
    return result;
  } catch (error) {
    const failure = maskError(error, invocation.redactor);
    const { room, hasSent } = invocation;
    // If the store fails now, the limit is only stricter than it need be.
    if (room && !hasSent && (isRefusal(failure) || failure.code === 'CANCELLED'))
      await services.store.transact((transaction) => giveBackRoom(transaction, room)).catch(() => {});
    recordCall(invocation, failure, error);
    throw failure;
  }
}

async function run(tool: RegisteredTool, given: unknown, invocation: Invocation): Promise<InvokeResult> {
  const { services, caller, session, parent } = invocation;
  const { definition } = tool;
  const reads = definition.effect === 'read';
  refuseBlocked(services, tool, caller, parent?.tool);
  // It throws for a call that cannot be made, before a person is asked or a limit counts it.
  invocation.actsAs = services.upstreams.get(tool.overlay)?.connection.authenticator.identify(caller);

  invocation.redactor = createCallRedactor(tool, given, invocation);
  const { args, view, edit } = await accept(tool, given, invocation);

  const call = createPendingCall(tool, args, invocation, edit);
  await authorize(call, invocation);
  // A secret may have been changed while a person thought.
  const mayHaveWaited = invocation.approval && (session.ask ?? services.approvals.page);
  const current = edit && mayHaveWaited ? await edit.repeat() : edit;
  if (!reads && session.signal?.aborted) throw new CallError('CANCELLED', 'The client cancelled. Nothing was sent.');

  // Before the call, since an error can hold a stranger's text too.
  await services.policy.remember(call);
  const send = (): Promise<InvokeResult> => runAndMask(call, current?.restoredArgs ?? args, view, invocation);
  return reads && !definition.delegates ? readOrRecall(call, view, services, send) : send();
}

async function runAndMask(
  { tool, args }: PendingCall,
  sent: JsonObject,
  view: JsonObject,
  invocation: Invocation,
): Promise<InvokeResult> {
  const { definition } = tool;
  const data = await definition.run(sent, invocation);
  if (invocation.forwarded) return invocation.forwarded;

  const output = markTranscoded(await maskResult(data, tool, invocation), tool, invocation);
  const { next = definition.result?.nextPage?.(args, output.data), ...metadata } = maskMetadata(tool, args, invocation);
  const nextPage = next && toOpenArguments({ ...args, ...next }, getInputs(tool, invocation.services).concealed);
  return {
    data: output.data,
    notices: output.notices,
    ...metadata,
    nextPage,
    tool,
    view,
    response: invocation.response,
  };
}

/** Arguments as the model may see them and give them again. */
function toOpenArguments(args: JsonObject, concealed: readonly string[]): JsonObject {
  const open = Object.entries(args).filter(([name, value]) => value !== undefined && !concealed.includes(name));
  return Object.fromEntries(open.map(([name, value]) => [name, typeof value === 'bigint' ? String(value) : value]));
}
