/** A new project's overlay: the chosen operations are tools, and every other operation waits in a comment. */

import { emitMembers, emitObject, quote } from '../../../codegen/emit/literal.js';
import { clip } from '../../common/text.js';
import type { CompiledSpec } from '../../openapi/compiled.js';
import { inferEffect } from '../../openapi/effect.js';
import type { Operation } from '../../openapi/operation.js';
import { MOST_LISTED_TOOLS } from '../../overlays/discovery/index.js';
import { oneLine } from '../../privacy/invisible.js';

type Keyed = readonly [key: string, operation: Operation];

const LONGEST_DESCRIPTION = 200;

export function overlayStub({ service, operations }: CompiledSpec, chosen: ReadonlySet<string>, url?: string): string {
  const all = Object.entries(operations);
  const others = all.filter(([key]) => !chosen.has(key));
  const isRead = ([, operation]: Keyed): boolean => inferEffect(operation) === 'read';
  const lines = [
    ...all.filter(([key]) => chosen.has(key)).flatMap(emitDeclaration),
    ...leftOut(`The other reads. Clients do badly with more than ${MOST_LISTED_TOOLS} tools.`, others.filter(isRead)),
    ...leftOut(
      'Writes. Check the effect and the arguments of each before you make it a tool.',
      others.filter((other) => !isRead(other)),
    ),
  ];
  const fetchedFrom = url
    ? `  // Credentials go to no other origin, unless --base-url names it.\n  specUrl: ${quote(url)},\n`
    : '';
  return `import { defineOverlay } from "specgate";
import { api } from ${quote(`../generated/${service.name}/operations.js`)};

/** Only the operations named here are tools. The descriptions began as the spec's, and the model reads them. */
export const overlay = defineOverlay({
  name: ${quote(service.name)},
  api,
${fetchedFrom}  tools: {
${lines.map((line) => `    ${line}`.trimEnd()).join('\n')}
  },
});
`;
}

function leftOut(why: string, operations: readonly Keyed[]): string[] {
  return operations.length === 0
    ? []
    : ['', `// ${why}`, ...operations.flatMap(emitDeclaration).map((line) => `// ${line}`)];
}

function emitDeclaration([key, operation]: Keyed): string[] {
  const { name, summary, description, arguments: own } = operation;
  const effect = inferEffect(operation);
  const members = emitMembers({
    operation: key,
    effect,
    description: clip(oneLine(summary ?? description ?? key), LONGEST_DESCRIPTION),
    arguments: effect === 'read' ? undefined : Object.keys(own),
  });
  return `${name.includes('-') ? quote(name) : name}: ${emitObject(members)},`.split('\n');
}
