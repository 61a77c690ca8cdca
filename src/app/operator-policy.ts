/** The operator's settings, as the rules and constraints that the catalogue takes. */
import { createSelector } from '../policy/selector.js';
import { generalSettings } from '../settings/general.js';
import type { Setting, Settings } from '../settings/setting.js';
import type { Exposure } from '../tools/catalogue.js';
import type { Constraint, Constraints } from '../tools/constraints.js';
import { switchedOnBy } from './selection.js';

export function exposureOf(settings: Settings): Exposure {
  const { rules, tools, readOnly, unattended } = generalSettings;
  const only = settings.get(tools);
  const publicBy = switchedOnBy(settings, generalSettings.public);
  return {
    rules: (settings.get(rules) ?? []).map((rule, index) => ({
      decision: rule.decision,
      tools: rule.tools && createSelector(rule.tools),
      effects: rule.effect,
      origin: settings.originOf(rules, [index]),
    })),
    only: only && { tools: createSelector(only), origin: settings.originOf(tools) },
    readOnlyBy: switchedOnBy(settings, readOnly) ?? publicBy,
    unattendedBy: switchedOnBy(settings, unattended),
    publicBy,
  };
}

export function constraintsOf(settings: Settings): Constraints {
  return {
    pins: byArgument(settings, generalSettings.pin).map(([constraint, value]) => ({ ...constraint, value })),
    allowances: byArgument(settings, generalSettings.allowedValues).map(([constraint, values]) => ({
      ...constraint,
      values,
    })),
  };
}

function byArgument<Value>(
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
