/** A tool's arguments as the model meets them, and the step that turns what it gave into what the tool gets. */

import { isClaimReference, refuseClaim } from '../auth/claims.js';
import type { Caller } from '../common/caller.js';
import { ConfigError } from '../common/errors.js';
import { isObject, type JsonObject } from '../common/json.js';
import { memoized } from '../common/lazy.js';
import { mapValues } from '../common/records.js';
import { type PinnedValue, refuseOtherValue, resolvePin } from '../policy/constraints.js';
import { toListedTool } from '../tools/listing.js';
import type { RegisteredTool } from '../tools/registry.js';
import type { Tool } from '../tools/tool.js';
import type { ListedTool } from '../tools/tool-server.js';
import { acceptArguments, acceptValue, type Checks, loadChecks } from './arguments.js';
import { isPlaceholder } from './repair.js';
import type { Services } from './services.js';

interface Inputs {
  /** What clients are shown: without the pinned arguments, and with those that choose a view. */
  readonly shown: Tool['arguments'];
  /** The tool's own arguments among those. */
  readonly open: Tool['arguments'];
  readonly view: Tool['arguments'];
  /** The pinned and ignored arguments, whose values the client does not know. */
  readonly hidden: ReadonlySet<string>;
  /** Those and the private ones, whose values appear in no result. */
  readonly concealed: readonly string[];
}

export const getInputs = memoized((tool: RegisteredTool, services: Services): Inputs => {
  const { definition, overlay } = tool;
  const { pins } = services.policy.getConstraints(tool);
  const hidden = new Set([...pins.keys(), ...(overlay.parts.ignored ?? [])]);
  const open = Object.fromEntries(Object.entries(definition.arguments).filter(([name]) => !pins.has(name)));
  const view = services.listViewArguments(definition);
  const concealed = [...hidden, ...(definition.private ?? [])];
  return { shown: { ...open, ...view }, open, view, hidden, concealed };
});

export function describeTool(tool: RegisteredTool, services: Services): ListedTool {
  const { effect, description, idempotent, result } = tool.definition;
  // A missing one is refused by its constraint, which can list the choices.
  const { required } = services.policy.getConstraints(tool);
  const inputs = getInputs(tool, services);
  const shown = mapValues(result?.views === 'unlisted' ? inputs.open : inputs.shown, (argument, name) =>
    required.has(name) ? { ...argument, required: true } : argument,
  );
  return toListedTool(tool.name, { effect, description, idempotent, arguments: shown }, (name) =>
    services.registry.resolveName(name, tool.overlay),
  );
}

/** Repairs and validates a call's arguments, and applies the operator's constraints. */
type Validate = (given: unknown, caller: Caller) => { readonly args: JsonObject; readonly view: JsonObject };

/** Rejects with a `ConfigError` when a pinned value is not valid. */
export const loadValidation = memoized(async (tool: RegisteredTool, services: Services): Promise<Validate> => {
  const inputs = getInputs(tool, services);
  const { pins, check } = services.policy.getConstraints(tool);
  const checks = await loadChecks(inputs.shown);
  const pinned = pins.size > 0 ? preparePins(tool, services, await loadChecks(tool.definition.arguments)) : [];
  return (given, caller) => {
    const args: JsonObject = {};
    const view: JsonObject = {};
    for (const [name, value] of Object.entries(acceptArguments(given, checks, inputs.hidden))) {
      (Object.hasOwn(inputs.view, name) ? view : args)[name] = value;
    }
    for (const [name, getPin] of pinned) {
      const pin = getPin(caller);
      if (isObject(given) && Object.hasOwn(given, name) && !isPlaceholder(given[name] ?? null)) {
        refuseOtherValue(name, given[name], pin);
      }
      args[name] = pin.value;
    }
    check(args, inputs.concealed, caller);
    return { args, view };
  };
});

type GetPin = (caller: Caller) => PinnedValue;

/** The operator's own value is judged at once, and a caller's claim on each call. */
function preparePins(tool: RegisteredTool, { policy }: Services, checks: Checks): [string, GetPin][] {
  const { pins } = policy.getConstraints(tool);
  return [...checks].flatMap(([name, check]): [string, GetPin][] => {
    const pin = pins.get(name);
    if (!pin) return [];
    const { value: stated, origin } = pin;
    function accept(given: unknown): PinnedValue {
      const problems: string[] = [];
      const value = acceptValue(name, given, { ...check, required: true }, problems);
      if (problems.length === 0) return { value, origin };
      if (isClaimReference(stated)) throw refuseClaim(stated.claim, `its value is not valid for "${name}"`);
      throw new ConfigError(`${origin}: ${tool.prefixedName} cannot take the pinned value. ${problems.join(' ')}`);
    }
    if (isClaimReference(stated)) return [[name, (caller) => accept(resolvePin(pin, caller))]];
    const fixed = accept(stated);
    return [[name, () => fixed]];
  });
}
