/** Makes a tool of every operation in an archive. A start-up parses only the operations that it lists. */
import { validatorsOf } from '../../../codegen/compiled.js';
import type { JsonObject } from '../../common/json.js';
import { lazy } from '../../common/lazy.js';
import type { Effect } from '../../policy/rules.js';
import { operationOf } from '../../tools/define-tool.js';
import type { CallContext, Overlay, Tool } from '../../tools/index.js';
import { toolOfOperation } from '../../tools/operation-tool.js';
import type { Api, Operation } from '../../wire/operation.js';
import type { Archive, IndexedOperation } from './archive.js';
import { descriptionOf, effectOf } from './describe.js';
import { frontToolsOf, MOST_LISTED_TOOLS } from './large-api.js';

export interface Serving {
  readonly allowWrites?: boolean;
  /** The operator has chosen the tools, so they are listed however many they are. */
  readonly narrowed?: boolean;
}

export function overlayOf(archive: Archive, { allowWrites, narrowed }: Serving): Overlay {
  const api = apiOf(archive);
  const tools = Object.fromEntries(archive.operations.map((indexed) => [indexed.name, new SpecTool(api, indexed)]));
  const operationNamed = (name: string): Operation => operationOf(api, tools[name]?.key ?? name);
  return {
    name: api.name,
    api,
    setup: () => ({
      tools,
      writesBlocked: allowWrites ? undefined : '--spec serves only reads without --allow-writes',
      frontTools: (exposed) =>
        narrowed || exposed.length <= MOST_LISTED_TOOLS ? undefined : frontToolsOf(exposed, operationNamed),
    }),
  };
}

function apiOf(archive: Archive): Api {
  const operations: Api['operations'] = {};
  for (const indexed of archive.operations) {
    Object.defineProperty(operations, indexed.key, {
      enumerable: true,
      get: lazy(() => archive.readOperation(indexed)),
    });
  }
  return { ...archive.service, operations, loadValidators: validatorsOf(async () => archive.readValidators()) };
}

/** Policy needs only the effect. All the rest waits until the tool is listed or called. */
class SpecTool implements Tool {
  readonly key: string;
  readonly effect: Effect;
  readonly idempotent: boolean;
  readonly #tool: () => Tool;

  constructor(api: Api, { key, name, method }: IndexedOperation) {
    this.key = key;
    this.effect = effectOf({ method, name });
    this.idempotent = this.effect === 'read' || method === 'PUT' || method === 'DELETE';
    this.#tool = lazy(() => {
      const operation = operationOf(api, key);
      const said = { effect: this.effect, description: descriptionOf(operation) };
      return toolOfOperation(
        { ...said, operation: key, arguments: Object.keys(operation.arguments) },
        { name: api.name, api },
      );
    });
  }

  get description(): string {
    return this.#tool().description;
  }

  get arguments(): Tool['arguments'] {
    return this.#tool().arguments;
  }

  run(args: JsonObject, context: CallContext): Promise<unknown> {
    return this.#tool().run(args, context);
  }
}
