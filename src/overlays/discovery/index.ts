/** What is listed in place of more tools than a client takes: search, describe, and call. */
import { CallError } from '../../common/errors.js';
import { lazy } from '../../common/lazy.js';
import { suggestion } from '../../common/suggest.js';
import { clip } from '../../common/text.js';
import { invalid } from '../../http/failures.js';
import type { Effect } from '../../openapi/effect.js';
import { defineOverlay, defineTool, type Overlay, optional, required, type Tool } from '../../tools/index.js';
import type { RegisteredTool } from '../../tools/registry.js';

const SEARCH = 'search_operations';
const DESCRIBE = 'describe_operation';
const READ = 'call_read_operation';
const WRITE = 'call_write_operation';
export const DISCOVERY_TOOLS: readonly string[] = [SEARCH, DESCRIBE, READ, WRITE];

/** Cursor has warned past 40 tools, and VS Code stops at 128 across all servers. */
export const MOST_LISTED_TOOLS = 40;

const USUAL_MATCHES = 10;
const MOST_MATCHES = 50;
const LONGEST_QUERY = 500;
const LONGEST_SUMMARY = 160;

const operationArgument = required({ type: 'string', description: `The operation's name, as ${SEARCH} gives it` });

type ToolsByName = ReadonlyMap<string, RegisteredTool>;

/** The tools to leave out of the list: those of the largest searchable overlays, until the rest are few enough. */
export function chooseUnlisted(usable: readonly RegisteredTool[]): RegisteredTool[] {
  const searchable = usable.filter(({ overlay }) => overlay.parts.searchable);
  const largestFirst = [...new Set(searchable.map(({ overlay }) => overlay))]
    .map((overlay) => searchable.filter((tool) => tool.overlay === overlay))
    .sort((one, other) => other.length - one.length);
  let unlisted: RegisteredTool[] = [];
  for (const tools of largestFirst) {
    if (searchable.length - unlisted.length > MOST_LISTED_TOOLS) unlisted = unlisted.concat(tools);
  }
  return unlisted;
}

export function createDiscoveryOverlay(unlisted: readonly RegisteredTool[]): Overlay {
  const tools = new Map(unlisted.map((tool) => [tool.name, tool]));
  const effects = new Set(unlisted.map(({ definition }) => definition.effect));
  const strongestWrite = (['destructive', 'write'] as const).find((effect) => effects.has(effect));
  return defineOverlay({
    name: 'discovery',
    tools: {
      [SEARCH]: defineSearch(tools),
      [DESCRIBE]: defineDescribe(tools),
      ...(effects.has('read') && { [READ]: defineCall(tools, 'read', 'only reads') }),
      ...(strongestWrite && { [WRITE]: defineCall(tools, strongestWrite, 'creates, changes or deletes something') }),
    },
  });
}

/** The discovery tools that lead nowhere, for a caller who may use only these of the unlisted tools. */
export function listIdleDiscoveryTools(usable: readonly RegisteredTool[]): readonly string[] {
  const needed = new Set(usable.map(({ definition }) => chooseCallTool(definition.effect)));
  return needed.size === 0 ? DISCOVERY_TOOLS : [READ, WRITE].filter((name) => !needed.has(name));
}

function defineSearch(tools: ToolsByName): Tool {
  const loadSearch = lazy(async () => {
    const { createSearch } = await import('./search.js');
    return createSearch(
      [...tools.values()].flatMap(({ name, definition }) =>
        definition.getOperation ? { ...definition.getOperation(), name } : [],
      ),
    );
  });
  return defineTool({
    effect: 'read',
    delegates: true,
    description: `Find the right one among ${tools.size} API operations, best match first. Start here, then use ${DESCRIBE}.`,
    arguments: {
      query: required({
        type: 'string',
        minLength: 1,
        maxLength: LONGEST_QUERY,
        description: 'What you want to do, in a few plain words',
      }),
      limit: optional({ type: 'integer', minimum: 1, maximum: MOST_MATCHES, default: USUAL_MATCHES }),
    },
    async run({ query, limit = USUAL_MATCHES }, context) {
      const matches = (await loadSearch())(query).filter(({ name }) => context.canUse(name));
      if (matches.length === 0) context.notice('Nothing matched. Try other words for the thing or the action.');
      const operations = matches.slice(0, limit).map(({ name, method, path, summary, description }) => ({
        operation: name,
        route: `${method} ${path}`,
        summary: clip(summary ?? description ?? '', LONGEST_SUMMARY),
        callWith: chooseCallTool(tools.get(name)?.definition.effect),
      }));
      return { operations };
    },
  });
}

function defineDescribe(tools: ToolsByName): Tool {
  return defineTool({
    effect: 'read',
    delegates: true,
    description: 'Show what one operation does, the JSON Schema of its arguments, and which tool calls it.',
    arguments: { operation: operationArgument },
    async run({ operation }, context) {
      const tool = tools.get(operation);
      if (!tool || !context.canUse(operation)) {
        const known = [...tools.keys()].filter((name) => context.canUse(name));
        const cure = suggestion(operation, known) || ` Find one with ${SEARCH}.`;
        throw new CallError('NOT_FOUND', `No operation "${clip(operation, 80)}" is served.${cure}`);
      }
      const { description, inputSchema } = context.describeTool(operation);
      return { operation, description, callWith: chooseCallTool(tool.definition.effect), arguments: inputSchema };
    },
    // The schema of an argument called `password` is no secret.
    result: { keep: ['arguments'] },
  });
}

function defineCall(tools: ToolsByName, effect: Effect, does: string): Tool {
  return defineTool({
    effect,
    delegates: true,
    description: `Call an operation that ${does}. Get its arguments from ${DESCRIBE} first.`,
    arguments: {
      operation: operationArgument,
      arguments: optional({ type: 'object', description: "The operation's arguments, by name" }),
    },
    async run({ operation, arguments: args }, context) {
      // A client may approve by the tool's name, so neither tool reaches past what its hints say.
      const found = tools.get(operation)?.definition.effect;
      const right = chooseCallTool(found);
      if (found && right !== chooseCallTool(effect)) {
        throw invalid(`${operation} ${found === 'read' ? 'reads' : 'writes'}. Call it with ${right}.`);
      }
      if (!found && context.canUse(operation)) throw invalid(`${operation} is a tool of its own. Call it directly.`);
      return context.forward(operation, args);
    },
    result: { views: false },
  });
}

function chooseCallTool(effect: Effect | undefined): string {
  return effect === 'read' ? READ : WRITE;
}
