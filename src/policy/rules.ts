/** How the operator's rules and a tool's own traits come to one decision. */
import type { Effect } from '../openapi/effect.js';

/** From the most lenient to the strictest. */
export const DECISIONS = ['allow', 'ask', 'deny'] as const;
export type Decision = (typeof DECISIONS)[number];

export interface Verdict {
  readonly decision: Decision;
  /** The flag, rule or default behind it. */
  readonly reason: string;
}

/** Tool names or globs, as the operator wrote them. */
export interface Selector {
  readonly patterns: readonly string[];
  /** Every name that it picks begins with one of these. */
  readonly prefixes: readonly string[];
  /** Whether it picks the tool that goes by these names. */
  matches(...names: string[]): boolean;
}

/** With both `tools` and `effects`, it applies to the tools that meet both. */
export interface Rule {
  readonly decision: Decision;
  readonly tools?: Selector;
  readonly effects?: readonly Effect[];
  readonly origin: string;
}

export interface RuleSet {
  readonly rules: readonly Rule[];
  /** The flag or setting that blocks every write. */
  readonly readOnlyBy?: string;
  /** The flag or setting that lifts built-in approvals. */
  readonly unattendedBy?: string;
}

interface Subject {
  /** The prefixed name. */
  readonly name: string;
  readonly effect: Effect;
  readonly approval?: boolean;
}

export function decide(tool: Subject, { rules, readOnlyBy, unattendedBy }: RuleSet): Verdict {
  if (readOnlyBy && tool.effect !== 'read') return { decision: 'deny', reason: readOnlyBy };

  const matching = rules.filter(
    (rule) => (rule.tools?.matches(tool.name) ?? true) && (rule.effects?.includes(tool.effect) ?? true),
  );
  const strictest =
    matching.find(({ decision }) => decision === 'deny') ?? matching.find(({ decision }) => decision === 'ask');
  if (strictest) return { decision: strictest.decision, reason: strictest.origin };
  if (!(tool.approval ?? tool.effect === 'spend'))
    return { decision: 'allow', reason: matching[0]?.origin ?? 'default' };

  // A glob or an effect may cover tools that the operator never thought of, so it lifts nothing.
  const liftedBy = matching.find((rule) => rule.tools?.patterns.includes(tool.name))?.origin ?? unattendedBy;
  return liftedBy ? { decision: 'allow', reason: liftedBy } : { decision: 'ask', reason: 'built-in approval' };
}
