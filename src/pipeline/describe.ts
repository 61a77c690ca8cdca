/** Makes the question about a call: as text for a client or a terminal, and in parts for the console. */
import { CallError } from '../common/errors.js';
import { isObject } from '../common/json.js';
import type { Description } from '../policy/approval.js';
import { type CallFacts, decodeText, describeRequest, formatQuestion } from '../policy/question.js';
import { detailQuestion } from '../policy/question-details.js';
import { encodePrefixed } from '../privacy/base64-text.js';
import type { RegisteredTool } from '../tools/registry.js';
import type { PendingCall } from './authorize.js';
import type { Invocation, PlannedRequest } from './invocation.js';
import { type MayRead, readOriginal } from './original.js';
import { listBodyFields, toRequestInput } from './request-input.js';

export async function describeCall(
  call: PendingCall,
  summary: readonly string[] | undefined,
  invocation: Invocation,
  mayRead: MayRead,
): Promise<Description> {
  const { tool, args, edit } = call;
  const { definition } = tool;
  const planned = await call.plan();
  const facts: CallFacts = {
    tool: tool.prefixedName,
    target: tool.overlay.baseUrl,
    summary,
    caller: invocation.session.caller?.id,
    identity: invocation.actsAs?.map((identity) => `It is made with ${identity}.`),
    background: [edit?.concern ?? [], (await definition.explain?.(args, invocation)) ?? []].flat(),
    ...(planned ? await describeRequest(planned.request, planned.pathValues) : { values: { Arguments: args } }),
  };
  // In a form or a terminal, a tool's own words stand for its arguments.
  const brief = summary && !planned ? { ...facts, values: {} } : facts;
  return {
    text: formatQuestion(brief),
    clientText: formatQuestion(brief, listConcealed(call, invocation)),
    ...detailQuestion({
      ...facts,
      client: invocation.session.client,
      effect: definition.effect,
      description: definition.description,
      rule: invocation.rule,
      cost: await definition.findCost?.(args, invocation),
      replaced: planned?.operation.method === 'PUT' ? listBodyFields(planned.operation) : undefined,
      before: encodePrefixed(
        edit ? edit.before : planned && (await readReplacedFile(tool, planned, invocation, mayRead)),
      ),
    }),
  };
}

/** What a write of a file replaces, masked. The question is asked all the same when that cannot be read. */
async function readReplacedFile(
  tool: RegisteredTool,
  { operation, args }: PlannedRequest,
  invocation: Invocation,
  mayRead: MayRead,
): Promise<unknown> {
  const input = toRequestInput(operation, args);
  const isFile = (value: unknown): boolean => typeof value === 'string' && (decodeText(value) ?? value).includes('\n');
  const values = isObject(input.body) ? Object.values(input.body) : [input.body];
  if (!['PUT', 'PATCH'].includes(operation.method) || !values.some(isFile)) return undefined;

  try {
    const original = await readOriginal(tool, input, invocation, mayRead);
    return original?.mask(original.resource);
  } catch (error) {
    if (error instanceof CallError) return undefined;
    throw error;
  }
}

/** The pinned values that are private, or that would be masked in a result. */
function listConcealed({ tool, args }: PendingCall, { services, redactor }: Invocation): Set<string> {
  const isSecret = (name: string): boolean => {
    const field = { [name]: args[name] };
    return tool.definition.private?.includes(name) || redactor.data(field).value !== field;
  };
  const listLeaves = (value: unknown): string[] =>
    typeof value === 'object' && value !== null ? Object.values(value).flatMap(listLeaves) : [String(value)];
  return new Set(
    [...services.policy.getConstraints(tool).pins.keys()].filter(isSecret).flatMap((name) => listLeaves(args[name])),
  );
}
