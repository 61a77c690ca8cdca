/** What is listed in place of more tools than a client takes: search, describe, and call. */
import { CallError } from '../../common/errors.js';
import type { JsonObject } from '../../common/json.js';
import { lazy } from '../../common/lazy.js';
import { suggestion } from '../../common/suggest.js';
import { clip } from '../../common/text.js';
import { invalid } from '../../http/failures.js';
import type { Effect } from '../../openapi/effect.js';
import { SCRIPT_TOOLS } from '../../scripts/overlay.js';
import { defineOverlay, defineTool, type Overlay, optional, required, type Tool } from '../../tools/index.js';
import type { RegisteredTool } from '../../tools/registry.js';

const SEARCH = 'search_operations';
const DESCRIBE = 'describe_operation';
const READ = 'call_read_operation';
const WRITE = 'call_write_operation';
export const DISCOVERY_TOOLS: readonly string[] = [SEARCH, DESCRIBE, READ, WRITE, ...SCRIPT_TOOLS];

/** Cursor has warned past 40 tools, and VS Code stops at 128 across all servers. */
export const MOST_LISTED_TOOLS = 40;

const MOST_MATCHES = 50;
const LONGEST_QUERY = 500;

const operationArgument = required({ type: 'string' });
const loadCatalogue = lazy(() => import('./catalogue.js'));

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

/** A model reads these in every conversation, so each line must save more than it costs. */
export function writeInstructions({ hasScripts }: { hasScripts: boolean }): string {
  return [
    `Start with ${SEARCH}; describe only if a match says too little.`,
    'Any read takes the argument fields:["id","a.b"].',
    ...(hasScripts ? ['To count, filter or make several calls, use one script.'] : []),
  ].join('\n');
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
  const loadSearch = lazy(async () => (await loadCatalogue()).createToolSearch(tools));
  return defineTool({
    effect: 'read',
    delegates: true,
    description: `Find one of ${tools.size} API operations, best first. A field with no type is a string.`,
    arguments: {
      query: required({ type: 'string', minLength: 1, maxLength: LONGEST_QUERY, description: 'A few plain words' }),
      limit: optional({ type: 'integer', minimum: 1, maximum: MOST_MATCHES }),
    },
    async run({ query, limit }, context) {
      const matches = (await loadSearch())(query, limit, context);
      if (matches.length === 0) context.notice('Nothing matched. Try other words for the thing or the action.');
      return { operations: matches.map(({ effect, ...match }) => ({ ...match, callWith: chooseCallTool(effect) })) };
    },
    // The type of a field called `password` is no secret.
    result: { keep: ['operations[].arguments', 'operations[].returns'], views: 'unlisted' },
  });
}

function defineDescribe(tools: ToolsByName): Tool {
  return defineTool({
    effect: 'read',
    delegates: true,
    description: "An operation's description, argument schema and result type.",
    arguments: { operation: operationArgument },
    async run({ operation }, context) {
      const tool = tools.get(operation);
      if (!tool || !context.canUse(operation)) {
        const known = [...tools.keys()].filter((name) => context.canUse(name));
        const cure = suggestion(operation, known) || ` Find one with ${SEARCH}.`;
        throw new CallError('NOT_FOUND', `No operation "${clip(operation, 80)}" is served.${cure}`);
      }
      const { description, inputSchema } = context.describeTool(operation);
      const returns = (await loadCatalogue()).describeResult(tool);
      const callWith = chooseCallTool(tool.definition.effect);
      return { operation, description, callWith, arguments: inputSchema, ...(returns && { returns }) };
    },
    // The schema of an argument called `password` is no secret.
    result: { keep: ['arguments', 'returns'], views: 'unlisted' },
  });
}

function defineCall(tools: ToolsByName, effect: Effect, does: string): Tool {
  return defineTool({
    effect,
    delegates: true,
    description: `Call an operation that ${does}.`,
    arguments: {
      operation: operationArgument,
      arguments: optional({ type: 'object' }),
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

/** The listed tool, and its arguments, with which a model calls `tool`. */
export function toDirectCall(tool: RegisteredTool, args: unknown, unlisted: readonly RegisteredTool[]): JsonObject {
  if (!unlisted.includes(tool)) return { tool: tool.name, arguments: args };
  return { tool: chooseCallTool(tool.definition.effect), arguments: { operation: tool.name, arguments: args } };
}

function chooseCallTool(effect: Effect | undefined): string {
  return effect === 'read' ? READ : WRITE;
}
