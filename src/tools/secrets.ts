/** The argument values that the redactor must know. */
import { isObject } from '../common/json.js';
import type { Member } from './catalogue.js';
import { type Constraints, pinsOf } from './constraints.js';

/** Taken from the arguments as given, so that they are known even when the call is refused. */
export function privateValuesOf({ tool, mount }: Member, given: unknown): string[] {
  if (!isObject(given) || !(tool.private || mount.parts.ignored)) return [];
  return [...(tool.private ?? []), ...(mount.parts.ignored ?? [])].flatMap((name) => textsIn(given[name], true));
}

/** A value from a published list, or a number such as a page size, is no secret, and masking it would spoil results. */
export function pinnedValuesOf(member: Member, constraints: Constraints): string[] {
  const { tool } = member;
  return [...pinsOf(member, constraints)].flatMap(([name, { value }]) => {
    const schema = tool.arguments[name]?.schema;
    return schema?.enum ? [] : textsIn(value, schema?.type === 'string' || tool.private?.includes(name) === true);
  });
}

function textsIn(value: unknown, withNumbers: boolean): string[] {
  if (typeof value === 'object' && value !== null)
    return Object.values(value).flatMap((item) => textsIn(item, withNumbers));
  // Upstreams trim what they echo.
  const text = typeof value === 'string' || (withNumbers && typeof value === 'number') ? String(value).trim() : '';
  return text ? [text] : [];
}
