/** What MCP clients and model APIs refuse, written apart from the generator so that it can judge the generator. */
import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { Ajv2020 } from 'ajv/dist/2020.js';

const ajv = new Ajv2020({ strict: false });
const BOUNDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'];

/** One line for each breach in a `tools/list`. */
export function breachesOf(tools: readonly Tool[]): string[] {
  const repeated = tools.length - new Set(tools.map(({ name }) => name)).size;
  return [
    ...failed({ 'names are unique': repeated === 0 }),
    ...tools.flatMap((tool) => toolBreaches(tool).map((rule) => `${rule}: ${tool.name}`)),
  ];
}

function toolBreaches({ name, description = '', inputSchema }: Tool): string[] {
  return [
    ...failed({
      'the name is portable': /^[a-zA-Z][\w-]{0,63}$/.test(name),
      'the description has 1 to 2,048 bytes': description !== '' && Buffer.byteLength(description) <= 2048,
      'the root is a plain object':
        inputSchema.type === 'object' &&
        inputSchema.properties &&
        !['anyOf', 'oneOf', 'allOf'].some((key) => key in inputSchema),
      'argument names are portable': Object.keys(inputSchema.properties ?? {}).every((key) =>
        /^[\w.-]{1,64}$/.test(key),
      ),
      'the schema is valid 2020-12': ajv.validateSchema(inputSchema),
    }),
    ...new Set(schemaBreaches(inputSchema)),
  ];
}

function schemaBreaches(schema): string[] {
  if (typeof schema !== 'object') return ['no schema is a bare boolean'];
  const branches = [...(schema.anyOf ?? []), ...(schema.oneOf ?? []), ...(schema.allOf ?? [])];
  const parts = [...Object.values(schema.properties ?? {}), ...branches, schema.items ?? []].flat();
  if (typeof schema.additionalProperties === 'object') parts.push(schema.additionalProperties);
  return [
    ...failed({
      'no $ref, $schema or nullable': !['$ref', '$schema', 'nullable'].some((key) => key in schema),
      'each schema has one type': typeof schema.type === 'string' || (!schema.type && branches.length > 0),
      'each array has items': schema.type !== 'array' || schema.items,
      'no int64 bounds': BOUNDS.every((key) => !(Math.abs(schema[key]) > Number.MAX_SAFE_INTEGER)),
      'patterns are portable': isPortable(schema.pattern ?? ''),
    }),
    ...parts.flatMap(schemaBreaches),
  ];
}

/** No `\p{…}`, no bare `[` in a class, and no lookaround. */
function isPortable(pattern: string): boolean {
  const tokens = pattern.match(/\\.|\[(?:\\.|[^\]\\])*\]|\(\?<?[=!]/gs) ?? [];
  return tokens.every((token) => {
    const inner = token.match(/\\.|./gs).slice(1);
    return !/^\\p$|^\(/i.test(token) && !inner.some((piece) => /^(\\p|\[)$/i.test(piece));
  });
}

function failed(rules: Record<string, unknown>): string[] {
  return Object.keys(rules).filter((rule) => !rules[rule]);
}
