/** How the operator's rules and a tool's own traits come to one decision. */
import type { RegisteredTool } from '../tools/registry.js';
import { namesExactly, type Selection, type Selector } from './selector.js';

/** From the most lenient to the strictest. */
export const DECISIONS = ['allow', 'ask', 'deny'] as const;
export type Decision = (typeof DECISIONS)[number];

export interface Verdict {
  readonly decision: Decision;
  /** The flag, rule or default behind it. */
  readonly reason: string;
  /** What the model should know of a denial. */
  readonly advice?: string;
}

export interface Rule extends Selection {
  readonly decision: Decision;
  /** A CEL condition on the call. */
  readonly when?: string;
  /** It applies once the caller has called one of these tools. */
  readonly after?: Selector;
}

/** `rules` are those that apply to the call. `unattendedBy` is the flag or setting that lifts built-in approvals. */
export function applyRules(tool: RegisteredTool, rules: readonly Rule[], unattendedBy?: string): Verdict {
  const strictest =
    rules.find(({ decision }) => decision === 'deny') ?? rules.find(({ decision }) => decision === 'ask');
  if (strictest) return { decision: strictest.decision, reason: strictest.origin };

  const { effect, approval = effect === 'spend' || effect === 'destructive' } = tool.definition;
  if (!approval) return { decision: 'allow', reason: rules[0]?.origin ?? 'default' };
  const liftedBy = rules.find((rule) => namesExactly(rule, tool))?.origin ?? unattendedBy;
  return liftedBy ? { decision: 'allow', reason: liftedBy } : { decision: 'ask', reason: 'built-in approval' };
}

export function dependsOnCall({ when, after }: Rule): boolean {
  return when !== undefined || after !== undefined;
}

export function describeRule({ decision, when, after, origin }: Rule): string {
  const parts = [decision, after && `after ${after.patterns.join(', ')}`, when && `when ${when}`, `(${origin})`];
  return parts.filter(Boolean).join(' ');
}
