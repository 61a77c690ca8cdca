/** The steps between a valid call and its sending: the policy's decision, the tool's own check, and a person's yes. */
import type { JsonObject } from '../common/json.js';
import { requireApproval } from '../policy/approval.js';
import type { RegisteredTool } from '../tools/registry.js';
import { blocked } from './find.js';
import type { Invocation } from './invocation.js';
import { getInputs } from './validate.js';

export async function authorize(tool: RegisteredTool, args: JsonObject, invocation: Invocation): Promise<void> {
  const { services, caller, parent, session } = invocation;
  const verdict = await services.policy.decide({ tool, args, caller });
  if (verdict.decision === 'deny') throw blocked(`this call of ${tool.name}`, verdict.reason);

  const summary = tool.definition.check && (await tool.definition.check(args, invocation));
  const isCovered = parent?.isApproved && parent.tool?.definition.requires?.includes(tool.prefixedName);
  if (verdict.decision === 'allow' || isCovered) return;

  const concealed = [...getInputs(tool, services).hidden];
  const background = await tool.definition.explain?.(args, invocation);
  const request = { tool: tool.prefixedName, target: tool.overlay.baseUrl, args, concealed, background, summary };
  await requireApproval(services.store, request, session.ask);
  invocation.isApproved = true;
}
