/** The first step of a call: the tool that it names, if this caller may use that. */

import { hasClaim, isClaimReference } from '../auth/claims.js';
import { type Caller, LOCAL_CALLER } from '../common/caller.js';
import { CallError } from '../common/errors.js';
import { memoized } from '../common/lazy.js';
import { suggestion } from '../common/suggest.js';
import { clip } from '../common/text.js';
import { Denial } from '../policy/denial.js';
import type { RegisteredTool } from '../tools/registry.js';
import type { Services } from './services.js';

type Lookup = Pick<Services, 'registry' | 'policy' | 'upstreams'>;

/** All that somebody may use. */
export function listUsableTools({ registry, policy }: Pick<Lookup, 'registry' | 'policy'>): RegisteredTool[] {
  return registry.tools.filter((tool) => policy.findBlock(tool) === undefined);
}

/** Whether the tool is listed and found for this caller. The operator, who has no claims, still sees those that need one. */
export function isUsable(services: Lookup, tool: RegisteredTool, caller: Caller, parent?: RegisteredTool): boolean {
  if (services.policy.findBlock(tool, caller, parent) !== undefined) return false;
  return caller === LOCAL_CALLER || listNeededClaims(tool, services).every((name) => hasClaim(caller, name));
}

const listNeededClaims = memoized((tool: RegisteredTool, { policy, upstreams }: Lookup): string[] => {
  const credentials = upstreams.get(tool.overlay)?.connection.authenticator.credentials ?? [];
  const pins = [...policy.getConstraints(tool).pins.values()].map(({ value }) => value);
  return [...credentials, ...pins.filter(isClaimReference)].flatMap(({ claim }) => claim ?? []);
});

export function findTool(services: Lookup, name: string, caller: Caller = LOCAL_CALLER): RegisteredTool {
  const tool = services.registry.find(name);
  if (tool) return tool;
  const known = services.registry.tools.filter((other) => isUsable(services, other, caller)).map((other) => other.name);
  throw new CallError('UNKNOWN_TOOL', `There is no tool "${clip(name, 80)}".${suggestion(name, known)}`);
}

/** `parent` is the tool that makes the call, if one does. */
export function refuseBlocked(
  { policy }: Lookup,
  tool: RegisteredTool,
  caller?: Caller,
  parent?: RegisteredTool,
): void {
  const reason = policy.findBlock(tool, caller, parent);
  const scope = policy.getScope(tool.overlay);
  if (reason !== undefined)
    throw reason === scope?.reason ? scope.refuse(tool.definition.effect !== 'read') : blocked(tool.name, reason);
  if (parent?.definition.effect === 'read' && tool.definition.effect !== 'read') {
    throw new CallError('WRITE_BLOCKED', `${tool.name} writes, and ${parent.name} only reads. Nothing was sent.`);
  }
}

export function blocked(subject: string, reason: string, advice?: string): Denial {
  const sentences = [
    `The operator has blocked ${subject} (${reason}).`,
    advice,
    'Nothing was sent. Tell the user; only the operator can lift this.',
  ];
  return new Denial('WRITE_BLOCKED', sentences.filter(Boolean).join(' '), reason);
}
