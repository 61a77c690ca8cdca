/** What is listed for an API with more tools than a client takes: search, describe, and call. */
import * as z from 'zod';
import { CallError } from '../../common/errors.js';
import { lazy } from '../../common/lazy.js';
import { suggestion } from '../../common/suggest.js';
import { clip } from '../../common/text.js';
import type { Api } from '../../openapi/operation.js';
import type { Effect } from '../../policy/rules.js';
import {
  type Dispatcher,
  defineTool,
  type ExposedTool,
  optional,
  required,
  type Tool,
  type ToolArgument,
} from '../../tools/index.js';

const SEARCH = 'search_operations';
const DESCRIBE = 'describe_operation';
const READ = 'call_read_operation';
const WRITE = 'call_write_operation';

/** Cursor has warned past 40 tools, and VS Code stops at 128 across all servers. */
export const MOST_LISTED_TOOLS = 40;

const USUAL_MATCHES = 10;
const MOST_MATCHES = 50;
const LONGEST_QUERY = 500;
const LONGEST_SUMMARY = 160;

type LoadOperations = () => Api['operations'];

export function frontToolsOf(
  exposed: readonly ExposedTool[],
  loadOperations: LoadOperations,
): Record<string, Tool | Dispatcher> {
  const tools = new Map(exposed.map((tool) => [tool.name, tool]));
  const effects = new Set(exposed.map(({ effect }) => effect));
  const strongestWrite = (['destructive', 'write'] as const).find((effect) => effects.has(effect));
  return {
    [SEARCH]: searchTool(tools, loadOperations),
    [DESCRIBE]: describeTool(tools),
    ...(effects.has('read') && { [READ]: dispatcher('read', 'only reads') }),
    ...(strongestWrite && { [WRITE]: dispatcher(strongestWrite, 'creates, changes or deletes something') }),
  };
}

/** Renames any operation that one of the four tools would hide. */
export function clearOfFrontTools(operations: Api['operations']): Api['operations'] {
  const taken = new Set(Object.values(operations).map(({ name }) => name));
  const renamed = Object.entries(operations).map(([key, operation]) => {
    let { name } = operation;
    if (![SEARCH, DESCRIBE, READ, WRITE].includes(name)) return [key, operation];
    while (taken.has(name)) name = `api_${name}`;
    return [key, { ...operation, name }];
  });
  return taken.size > MOST_LISTED_TOOLS ? Object.fromEntries(renamed) : operations;
}

function searchTool(tools: ReadonlyMap<string, ExposedTool>, loadOperations: LoadOperations): Tool {
  const loadSearch = lazy(async () => {
    const { createSearch } = await import('./search.js');
    return createSearch(Object.values(loadOperations()).filter(({ name }) => tools.has(name)));
  });
  return defineTool({
    effect: 'read',
    description: `Find the right one among this API's ${tools.size} operations, best match first. Start here, then use ${DESCRIBE}.`,
    arguments: {
      query: required(
        { type: 'string', maxLength: LONGEST_QUERY, description: 'What you want to do, in a few plain words' },
        () => z.string().min(1).max(LONGEST_QUERY),
      ),
      limit: optional({ type: 'integer', minimum: 1, maximum: MOST_MATCHES, default: USUAL_MATCHES }, () =>
        z.int().min(1).max(MOST_MATCHES),
      ),
    },
    async run({ query, limit = USUAL_MATCHES }, context) {
      const matches = (await loadSearch())(query).slice(0, limit);
      if (matches.length === 0) context.notice('Nothing matched. Try other words for the thing or the action.');
      const operations = matches.map(({ name, method, path, summary, description }) => ({
        operation: name,
        route: `${method} ${path}`,
        summary: clip(summary ?? description ?? '', LONGEST_SUMMARY),
        callWith: callerOf(tools.get(name)),
      }));
      return { operations };
    },
  });
}

function describeTool(tools: ReadonlyMap<string, ExposedTool>): Tool {
  return defineTool({
    effect: 'read',
    description: 'Show what one operation does, the JSON Schema of its arguments, and which tool calls it.',
    arguments: { operation: operationArgument() },
    async run({ operation }) {
      const tool = tools.get(operation);
      if (!tool) {
        const cure = suggestion(operation, [...tools.keys()]) || ` Find one with ${SEARCH}.`;
        throw new CallError('NOT_FOUND', `No operation "${clip(operation, 80)}" is served.${cure}`);
      }
      const { description, inputSchema } = tool.listing();
      return { operation, description, callWith: callerOf(tool), arguments: inputSchema };
    },
    // The schema of an argument called `password` is no secret.
    result: { keep: ['arguments'] },
  });
}

function dispatcher(effect: Effect, does: string): Dispatcher {
  return {
    effect,
    description: `Call an operation that ${does}. Get its arguments from ${DESCRIBE} first.`,
    arguments: {
      operation: operationArgument(),
      arguments: optional({ type: 'object', description: "The operation's arguments, by name" }, () =>
        z.record(z.string(), z.unknown()),
      ),
    },
    dispatch: (args) => ({ tool: String(args.operation), args: args.arguments ?? {} }),
  };
}

function operationArgument(): ToolArgument<string, true> {
  return required({ type: 'string', description: `The operation's name, as ${SEARCH} gives it` }, () => z.string());
}

function callerOf(tool: ExposedTool | undefined): string {
  return tool?.effect === 'read' ? READ : WRITE;
}
