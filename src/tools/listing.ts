/** What clients are told of tools and prompts. */
import { CallError } from '../common/errors.js';
import { suggestion } from '../common/suggest.js';
import { clip } from '../common/text.js';
import { fitToolName } from '../openapi/client-limits.js';
import type { Prompt } from './overlay.js';
import type { RegisteredTool } from './registry.js';
import type { Tool } from './tool.js';
import type { ListedTool, Listing } from './tool-server.js';

type Described = Pick<Tool, 'effect' | 'description' | 'idempotent' | 'arguments'>;

export function toListedTool(name: string, tool: Described, resolveName: (tool: string) => string): ListedTool {
  const { effect } = tool;
  const toolArguments = Object.entries(tool.arguments);
  const required = toolArguments.filter(([, argument]) => argument.required).map(([argument]) => argument);
  const withServedNames = (text: string): string =>
    text.replace(/`(\w+)`/g, (_, other: string) => `\`${resolveName(other)}\``);
  const properties = toolArguments.map(([argument, { schema }]) => [
    argument,
    typeof schema.description === 'string' ? { ...schema, description: withServedNames(schema.description) } : schema,
  ]);
  return {
    name: fitToolName(name),
    description: withServedNames(tool.description),
    inputSchema: {
      type: 'object',
      properties: Object.fromEntries(properties),
      ...(required.length > 0 && { required }),
    },
    annotations: {
      readOnlyHint: effect === 'read',
      destructiveHint: effect === 'destructive' || effect === 'spend',
      idempotentHint: tool.idempotent ?? effect === 'read',
      openWorldHint: true,
    },
  };
}

/** A prompt is served only when all the tools that it teaches are. */
export function servePrompts(
  declared: readonly [string, Prompt][],
  usable: readonly RegisteredTool[],
): Pick<Listing, 'prompts' | 'prompt'> {
  const servedNames = new Map(usable.map(({ prefixedName, name }) => [prefixedName, name]));
  const served = new Map(declared.filter(([, { requires }]) => requires.every((tool) => servedNames.has(tool))));
  return {
    prompts: [...served].map(([name, prompt]) => ({
      name,
      description: prompt.description,
      arguments: Object.entries(prompt.arguments ?? {}).map(([argument, { description, required = false }]) => ({
        name: argument,
        description,
        required,
      })),
    })),
    prompt(name: string, args: Readonly<Record<string, string>> = {}): string {
      const prompt = served.get(name);
      if (!prompt) {
        throw new CallError(
          'NOT_FOUND',
          `There is no prompt "${clip(name, 80)}".${suggestion(name, [...served.keys()])}`,
        );
      }
      const missing = Object.entries(prompt.arguments ?? {}).find(
        ([argument, { required }]) => required && !args[argument],
      );
      if (missing) throw new CallError('INVALID_ARGUMENTS', `The prompt ${name} needs "${missing[0]}".`);
      return prompt.text(
        args,
        (tool) => servedNames.get(tool) ?? tool,
        (tool) => servedNames.has(tool),
      );
    },
  };
}
