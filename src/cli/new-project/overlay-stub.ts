/** A new project's overlay: reads are tools, and every other operation waits in a comment. */
import type { CompiledSpec } from '../../../codegen/compiled.js';
import { membersOf, objectOf, quote } from '../../../codegen/emit/literal.js';
import { effectOf } from '../../app/spec/effect.js';
import { MOST_LISTED_TOOLS } from '../../app/spec/large-api.js';
import { clip } from '../../common/text.js';
import { oneLine } from '../../privacy/invisible.js';
import type { Operation } from '../../wire/operation.js';

type Keyed = readonly [key: string, operation: Operation];

const LONGEST_DESCRIPTION = 200;

export function overlayStub({ service, operations }: CompiledSpec): string {
  const all = Object.entries(operations);
  const reads = all.filter(([, operation]) => effectOf(operation) === 'read');
  const writes = all.filter(([, operation]) => effectOf(operation) !== 'read');
  const lines = [
    ...reads.slice(0, MOST_LISTED_TOOLS).flatMap(declarationOf),
    ...leftOut(
      `Reads past the first ${MOST_LISTED_TOOLS}, since clients do badly with more tools.`,
      reads.slice(MOST_LISTED_TOOLS),
    ),
    ...leftOut('Writes. Check the effect and the arguments of each before you make it a tool.', writes),
  ];
  return `import { defineOverlay } from "specgate";
import { api } from ${quote(`../generated/${service.name}/operations.js`)};

/** Only the operations named here are tools. The descriptions began as the spec's, and the model reads them. */
export const overlay = defineOverlay({
  name: ${quote(service.name)},
  api,
  tools: {
${lines.map((line) => `    ${line}`.trimEnd()).join('\n')}
  },
});
`;
}

function leftOut(why: string, operations: readonly Keyed[]): string[] {
  return operations.length === 0
    ? []
    : ['', `// ${why}`, ...operations.flatMap(declarationOf).map((line) => `// ${line}`)];
}

function declarationOf([key, { name, method, summary, description, arguments: own }]: Keyed): string[] {
  const effect = effectOf({ method, name });
  const members = membersOf({
    operation: key,
    effect,
    description: clip(oneLine(summary ?? description ?? key), LONGEST_DESCRIPTION),
    arguments: effect === 'read' ? undefined : Object.keys(own),
  });
  return `${name.includes('-') ? quote(name) : name}: ${objectOf(members)},`.split('\n');
}
