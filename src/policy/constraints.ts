/** The operator's limits on arguments: values that are fixed, and values to choose from. */
import { isDeepStrictEqual } from 'node:util';
import { CallError, ConfigError } from '../common/errors.js';
import { splitFieldPath, valuesAt } from '../common/field-path.js';
import type { JsonObject } from '../common/json.js';
import type { RegisteredTool } from '../tools/registry.js';
import type { Selector } from './rules.js';

export interface Constraint {
  readonly tools: Selector;
  /** An argument's name, or for allowed values a place within it, such as `winners[].worker`. */
  readonly path: string;
  readonly origin: string;
}

export interface Pin extends Constraint {
  readonly value: unknown;
}

export interface Allowance extends Constraint {
  readonly values: readonly unknown[];
}

export interface Constraints {
  readonly pins: readonly Pin[];
  readonly allowances: readonly Allowance[];
}

export type PinnedValue = Pick<Pin, 'value' | 'origin'>;

/** The constraints on one tool. */
export interface ToolConstraints {
  /** By argument name. */
  readonly pins: ReadonlyMap<string, PinnedValue>;
  readonly allowances: readonly Allowance[];
}

export function selectConstraints(tool: RegisteredTool, { pins, allowances }: Constraints): ToolConstraints {
  return { pins: selectPins(tool, pins), allowances: allowances.filter((allowance) => constrains(allowance, tool)) };
}

/** A preview and its write share constraints, since they must take the same arguments. */
export function constrains(
  { tools, path }: Constraint,
  { prefixedName, partner, definition }: RegisteredTool,
): boolean {
  const isPicked = tools.matches(prefixedName) || (partner !== undefined && tools.matches(partner));
  return isPicked && Object.hasOwn(definition.arguments, splitFieldPath(path)[0] ?? path);
}

function selectPins(tool: RegisteredTool, pins: readonly Pin[]): Map<string, PinnedValue> {
  const { parts, definition } = tool.overlay;
  const pinned = new Map<string, PinnedValue>();
  for (const [name, value] of Object.entries(parts.pinned ?? {})) {
    if (Object.hasOwn(tool.definition.arguments, name))
      pinned.set(name, { value, origin: `The ${definition.name} settings` });
  }
  for (const pin of pins.filter((candidate) => constrains(candidate, tool))) {
    const earlier = pinned.get(pin.path);
    if (earlier && !isSame(earlier.value, pin.value)) {
      const clash = `${earlier.origin} and ${pin.origin} pin "${pin.path}" of ${tool.prefixedName} to different values.`;
      throw new ConfigError(`${clash} Remove one.`);
    }
    pinned.set(pin.path, pin);
  }
  return pinned;
}

export function refuseOtherValue(name: string, given: unknown, pinned: unknown): void {
  if (isSame(given, pinned)) return;
  throw new CallError('ARGUMENT_PINNED', `The operator has fixed "${name}". Call again without it. Nothing was sent.`);
}

/** The values of an argument in `concealed` are not listed in the refusal. */
export function refuseUnallowed(args: JsonObject, { path, values }: Allowance, concealed: readonly string[]): void {
  const steps = splitFieldPath(path);
  const given = valuesAt(args, steps).flat();
  if (given.every((value) => values.some((allowed) => isSame(value, allowed)))) return;
  const choices = concealed.includes(steps[0] ?? path)
    ? 'certain values'
    : values.map((value) => JSON.stringify(value)).join(', ');
  throw new CallError('VALUE_NOT_ALLOWED', `For "${path}" the operator allows only ${choices}. Nothing was sent.`);
}

function isSame(one: unknown, other: unknown): boolean {
  return isDeepStrictEqual(comparable(one), comparable(other));
}

/** `5` is `"5"`, as in repair, and a hex address is the same in any letter case. */
function comparable(value: unknown): unknown {
  if (typeof value === 'object') return value;
  const text = String(value);
  return /^0x[\da-f]+$/i.test(text) ? text.toLowerCase() : text;
}
