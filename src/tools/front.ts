/** The few tools that are listed in place of a large overlay's many. */
import { CallError } from '../common/errors.js';
import { acceptArguments, loadChecks } from './arguments.js';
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
): Promise<{ entry: Entry; args: unknown }> {
  const { tool, args } = dispatcher.dispatch(acceptArguments(given, await loadChecks(dispatcher.arguments), NONE));
  const entry = find(tool);
  if ((entry.tool.effect === 'read') === (dispatcher.effect === 'read')) return { entry, args };
  const kind = entry.tool.effect === 'read' ? 'reads' : 'writes';
  throw new CallError(
    'INVALID_ARGUMENTS',
    `${entry.name} ${kind}. Call it with the tool for ${kind}. Nothing was sent.`,
  );
}
