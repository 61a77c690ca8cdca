/** The keys of the policy file that say what an agent may do, and the form that the policy takes them in. */
import * as z from 'zod';
import { parseDuration } from '../common/duration.js';
import { EFFECTS, type Effect } from '../openapi/effect.js';
import { generalSettings } from '../settings/general.js';
import { findSwitchOrigin } from '../settings/resolve.js';
import type { Setting, Settings, SettingTable } from '../settings/setting.js';
import { closedObject, duration, keyword, list, onOrOff, someNames, text, wholeNumber } from '../settings/types.js';
import type { Constraint } from './constraints.js';
import type { Limit } from './limits.js';
import { DECISIONS, type Rule } from './rules.js';
import { createSelector, createTagSelector, type Selection, type Selector } from './selector.js';

/** By tool name or glob, then by argument. */
function byArgument<Value>(value: z.ZodType<Value>): z.ZodType<Record<string, Record<string, Value>>> {
  return z.record(text(), z.record(text(), value));
}

type Names = z.ZodOptional<z.ZodType<readonly string[]>>;

/** The keys that choose tools, in a rule and in a limit. */
function selectionShape(): { tools: Names; tags: Names; effect: z.ZodOptional<z.ZodType<readonly Effect[]>> } {
  return {
    tools: someNames().optional(),
    tags: someNames().optional(),
    effect: list(keyword(EFFECTS))
      .refine((list) => list.length > 0, 'expected at least one effect')
      .optional(),
  };
}

export const policySettings = {
  rules: {
    description: 'Allow, ask or deny, by tool, tag, effect, condition or earlier call; the strictest rule wins',
    type: () =>
      list(
        closedObject({
          decision: keyword(DECISIONS),
          ...selectionShape(),
          when: text().optional(),
          after: someNames().optional(),
        }).refine(
          (rule) => rule.tools ?? rule.tags ?? rule.effect ?? rule.when ?? rule.after,
          'a rule needs "tools" or "effect", or else "tags", "when" or "after"',
        ),
      ),
  },
  limits: {
    description: 'The most calls that one caller may make in a period, by tool, tag or effect',
    type: () => list(closedObject({ ...selectionShape(), calls: wholeNumber(1, 1_000_000)(), per: duration() })),
  },
  pin: { description: 'Arguments that are fixed and hidden, by tool', type: () => byArgument(z.unknown()) },
  allowedValues: {
    description: 'The only values that an argument may take, by tool',
    type: () => byArgument(list(z.union([z.string(), z.number(), z.boolean()]))),
  },
  browser: {
    description: 'Never open a browser for an approval. The library opens one only with browser: true',
    type: onOrOff,
    flag: '--no-browser',
  },
} as const satisfies SettingTable;

export interface PolicyOptions {
  readonly rules: readonly Rule[];
  readonly limits: readonly Limit[];
  readonly constraints: readonly Constraint[];
  /** The flag or setting that blocks every write. */
  readonly readOnlyBy?: string;
  /** The flag or setting that lifts built-in approvals. */
  readonly unattendedBy?: string;
  /** Only these tools are served. */
  readonly only?: { readonly tools: Selector; readonly origin: string };
  /** The flag or setting that leaves out whatever is personal. */
  readonly publicBy?: string;
}

export function readPolicyOptions(settings: Settings): PolicyOptions {
  const { tools, readOnly, unattended } = generalSettings;
  const { rules, limits, pin, allowedValues } = policySettings;
  const only = settings.get(tools);
  const publicBy = findSwitchOrigin(settings, generalSettings.public);
  return {
    rules: (settings.get(rules) ?? []).map((rule, index) => ({
      ...readSelection(rule, settings.describeOrigin(rules, [index])),
      decision: rule.decision,
      when: rule.when,
      after: rule.after && createSelector(rule.after),
    })),
    limits: (settings.get(limits) ?? []).map((limit, index) => ({
      ...readSelection(limit, settings.describeOrigin(limits, [index])),
      calls: limit.calls,
      periodMs: parseDuration(limit.per) ?? 0,
    })),
    only: only && { tools: createSelector(only), origin: settings.describeOrigin(tools) },
    readOnlyBy: findSwitchOrigin(settings, readOnly) ?? publicBy,
    unattendedBy: findSwitchOrigin(settings, unattended),
    publicBy,
    constraints: [
      ...readConstraints(settings, pin).map(([target, value]) => ({ ...target, value })),
      ...readConstraints(settings, allowedValues).map(([target, values]) => ({ ...target, values })),
    ],
  };
}

function readSelection(
  { tools, tags, effect }: z.infer<z.ZodObject<ReturnType<typeof selectionShape>>>,
  origin: string,
): Selection {
  return { tools: tools && createSelector(tools), tags: tags && createTagSelector(tags), effects: effect, origin };
}

type Target = Pick<Constraint, 'tools' | 'path' | 'origin'>;

function readConstraints<Value>(
  settings: Settings,
  setting: Setting<Record<string, Record<string, Value>>>,
): [Target, Value][] {
  return Object.entries(settings.get(setting) ?? {}).flatMap(([pattern, values]) =>
    Object.entries(values).map(([path, value]): [Target, Value] => [
      { tools: createSelector([pattern]), path, origin: settings.describeOrigin(setting, [pattern, path]) },
      value,
    ]),
  );
}
