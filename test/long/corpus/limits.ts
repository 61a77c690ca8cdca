import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { findViolations } from '../../../src/openapi/client-limits.js';

const ajv = new Ajv2020({ strict: false });

/** The client limits that each tool breaks, however long the list is, and the schemas that are not valid 2020-12. */
export function breachesOf(tools: readonly Tool[]): string[] {
  return tools.flatMap((tool) => [
    ...findViolations([tool]),
    ...(ajv.validateSchema(tool.inputSchema) ? [] : [`${tool.name}: ${ajv.errorsText()}`]),
  ]);
}
