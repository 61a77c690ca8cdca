/** A redirect must not do what a call could not, so its target is judged as a call of the tools that it reaches. */
import { CallError } from '../common/errors.js';
import type { JsonObject } from '../common/json.js';
import { memoized } from '../common/lazy.js';
import type { HttpRequest } from '../http/request.js';
import type { Api, Operation } from '../openapi/operation.js';
import { refuseOtherValue, resolvePin } from '../policy/constraints.js';
import { findDecodedPath } from '../policy/scope.js';
import { selects } from '../policy/selector.js';
import type { LoadedOverlay } from '../tools/overlay.js';
import type { RegisteredTool } from '../tools/registry.js';
import { matchPath, readQueryArguments } from '../tools/url-arguments.js';
import type { Invocation } from './invocation.js';
import type { Services } from './services.js';

interface Target {
  readonly operation: Operation;
  readonly args: JsonObject;
}

/** `request` lies below `baseUrl`. An address that is no operation's, such as a download's, has no rule against it. */
export async function mayFollow(request: HttpRequest, baseUrl: string, invocation: Invocation): Promise<boolean> {
  const { tool, services } = invocation;
  const api = tool?.overlay.definition.api;
  if (!api) return false;
  const path = (request.origin + request.path).slice(baseUrl.length);
  const exact = findTargets(api, request, path, false);
  for (const { operation, args } of exact.length > 0 ? exact : findTargets(api, request, path, true)) {
    const tools = indexByOperation(tool.overlay, services).get(formatKey(operation)) ?? [];
    const verdicts = await Promise.all(
      tools.map((target) => isAllowed(target, { operation, args }, findDecodedPath(baseUrl, request), invocation)),
    );
    if (verdicts.length === 0 || verdicts.includes(false)) return false;
  }
  return true;
}

function findTargets(api: Api, { method, query }: HttpRequest, path: string, isGreedy: boolean): Target[] {
  return Object.values(api.operations).flatMap((operation) => {
    const inPath = (operation.method === method || operation.method === 'GET') && matchPath(operation, path, isGreedy);
    if (!inPath) return [];
    return { operation, args: { ...readQueryArguments(operation, new URLSearchParams(query)), ...inPath } };
  });
}

async function isAllowed(
  tool: RegisteredTool,
  { operation, args }: Target,
  path: string,
  invocation: Invocation,
): Promise<boolean> {
  const { services, caller } = invocation;
  const { effect, result } = tool.definition;
  const isSameTool = tool === invocation.tool;
  // The answer is masked as that of the tool which was called.
  if (!isSameTool && (result?.private || operation.secretFields)) return false;
  if (effect !== 'read' || services.policy.findBlock(tool, caller) !== undefined) return false;

  const { pins, required, check } = services.policy.getConstraints(tool);
  try {
    const own = [...pins].map(([name, pin]) => [name, { ...pin, value: resolvePin(pin, caller) }] as const);
    for (const [name, pin] of own) {
      const place = operation.arguments[name]?.in;
      // Headers and cookies go along unchanged.
      if (!(isSameTool && (place === 'header' || place === 'cookie'))) refuseOtherValue(name, args[name] ?? null, pin);
    }
    check({ ...args, ...Object.fromEntries(own.map(([name, { value }]) => [name, value])) }, [], caller);
  } catch (error) {
    if (error instanceof CallError) return false;
    throw error;
  }
  // An argument that goes by another name in the tool cannot be judged.
  const isRenamed = Object.keys(tool.definition.arguments).some((name) => !Object.hasOwn(operation.arguments, name));
  if (isRenamed && required.size > 0) return false;
  const call = { tool, args, caller, connection: invocation.session.connection, findPath: () => path };
  const isUncounted = services.policy
    .getLimits(tool)
    .some((limit) => !(invocation.tool && selects(limit, invocation.tool)));
  if (isUncounted || (await services.policy.decide(call)).decision !== 'allow') return false;
  await services.policy.remember(call);
  return true;
}

const indexByOperation = memoized((overlay: LoadedOverlay, { registry }: Services): Map<string, RegisteredTool[]> => {
  const index = new Map<string, RegisteredTool[]>();
  for (const tool of registry.tools) {
    const operation = tool.overlay === overlay && tool.definition.getOperation?.();
    if (operation) index.set(formatKey(operation), [...(index.get(formatKey(operation)) ?? []), tool]);
  }
  return index;
});

function formatKey({ method, path }: Operation): string {
  return `${method} ${path}`;
}
