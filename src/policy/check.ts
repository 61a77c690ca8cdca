/** A rule that matches nothing protects nothing, so it stops start-up. */
import { ConfigError } from '../common/errors.js';
import { EACH_ITEM, splitFieldPath } from '../common/field-path.js';
import { isObject, type JsonSchema } from '../common/json.js';
import { lazy } from '../common/lazy.js';
import { suggestion } from '../common/suggest.js';
import type { RegisteredTool } from '../tools/registry.js';
import type { Constraint } from './constraints.js';
import type { Rule, Selector } from './rules.js';
import { createSelector, withoutNegation } from './selector.js';
import type { PolicyOptions } from './settings.js';

/** `known` gives the tools of unserved overlays too, since one policy file may serve several set-ups. */
export function checkPolicy(
  { only, rules, pins, allowances }: PolicyOptions,
  known: () => readonly RegisteredTool[],
): void {
  const names = lazy(() => known().map(({ prefixedName }) => prefixedName));
  if (only) checkSelector(only.tools, only.origin, [...names(), ...known().map(({ name }) => name)]);
  for (const { tools, origin } of [...rules, ...pins, ...allowances]) if (tools) checkSelector(tools, origin, names());
  for (const rule of rules) checkRule(rule, known());
  for (const pin of pins) checkConstraint(pin, [pin.path], known());
  for (const allowance of allowances) checkConstraint(allowance, splitFieldPath(allowance.path), known());
}

function checkSelector({ patterns }: Selector, origin: string, names: readonly string[]): void {
  for (const pattern of patterns.map(withoutNegation)) {
    const one = createSelector([pattern]);
    const [prefix = ''] = one.prefixes;
    if (names.some((name) => name.startsWith(prefix) && one.matches(name))) continue;
    const unprefixed = names.filter((name) => name.endsWith(`_${pattern}`));
    const cure = unprefixed.length > 0 ? ` Use its full name: ${unprefixed.join(' or ')}.` : suggestion(pattern, names);
    throw new ConfigError(`${origin}: "${pattern}" matches no tool.${cure || ' "specgate tools" lists them.'}`);
  }
}

function checkRule({ tools, effects, origin }: Rule, known: readonly RegisteredTool[]): void {
  // A single glob has been checked already.
  if (!tools || (!effects && tools.patterns.length === 1 && !tools.patterns[0]?.startsWith('!'))) return;
  if (
    known.some(
      ({ prefixedName, definition }) => (effects?.includes(definition.effect) ?? true) && tools.matches(prefixedName),
    )
  )
    return;
  throw new ConfigError(`${origin}: no tool meets all of this rule. "specgate tools" shows each tool's effect.`);
}

function checkConstraint(
  { tools, path, origin }: Constraint,
  [name = '', ...steps]: string[],
  known: readonly RegisteredTool[],
): void {
  const toolArguments = known
    .filter(({ prefixedName }) => tools.matches(prefixedName))
    .flatMap(({ definition }) => Object.entries(definition.arguments));
  const candidates = toolArguments.filter(([argument]) => argument === name);
  if (candidates.some(([, { schema }]) => reaches(schema, steps))) return;
  const places =
    candidates.length > 0
      ? candidates.flatMap(([, { schema }]) => placesIn(schema, name))
      : toolArguments.map(([argument]) => argument);
  const cure = suggestion(path, places) || ` The choices are ${[...new Set(places)].join(', ') || 'none'}.`;
  throw new ConfigError(`${origin}: ${tools.patterns.join(', ')} has no argument "${path}".${cure}`);
}

function reaches(schema: JsonSchema, [step, ...rest]: readonly string[]): boolean {
  if (step === undefined) return true;
  const below = listChildren(schema);
  // A free-form object may hold any key.
  if (below.length === 0) return schema.type === 'object' && step !== EACH_ITEM;
  return below.some(([key, child]) => key === step && reaches(child, rest));
}

function placesIn(schema: JsonSchema, path: string): string[] {
  const below = listChildren(schema).flatMap(([key, child]) =>
    placesIn(child, key === EACH_ITEM ? path + key : `${path}.${key}`),
  );
  return below.length > 0 ? below : [path];
}

function listChildren({ items, properties, anyOf }: JsonSchema): [string, JsonSchema][] {
  const own: [string, unknown][] = [[EACH_ITEM, items], ...Object.entries(isObject(properties) ? properties : {})];
  const ofBranches = (Array.isArray(anyOf) ? anyOf : []).filter(isObject).flatMap(listChildren);
  return [
    ...own.flatMap(([key, child]): [string, JsonSchema][] => (isObject(child) ? [[key, child]] : [])),
    ...ofBranches,
  ];
}
