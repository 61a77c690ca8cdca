/** Makes a tool of every operation in an archive. A start-up parses only the operations that it lists. */

import type { JsonObject } from '../../common/json.js';
import { lazy, memoized } from '../../common/lazy.js';
import type { Archive, IndexedOperation } from '../../openapi/archive.js';
import { compileValidators } from '../../openapi/compiled.js';
import { describeOperation } from '../../openapi/describe.js';
import type { Effect } from '../../openapi/effect.js';
import type { Api, Operation } from '../../openapi/operation.js';
import type { ResultShape } from '../../openapi/result-shapes.js';
import type { OperationSettings } from '../../settings/api.js';
import type { CallContext, Overlay, Tool } from '../../tools/index.js';
import { createOperationTool } from '../../tools/operation-tool.js';
import { DISCOVERY_TOOLS, MOST_LISTED_TOOLS } from '../discovery/index.js';

const NOTHING_DECLARED: OperationSettings = {};

interface Serving {
  /** In variables, messages and the command line. */
  readonly name: string;
  /** Put before its tool names in rules, and when several upstreams are served. */
  readonly prefix: string;
  /** By operation key. */
  readonly declarations: ReadonlyMap<string, OperationSettings>;
  /** In lower case. The operator fills these, so the model is not asked for them. */
  readonly givenHeaders: readonly string[];
  readonly writesBlocked?: string;
}

export function createSpecOverlay(archive: Archive, serving: Serving): Overlay {
  const { name, prefix, declarations, givenHeaders, writesBlocked } = serving;
  const readOperation = memoized((indexed: IndexedOperation) =>
    withoutHeaders(archive.readOperation(indexed), givenHeaders),
  );
  const listOperations = lazy(() => {
    const operations: Api['operations'] = {};
    for (const indexed of archive.operations) {
      Object.defineProperty(operations, indexed.key, { enumerable: true, get: () => readOperation(indexed) });
    }
    return operations;
  });
  const shared = { ...archive.service, name, loadValidators: compileValidators(async () => archive.readValidators()) };
  const makeTool = (indexed: IndexedOperation, declared: OperationSettings): Tool =>
    createTool(indexed, readOperation(indexed), declared, shared);
  const tools: Record<string, Tool> = {};
  for (const indexed of archive.operations) {
    tools[chooseName(indexed, archive)] = new LazyTool(
      indexed,
      declarations.get(indexed.key) ?? NOTHING_DECLARED,
      makeTool,
    );
  }
  const readShapes = lazy(archive.readResultShapes);
  const listKeys = lazy(() => new Map(archive.operations.map(({ name, key }) => [name, key])));
  function getResultShape(operation: string): ResultShape {
    const { shapes, results } = readShapes();
    return { shapes, places: results[listKeys().get(operation) ?? ''] ?? [] };
  }

  return {
    name,
    prefix,
    api: {
      ...shared,
      get operations(): Api['operations'] {
        return listOperations();
      },
    },
    setup: () => ({ tools, searchable: true, getResultShape, writesBlocked }),
  };
}

function withoutHeaders(operation: Operation, names: readonly string[]): Operation {
  if (names.length === 0) return operation;
  const kept = Object.entries(operation.arguments).filter(
    ([name, { in: place, wireName = name }]) => place !== 'header' || !names.includes(wireName.toLowerCase()),
  );
  return { ...operation, arguments: Object.fromEntries(kept) };
}

/** In a large API, an operation gives way to a discovery tool of its name. */
function chooseName({ name }: IndexedOperation, { operations }: Archive): string {
  if (operations.length <= MOST_LISTED_TOOLS || !DISCOVERY_TOOLS.includes(name)) return name;
  let free = name;
  while (operations.some((other) => other.name === free)) free = `api_${free}`;
  return free;
}

function createTool(
  { key, effect }: IndexedOperation,
  operation: Operation,
  declared: OperationSettings,
  shared: Omit<Api, 'operations'>,
): Tool {
  const { description = describeOperation(operation), advice, result } = declared;
  const names = Object.keys(operation.arguments).filter((name) => declared.arguments?.includes(name) ?? true);
  return createOperationTool(
    {
      operation: key,
      effect: declared.effect ?? effect,
      description,
      arguments: names,
      private: declared.private,
      advice,
      result,
    },
    { name: shared.name, api: { ...shared, operations: { [key]: operation } } },
  );
}

/** Policy needs only the effect, and what the operator declares. All the rest waits until the tool is listed or called. */
class LazyTool implements Tool {
  readonly effect: Effect;
  #made?: Tool;

  constructor(
    private readonly indexed: IndexedOperation,
    private readonly declared: OperationSettings,
    private readonly make: (indexed: IndexedOperation, declared: OperationSettings) => Tool,
  ) {
    this.effect = declared.effect ?? indexed.effect;
  }

  get idempotent(): boolean {
    return this.declared.idempotent ?? (this.effect === 'read' || /^(PUT|DELETE) /.test(this.indexed.key));
  }

  get approval(): Tool['approval'] {
    return this.declared.approval;
  }

  get private(): Tool['private'] {
    return this.declared.private;
  }

  get result(): Tool['result'] {
    return this.declared.result;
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
    this.#made ??= this.make(this.indexed, this.declared);
    return this.#made;
  }
}
