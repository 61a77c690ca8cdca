/** The few tools that are listed in place of a large overlay's many. */
import { CallError } from '../common/errors.js';
import { acceptArguments, loadChecks } from '../pipeline/arguments.js';
import type { Entry, Mount } from './catalogue.js';
import type { ExposedTool } from './overlay.js';
import type { Dispatcher } from './tool.js';

interface Front {
  readonly entries: readonly Entry[];
  readonly dispatchers: readonly [string, Dispatcher][];
}

/** No rule applies to these: they show and reach only what the rules let through. */
export function frontOf(mount: Mount, exposed: readonly ExposedTool[]): Front | undefined {
  const tools = mount.parts.frontTools?.(exposed);
  if (!tools) return undefined;
  const entries: Entry[] = [];
  const dispatchers: [string, Dispatcher][] = [];
  for (const [name, tool] of Object.entries(tools)) {
    if ('dispatch' in tool) dispatchers.push([name, tool]);
    else entries.push({ name, prefixedName: name, tool, mount, nameOf: (other) => other, verdict: ALLOWED });
  }
  return { entries, dispatchers };
}

const ALLOWED: Entry['verdict'] = { decision: 'allow', reason: 'default' };
const NONE: ReadonlySet<string> = new Set();

/** The call that a dispatcher's arguments stand for. Its hints stay true: a reading one reaches no write. */
export async function dispatch(
  dispatcher: Dispatcher,
  given: unknown,
  find: (name: string) => Entry,
  dispatchers: ReadonlyMap<string, Dispatcher>,
): Promise<{ entry: Entry; args: unknown }> {
  const { tool, args } = dispatcher.dispatch(acceptArguments(given, await loadChecks(dispatcher.arguments), NONE));
  const entry = find(tool);
  const reads = entry.tool.effect === 'read';
  const fits = ({ effect }: Dispatcher): boolean => (effect === 'read') === reads;
  if (fits(dispatcher)) return { entry, args };
  const [right = 'another tool'] = [...dispatchers].find(([, other]) => fits(other)) ?? [];
  throw new CallError(
    'INVALID_ARGUMENTS',
    `${entry.name} ${reads ? 'reads' : 'writes'}. Call it with ${right}. Nothing was sent.`,
  );
}
