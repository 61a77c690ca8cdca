/** Puts a catalogue behind the pipeline. All that can be worked out before a call is worked out here, once. */
import { lazy, memoized } from '../common/lazy.js';
import { callTool, type Pipeline } from '../pipeline/invoke.js';
import { type Entry, exposedEntry, isExposed, type Mount } from './catalogue.js';
import type { Constraints } from './constraints.js';
import { formOf } from './form.js';
import { dispatch, frontOf } from './front.js';
import { listingOf, promptsOf } from './listing.js';
import type { ExposedTool } from './overlay.js';
import { redactorsOf } from './secrets.js';
import type { Dispatcher } from './tool.js';
import type { CallResult, ClientSession, ListedTool, ToolServer } from './tool-server.js';

interface GateParts extends Omit<Pipeline, 'route' | 'isKnown' | 'formOf' | 'redactorOf'> {
  readonly mounts: readonly Mount[];
  readonly catalogue: readonly Entry[];
  readonly constraints: Constraints;
}

export function createGate({ mounts, catalogue, constraints, ...shared }: GateParts): ToolServer {
  const entries = new Map(catalogue.map((entry) => [entry.name, entry]));
  const dispatchers = new Map<string, Dispatcher>();
  const exposed = catalogue.filter(isExposed);

  const cachedForm = memoized((entry: Entry) => formOf(entry, constraints, !shared.verbatim));

  function listed(entry: Entry): ListedTool {
    const { effect, description, idempotent } = entry.tool;
    return listingOf(
      entry.name,
      { effect, description, idempotent, arguments: cachedForm(entry).arguments },
      entry.nameOf,
    );
  }

  const tools = mounts.flatMap((mount) => {
    const own = exposed.filter((entry) => entry.mount === mount);
    const shown = own.map(
      (entry): ExposedTool => ({ name: entry.name, effect: entry.tool.effect, listing: lazy(() => listed(entry)) }),
    );
    const front = frontOf(mount, shown);
    if (!front) return own.map(listed);
    for (const entry of front.entries) entries.set(entry.name, entry);
    for (const [name, dispatcher] of front.dispatchers) dispatchers.set(name, dispatcher);
    return [
      ...front.entries.map(listed),
      ...front.dispatchers.map(([name, tool]) => listingOf(name, tool, (other) => other)),
    ];
  });

  const find = (name: string): Entry => exposedEntry(entries, name);
  const pipeline: Pipeline = {
    ...shared,
    formOf: cachedForm,
    redactorOf: redactorsOf(shared.redactor, catalogue, constraints),
    isKnown: (name) => entries.has(name) || dispatchers.has(name),
    async route(name, args) {
      const dispatcher = dispatchers.get(name);
      return dispatcher ? dispatch(dispatcher, args, find, dispatchers) : { entry: find(name), args };
    },
  };

  const writesInFlight = new Set<Promise<CallResult>>();
  return {
    tools,
    ...promptsOf(
      mounts.flatMap(({ parts }) => Object.entries(parts.prompts ?? {})),
      exposed,
    ),
    describe: (name) => listed(find(name)),
    spends: exposed.some(({ tool }) => tool.effect === 'spend'),
    call(name: string, args: unknown, caller: ClientSession = {}): Promise<CallResult> {
      const result = callTool(pipeline, name, args ?? {}, caller);
      if ((dispatchers.get(name) ?? entries.get(name)?.tool)?.effect === 'read') return result;
      writesInFlight.add(result);
      return result.finally(() => writesInFlight.delete(result));
    },
    async drain(): Promise<void> {
      while (writesInFlight.size > 0) await Promise.allSettled(writesInFlight);
    },
  };
}
