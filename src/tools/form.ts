/** A tool's arguments as the model meets them: without the pinned ones, and with those that choose a view. */
import { ConfigError } from '../common/errors.js';
import { isObject, type JsonObject } from '../common/json.js';
import { lazy } from '../common/lazy.js';
import { acceptArguments, acceptValue, type Checks, loadChecks } from '../pipeline/arguments.js';
import { isPlaceholder } from '../pipeline/repair.js';
import { viewArguments } from '../results/view.js';
import type { Member } from './catalogue.js';
import {
  type Constraints,
  constrains,
  type PinnedValue,
  pinsOf,
  refuseOtherValue,
  refuseUnallowed,
} from './constraints.js';
import type { ToolArgument } from './tool.js';

export interface Form {
  /** What clients are shown. */
  readonly arguments: Readonly<Record<string, ToolArgument>>;
  readonly viewArguments: Readonly<Record<string, ToolArgument>>;
  /** The pinned and ignored arguments, whose values the client does not know. */
  readonly hidden: readonly string[];
  /** Those and the private ones, whose values appear in no result. */
  readonly concealed: readonly string[];
  /** Loads the validators, once. Rejects with a `ConfigError` when a pinned value is not valid. */
  load(): Promise<Fill>;
}

/** Repairs and validates a call's arguments, and applies the operator's constraints. */
export type Fill = (given: unknown) => { readonly args: JsonObject; readonly view: JsonObject };

export function formOf(member: Member, constraints: Constraints, offersViews: boolean): Form {
  const { tool, mount } = member;
  const pins = pinsOf(member, constraints);
  const allowances = constraints.allowances.filter((allowance) => constrains(allowance, member));
  const skipped = new Set([...pins.keys(), ...(mount.parts.ignored ?? [])]);
  const concealed = [...skipped, ...(tool.private ?? [])];
  const open = Object.entries(tool.arguments).filter(([name]) => !pins.has(name));
  const hasViews = offersViews && tool.effect === 'read' && !tool.previews;
  const views = hasViews ? viewArguments(tool.result, Object.keys(tool.arguments)) : {};
  const shown = { ...Object.fromEntries(open), ...views };

  const load = lazy(async (): Promise<Fill> => {
    const checks = await loadChecks(shown);
    const pinned = pins.size > 0 ? validPins(pins, await loadChecks(tool.arguments), member) : [];
    return (given) => {
      const args: JsonObject = {};
      const view: JsonObject = {};
      for (const [name, value] of Object.entries(acceptArguments(given, checks, skipped))) {
        (Object.hasOwn(views, name) ? view : args)[name] = value;
      }
      for (const [name, value] of pinned) {
        if (isObject(given) && Object.hasOwn(given, name) && !isPlaceholder(given[name] ?? null)) {
          refuseOtherValue(name, given[name], value);
        }
        args[name] = value;
      }
      for (const allowance of allowances) refuseUnallowed(args, allowance, concealed);
      return { args, view };
    };
  });
  return { arguments: shown, viewArguments: views, hidden: [...skipped], concealed, load };
}

function validPins(pins: ReadonlyMap<string, PinnedValue>, checks: Checks, member: Member): [string, unknown][] {
  return [...checks].flatMap(([name, check]): [string, unknown][] => {
    const pin = pins.get(name);
    if (!pin) return [];
    const problems: string[] = [];
    const value = acceptValue(name, pin.value, check, problems);
    if (problems.length === 0) return [[name, value]];
    throw new ConfigError(`${pin.origin}: ${member.prefixedName} cannot take the pinned value. ${problems.join(' ')}`);
  });
}
