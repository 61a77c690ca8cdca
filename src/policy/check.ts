/** A rule that matches nothing protects nothing, so it stops start-up. */
import { ConfigError } from '../common/errors.js';
import { splitFieldPath } from '../common/field-path.js';
import { suggestion } from '../common/suggest.js';
import { EFFECTS } from '../openapi/effect.js';
import { METHODS } from '../openapi/operation.js';
import type { RegisteredTool } from '../tools/registry.js';
import { type Condition, compileCondition } from './condition.js';
import { type Constraint, findPlace, getSchema } from './constraints.js';
import type { Rule } from './rules.js';
import { listPlaces, reaches } from './schema-places.js';
import { stripBasePath } from './scope.js';
import {
  createSelector,
  indexSelections,
  listTags,
  type Selection,
  type Selector,
  TAG,
  withoutNegation,
} from './selector.js';
import type { PolicyOptions } from './settings.js';

/** Gives the rules' conditions, compiled. With an empty policy, it never asks for the `known` tools. */
export function checkPolicy(
  { only, rules, limits, constraints }: PolicyOptions,
  known: () => readonly RegisteredTool[],
): ReadonlyMap<Rule, Condition> {
  const conditions = new Map<Rule, Condition>();
  if (only) checkChoice(only.tools, only.origin, known());
  const selections = [...rules, ...limits, ...constraints];
  if (selections.length === 0) return conditions;

  const afters = rules.flatMap(({ after, origin }) => (after ? [{ tools: after, origin }] : []));
  const patterns = [...selections, ...afters].flatMap(splitPatterns);
  const selected = selectAll([...new Set([...patterns, ...selections])], known());
  for (const pattern of patterns) {
    if (!selected.has(pattern)) throw matchesNothing(pattern.tools?.patterns[0] ?? '', pattern.origin, known());
  }
  for (const selection of [...rules, ...limits]) {
    if (selected.has(selection) || !(selection.tools || selection.tags)) continue;
    throw new ConfigError(
      `${selection.origin}: no tool meets all of this rule. "specgate tools" shows each tool's effect.`,
    );
  }
  for (const constraint of constraints) checkConstraint(constraint, selected.get(constraint) ?? []);

  const choices = { tool: known().map(({ prefixedName }) => prefixedName), effect: EFFECTS, method: [...METHODS, ''] };
  for (const rule of rules) {
    if (rule.when === undefined) continue;
    const tools = selected.get(rule) ?? [];
    const subjects = {
      schemas: tools.map(getSchema),
      choices,
      stripBasePath: (text: string) => stripAnyBasePath(text, tools),
    };
    conditions.set(rule, compileCondition(rule.when, subjects, rule.origin));
  }
  return conditions;
}

/** Where a rule spans several APIs, one's base path may start another's own paths. */
function stripAnyBasePath(text: string, tools: readonly RegisteredTool[]): string | undefined {
  const overlays = [...new Set(tools.map(({ overlay }) => overlay))];
  const keys = overlays.flatMap(({ definition }) => Object.keys(definition.api?.operations ?? {}));
  return overlays.map((overlay) => stripBasePath(text, overlay.baseUrl, keys)).find(Boolean);
}

/** Each name, glob and tag as a selection of its own. */
function splitPatterns(selection: Selection): Selection[] {
  const { tools, tags, effects, origin } = selection;
  const patterns = [...(tools?.patterns ?? []), ...(tags?.patterns ?? [])];
  if (tools && !effects && patterns.length === 1 && !patterns[0]?.startsWith('!')) return [selection];
  return patterns.map((pattern) => ({ tools: createSelector([withoutNegation(pattern)]), origin }));
}

function selectAll(
  selections: readonly Selection[],
  known: readonly RegisteredTool[],
): Map<Selection, RegisteredTool[]> {
  const find = indexSelections(selections);
  const selected = new Map<Selection, RegisteredTool[]>();
  for (const tool of known) {
    for (const selection of find(tool)) selected.get(selection)?.push(tool) ?? selected.set(selection, [tool]);
  }
  return selected;
}

/** `--tools` takes the served names too. */
function checkChoice({ patterns }: Selector, origin: string, known: readonly RegisteredTool[]): void {
  for (const pattern of patterns.map(withoutNegation)) {
    const one = createSelector([pattern]);
    if (!known.some((tool) => one.matches(tool, tool.name))) throw matchesNothing(pattern, origin, known);
  }
}

function matchesNothing(pattern: string, origin: string, known: readonly RegisteredTool[]): ConfigError {
  const tags = [...new Set(known.flatMap(listTags))];
  if (pattern.startsWith(TAG)) {
    const tag = pattern.slice(TAG.length);
    const cure = suggestion(tag, tags) || ` The tags are ${tags.slice(0, 40).join(', ') || 'none'}.`;
    return new ConfigError(`${origin}: no tool has the tag "${tag}".${cure}`);
  }
  const names = known.map(({ prefixedName }) => prefixedName);
  const unprefixed = names.filter((name) => name.endsWith(`_${pattern}`));
  const cures = [
    tags.includes(pattern) && ` For the tag, write ${TAG}${pattern}.`,
    unprefixed.length > 0 && ` Use its full name: ${unprefixed.join(' or ')}.`,
    suggestion(pattern, names),
  ];
  return new ConfigError(
    `${origin}: "${pattern}" matches no tool.${cures.find(Boolean) || ' "specgate tools" lists them.'}`,
  );
}

function checkConstraint(constraint: Constraint, tools: readonly RegisteredTool[]): void {
  const { path, origin } = constraint;
  const takesIt = (tool: RegisteredTool): boolean => {
    const place = findPlace(tool, constraint);
    return place !== undefined && reaches(getSchema(tool), place);
  };
  if (tools.some(takesIt)) return;
  const toolArguments = tools.flatMap(({ definition }) => Object.entries(definition.arguments));
  const candidates = toolArguments.filter(([name]) => name === splitFieldPath(path)[0]);
  const places =
    candidates.length > 0
      ? candidates.flatMap(([name, { schema }]) => listPlaces(schema, name))
      : toolArguments.map(([name]) => name);
  const cure =
    suggestion(path, places) || ` The choices are ${[...new Set(places)].slice(0, 40).join(', ') || 'none'}.`;
  throw new ConfigError(`${origin}: ${constraint.tools.patterns.join(', ')} has no argument "${path}".${cure}`);
}
