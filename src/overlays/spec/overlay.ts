/** Makes a tool of every operation in an archive. A start-up parses only the operations that it lists. */

import type { JsonObject } from '../../common/json.js';
import { lazy } from '../../common/lazy.js';
import type { Archive, IndexedOperation } from '../../openapi/archive.js';
import { compileValidators } from '../../openapi/compiled.js';
import { describeOperation } from '../../openapi/describe.js';
import type { Api, Operation } from '../../openapi/operation.js';
import type { Effect } from '../../policy/rules.js';
import type { CallContext, Overlay, Tool } from '../../tools/index.js';
import { createOperationTool } from '../../tools/operation-tool.js';
import { frontToolsOf, MOST_LISTED_TOOLS } from '../discovery/index.js';

export interface Serving {
  readonly allowWrites?: boolean;
  /** The operator has chosen the tools, so they are listed however many they are. */
  readonly narrowed?: boolean;
}

export function overlayOf(archive: Archive, { allowWrites, narrowed }: Serving): Overlay {
  const shared = { ...archive.service, loadValidators: compileValidators(async () => archive.readValidators()) };
  const allOperations = lazy(() =>
    Object.fromEntries(archive.operations.map((indexed) => [indexed.key, archive.readOperation(indexed)])),
  );
  const makeTool = (indexed: IndexedOperation): Tool => toolOf(indexed, archive.readOperation(indexed), shared);
  const tools: Record<string, Tool> = {};
  for (const indexed of archive.operations) tools[indexed.name] = new LazyTool(indexed, makeTool);

  return {
    name: shared.name,
    api: {
      ...shared,
      get operations(): Api['operations'] {
        return allOperations();
      },
    },
    setup: () => ({
      tools,
      writesBlocked: allowWrites ? undefined : '--spec serves only reads without --allow-writes',
      frontTools: (exposed) =>
        narrowed || exposed.length <= MOST_LISTED_TOOLS ? undefined : frontToolsOf(exposed, allOperations),
    }),
  };
}

function toolOf({ key, effect }: IndexedOperation, operation: Operation, shared: Omit<Api, 'operations'>): Tool {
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

  run(args: JsonObject, context: CallContext): Promise<unknown> {
    return this.#tool.run(args, context);
  }

  get #tool(): Tool {
    this.#made ??= this.make(this.indexed);
    return this.#made;
  }
}
