/** Makes a tool of every operation in an archive. A start-up parses only the operations that it lists. */

import type { JsonObject } from '../../common/json.js';
import { lazy } from '../../common/lazy.js';
import type { Archive, IndexedOperation } from '../../openapi/archive.js';
import { compileValidators } from '../../openapi/compiled.js';
import { describeOperation } from '../../openapi/describe.js';
import type { Effect } from '../../openapi/effect.js';
import type { Api, Operation } from '../../openapi/operation.js';
import type { CallContext, Overlay, Tool } from '../../tools/index.js';
import { createOperationTool } from '../../tools/operation-tool.js';
import { DISCOVERY_TOOLS, MOST_LISTED_TOOLS } from '../discovery/index.js';

export interface Serving {
  /** In variables, messages and the command line. */
  readonly name: string;
  /** Put before its tool names in rules, and when several upstreams are served. */
  readonly prefix: string;
  readonly allowWrites?: boolean;
}

export function createSpecOverlay(archive: Archive, { name, prefix, allowWrites }: Serving): Overlay {
  const shared = { ...archive.service, name, loadValidators: compileValidators(async () => archive.readValidators()) };
  const readOperations = lazy(() =>
    Object.fromEntries(archive.operations.map((indexed) => [indexed.key, archive.readOperation(indexed)])),
  );
  const makeTool = (indexed: IndexedOperation): Tool => createTool(indexed, archive.readOperation(indexed), shared);
  const tools: Record<string, Tool> = {};
  for (const indexed of archive.operations) tools[chooseName(indexed, archive)] = new LazyTool(indexed, makeTool);

  return {
    name,
    prefix,
    api: {
      ...shared,
      get operations(): Api['operations'] {
        return readOperations();
      },
    },
    setup: () => ({
      tools,
      searchable: true,
      writesBlocked: allowWrites ? undefined : '--spec serves only reads without --allow-writes',
    }),
  };
}

/** In a large API, an operation gives way to a discovery tool of its name. */
function chooseName({ name }: IndexedOperation, { operations }: Archive): string {
  if (operations.length <= MOST_LISTED_TOOLS || !DISCOVERY_TOOLS.includes(name)) return name;
  let free = name;
  while (operations.some((other) => other.name === free)) free = `api_${free}`;
  return free;
}

function createTool({ key, effect }: IndexedOperation, operation: Operation, shared: Omit<Api, 'operations'>): Tool {
  return createOperationTool(
    { operation: key, effect, description: describeOperation(operation), arguments: Object.keys(operation.arguments) },
    { name: shared.name, api: { ...shared, operations: { [key]: operation } } },
  );
}

/** Policy needs only the effect. All the rest waits until the tool is listed or called. */
class LazyTool implements Tool {
  readonly effect: Effect;
  #made?: Tool;

  constructor(
    private readonly indexed: IndexedOperation,
    private readonly make: (indexed: IndexedOperation) => Tool,
  ) {
    this.effect = indexed.effect;
  }

  get idempotent(): boolean {
    return this.effect === 'read' || /^(PUT|DELETE) /.test(this.indexed.key);
  }

  get description(): string {
    return this.#tool.description;
  }

  get arguments(): Tool['arguments'] {
    return this.#tool.arguments;
  }

  get getOperation(): Tool['getOperation'] {
    return this.#tool.getOperation;
  }

  get plan(): Tool['plan'] {
    return this.#tool.plan;
  }

  run(args: JsonObject, context: CallContext): Promise<unknown> {
    return this.#tool.run(args, context);
  }

  get #tool(): Tool {
    this.#made ??= this.make(this.indexed);
    return this.#made;
  }
}
