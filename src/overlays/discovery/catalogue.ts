/** What a model is told of unlisted tools. Every byte of it is paid for, so it is what a right call needs and no more. */
import { EACH_ITEM } from '../../common/field-path.js';
import type { Effect } from '../../openapi/effect.js';
import type { CallContext } from '../../tools/index.js';
import type { RegisteredTool } from '../../tools/registry.js';
import { type Format, formatType, listFields, readResultType, readSchemaType, type Type } from './compact-type.js';
import { createSearch } from './search.js';
import { type Searchable, summarize } from './search-index.js';

interface Summary {
  readonly operation: string;
  readonly route: string;
  readonly summary: string;
  readonly arguments: string;
  readonly returns?: string;
  readonly effect: Effect;
}

type ToolSearch = (query: string, limit: number | undefined, context: CallContext) => Summary[];

const USUAL_MATCHES = 5;
/** Unless a limit is given, a match that scores less than this part of the best one is left out. */
const LEAST_SHARE_OF_BEST = 0.35;
/** The best match is most often the right one, so it says enough for a call or a script. */
const FORMATS = {
  bestArguments: { budget: 400, isTerse: true },
  otherArguments: { budget: 0, isTerse: true },
  bestRead: { budget: 520, isTerse: true },
  bestWrite: { budget: 120, isTerse: true },
  describedResult: { budget: 1500 },
} as const;

export function createToolSearch(tools: ReadonlyMap<string, RegisteredTool>): ToolSearch {
  const search = createSearch([...tools.values()].flatMap(toSearchable));
  return (query, limit, context) => {
    const matches = search(query).filter(({ operation }) => context.canUse(operation.name));
    const least = limit === undefined ? (matches[0]?.score ?? 0) * LEAST_SHARE_OF_BEST : 0;
    const shown = matches.filter(({ score }) => score >= least).slice(0, limit ?? USUAL_MATCHES);
    return shown.flatMap(({ operation }, place) => {
      const { name, method, path } = operation;
      const tool = tools.get(name);
      if (!tool) return [];
      const { effect } = tool.definition;
      const returns = place === 0 && describeResult(tool, effect === 'read' ? FORMATS.bestRead : FORMATS.bestWrite);
      return {
        operation: name,
        route: `${method} ${path}`,
        summary: summarize(operation),
        arguments: describeArguments(tool, context, place === 0 ? FORMATS.bestArguments : FORMATS.otherArguments),
        ...(returns && { returns }),
        effect,
      };
    });
  };
}

/** Nothing where the spec does not tell. */
export function describeResult(tool: RegisteredTool, format: Format = FORMATS.describedResult): string | undefined {
  const type = findResultType(tool);
  const text = type && formatType(type, format);
  return text === 'unknown' ? undefined : text;
}

/** Without the arguments that are pinned, and those that every read takes. */
function describeArguments({ name, definition }: RegisteredTool, context: CallContext, format: Format): string {
  const { inputSchema } = context.describeTool(name);
  const own = Object.entries(inputSchema.properties).filter(([key]) => Object.hasOwn(definition.arguments, key));
  if (own.length === 0) return '{}';
  return formatType(readSchemaType([{ ...inputSchema, properties: Object.fromEntries(own) }]), format);
}

function findResultType({ definition, overlay }: RegisteredTool): Type | undefined {
  const operation = definition.getOperation?.();
  // Any other answer reaches the model in a form of ours, whatever its schema.
  const isJson = operation?.responseTypes?.some((type) => /json|\*\/\*/i.test(type)) ?? true;
  const shape = operation && isJson ? overlay.parts.getResultShape?.(operation.name) : undefined;
  return shape && readResultType(shape);
}

function toSearchable(tool: RegisteredTool): Searchable[] {
  const operation = tool.definition.getOperation?.();
  if (!operation) return [];
  const result = findResultType(tool);
  const row = result?.below.get(EACH_ITEM)?.();
  const fields = row ?? result;
  return [
    { ...operation, name: tool.name, resultFields: fields && listFields(fields), returnsList: row !== undefined },
  ];
}
