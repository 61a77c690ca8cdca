/** The argument values that the redactor must know. */
import { isObject } from '../common/json.js';
import { lazy, memoized } from '../common/lazy.js';
import type { Redactor } from '../privacy/redactor.js';
import type { Member } from './catalogue.js';
import { type Constraints, pinsOf } from './constraints.js';

/** Taken from the arguments as given, so that they are known even when the call is refused. */
export function privateValuesOf({ tool, mount }: Member, given: unknown): string[] {
  if (!isObject(given) || !(tool.private || mount.parts.ignored)) return [];
  return [...(tool.private ?? []), ...(mount.parts.ignored ?? [])].flatMap((name) => textsIn(given[name], true));
}

/** Such as an address or an account's id, and unlike an ordinary word. */
const IDENTIFIER = /^(?=.*[\d@])\S{8,}$/;

/**
 * Gives each tool's redactor. An upstream can echo only what it was sent, so a pinned value is masked in its own
 * overlay alone. One that may be an ordinary word, such as a project's name, is masked only in the tool that sends it.
 */
export function redactorsOf(
  base: Redactor,
  members: readonly Member[],
  constraints: Constraints,
): (member: Member) => Redactor {
  const pinned = lazy(() => members.flatMap((member) => pinnedValuesOf(member, constraints)));
  return memoized((member) => {
    const values = pinned().filter(
      ({ owner, isSecret }) => owner === member || (isSecret && owner.mount === member.mount),
    );
    return base.with([...new Set(values.map(({ text }) => text))], member.mount.overlay.privateFields);
  });
}

/** A value from a published list, or a number such as a page size, is no secret, and masking it would spoil results. */
function pinnedValuesOf(owner: Member, constraints: Constraints): { owner: Member; text: string; isSecret: boolean }[] {
  const { tool } = owner;
  return [...pinsOf(owner, constraints)].flatMap(([name, { value }]) => {
    const schema = tool.arguments[name]?.schema;
    const isPrivate = tool.private?.includes(name) === true;
    const texts = schema?.enum ? [] : textsIn(value, isPrivate || schema?.type === 'string');
    return texts.map((text) => ({ owner, text, isSecret: isPrivate || IDENTIFIER.test(text) }));
  });
}

function textsIn(value: unknown, withNumbers: boolean): string[] {
  if (typeof value === 'object' && value !== null)
    return Object.values(value).flatMap((item) => textsIn(item, withNumbers));
  // Upstreams trim what they echo.
  const text = typeof value === 'string' || (withNumbers && typeof value === 'number') ? String(value).trim() : '';
  return text ? [text] : [];
}
