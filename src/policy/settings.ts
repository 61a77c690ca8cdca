/** The keys of the policy file that say what an agent may do, and the form that the policy takes them in. */
import * as z from 'zod';
import { EFFECTS } from '../openapi/effect.js';
import { generalSettings } from '../settings/general.js';
import { findSwitchOrigin } from '../settings/resolve.js';
import type { Setting, Settings, SettingTable } from '../settings/setting.js';
import { closedObject, keyword, list, someNames, text } from '../settings/types.js';
import type { Constraint, Constraints } from './constraints.js';
import { DECISIONS, type RuleSet, type Selector } from './rules.js';
import { createSelector } from './selector.js';

/** By tool name or glob, then by argument. */
function byArgument<Value>(value: z.ZodType<Value>): z.ZodType<Record<string, Record<string, Value>>> {
  return z.record(text(), z.record(text(), value));
}

export const policySettings = {
  rules: {
    description: 'Allow, ask or deny, by tool or by effect; the strictest rule wins',
    type: () =>
      list(
        closedObject({
          decision: keyword(DECISIONS),
          tools: someNames().optional(),
          effect: list(keyword(EFFECTS))
            .refine((list) => list.length > 0, 'expected at least one effect')
            .optional(),
        }).refine((rule) => rule.tools ?? rule.effect, 'a rule needs "tools" or "effect"'),
      ),
  },
  pin: { description: 'Arguments that are fixed and hidden, by tool', type: () => byArgument(z.unknown()) },
  allowedValues: {
    description: 'The only values that an argument may take, by tool',
    type: () => byArgument(list(z.union([z.string(), z.number(), z.boolean()]))),
  },
} as const satisfies SettingTable;

export interface PolicyOptions extends RuleSet, Constraints {
  /** Only these tools are served. */
  readonly only?: { readonly tools: Selector; readonly origin: string };
  /** The flag or setting that leaves out whatever is personal. */
  readonly publicBy?: string;
}

export function readPolicyOptions(settings: Settings): PolicyOptions {
  const { tools, readOnly, unattended } = generalSettings;
  const { rules, pin, allowedValues } = policySettings;
  const only = settings.get(tools);
  const publicBy = findSwitchOrigin(settings, generalSettings.public);
  return {
    rules: (settings.get(rules) ?? []).map((rule, index) => ({
      decision: rule.decision,
      tools: rule.tools && createSelector(rule.tools),
      effects: rule.effect,
      origin: settings.originOf(rules, [index]),
    })),
    only: only && { tools: createSelector(only), origin: settings.originOf(tools) },
    readOnlyBy: findSwitchOrigin(settings, readOnly) ?? publicBy,
    unattendedBy: findSwitchOrigin(settings, unattended),
    publicBy,
    pins: readConstraints(settings, pin).map(([constraint, value]) => ({ ...constraint, value })),
    allowances: readConstraints(settings, allowedValues).map(([constraint, values]) => ({ ...constraint, values })),
  };
}

function readConstraints<Value>(
  settings: Settings,
  setting: Setting<Record<string, Record<string, Value>>>,
): [Constraint, Value][] {
  return Object.entries(settings.get(setting) ?? {}).flatMap(([pattern, values]) =>
    Object.entries(values).map(([path, value]): [Constraint, Value] => [
      { tools: createSelector([pattern]), path, origin: settings.originOf(setting, [pattern, path]) },
      value,
    ]),
  );
}
