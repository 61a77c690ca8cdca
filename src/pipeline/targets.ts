/** No redirect, path value or parameter may do what a call could not: reach another operation, or act as another user. */
import { unescape as percentDecode } from 'node:querystring';
import { CallError } from '../common/errors.js';
import { isObject, type JsonObject } from '../common/json.js';
import { memoized } from '../common/lazy.js';
import { foldCase } from '../common/text.js';
import type { Credential } from '../http/credentials.js';
import { LONGEST_PATH } from '../http/redirect.js';
import type { HttpRequest } from '../http/request.js';
import type { Operation } from '../openapi/operation.js';
import { refuseOtherValue, resolvePin } from '../policy/constraints.js';
import { Denial } from '../policy/denial.js';
import { findOtherRoutes } from '../policy/other-routes.js';
import { findPathBelow } from '../policy/scope.js';
import { selects } from '../policy/selector.js';
import { getOperation } from '../tools/define-tool.js';
import type { LoadedOverlay } from '../tools/overlay.js';
import type { RegisteredTool } from '../tools/registry.js';
import { matchPath, readQueryArguments } from '../tools/url-arguments.js';
import type { Invocation, PlannedRequest } from './invocation.js';
import type { Services } from './services.js';

interface Target {
  readonly operation: Operation;
  readonly args: JsonObject;
  /** Decoded, and below the base URL. */
  readonly path: string;
}

interface Sent {
  readonly request: HttpRequest;
  readonly writes: boolean;
}

/** `request` lies below `baseUrl`. An address that is no operation's, such as a download's, has no rule against it. */
export async function mayFollow(request: HttpRequest, baseUrl: string, invocation: Invocation): Promise<boolean> {
  const overlay = invocation.tool?.overlay;
  const api = overlay?.definition.api;
  if (!overlay || !api || (await findOtherUser(overlay, request, invocation))) return false;
  const path = (request.origin + request.path).slice(baseUrl.length);
  const operations = Object.values(api.operations).filter(
    ({ method }) => method === request.method || method === 'GET',
  );
  const findTargets = (isGreedy: boolean): Target[] =>
    operations.flatMap((operation) => readTarget(operation, path, request, isGreedy) ?? []);
  const exact = findTargets(false);
  for (const target of exact.length > 0 ? exact : findTargets(true)) {
    if (!(await mayReach(overlay, target, { request, writes: false }, invocation))) return false;
  }
  return true;
}

/** Refuses a request that a server could take for another operation's, unless that call would be allowed as well. */
export async function refuseOtherRoutes(
  { overlay, operation, request, baseUrl }: PlannedRequest,
  writes: boolean,
  invocation: Invocation,
): Promise<void> {
  const { api } = overlay.definition;
  if (!api) return;
  const others = findOtherRoutes(api, operation, findPathBelow(baseUrl, request) ?? request.path);
  for (const { key, path } of others) {
    const target = path.length <= LONGEST_PATH && readTarget(getOperation(api, key), path, request, true);
    if (target && (await mayReach(overlay, target, { request, writes }, invocation))) continue;
    const cause = `A server could take these path values for ${key}, and that operation has rules of its own.`;
    const advice = 'Nothing was sent. Give each path argument one plain name or id, or call that operation itself.';
    throw new Denial('WRITE_BLOCKED', `${cause} ${advice}`, `the policy on ${key}`);
  }
}

/** Gitea and GitLab let a parameter `sudo` beat the header of that name, and the call would then be anyone's. */
export async function refuseOtherUser({ overlay, request }: PlannedRequest, invocation: Invocation): Promise<void> {
  const found = await findOtherUser(overlay, request, invocation);
  if (!found) return;
  const [name, { origin }] = found;
  const cause = `The operator has fixed as whom this call is made, and "${name}" would change that.`;
  throw new Denial('ARGUMENT_PINNED', `${cause} Call again without it. Nothing was sent.`, origin);
}

async function findOtherUser(
  overlay: LoadedOverlay,
  request: HttpRequest,
  { services }: Invocation,
): Promise<[name: string, credential: Credential] | undefined> {
  const impersonations = services.upstreams.get(overlay)?.connection.authenticator.impersonations;
  if (!impersonations?.size) return undefined;
  const { Query, Body } = (await (await import('../policy/question.js')).describeRequest(request, {})).values;
  const keys = [Query, Body].flatMap((fields) => (isObject(fields) ? Object.keys(fields) : []));
  // A form may spell it `sudo[]`.
  const names = new Set(keys.map((key) => foldCase(key.match(/[^\s[\]]+/)?.[0] ?? '')));
  return [...impersonations].find(([name]) => names.has(foldCase(name)));
}

function readTarget(operation: Operation, path: string, { query }: HttpRequest, isGreedy: boolean): Target | undefined {
  const inPath = matchPath(operation, path, isGreedy);
  if (!inPath) return undefined;
  const args = { ...readQueryArguments(operation, new URLSearchParams(query)), ...inPath };
  return { operation, args, path: percentDecode(path) || '/' };
}

async function mayReach(overlay: LoadedOverlay, target: Target, sent: Sent, invocation: Invocation): Promise<boolean> {
  const tools = indexByOperation(overlay, invocation.services).get(formatKey(target.operation)) ?? [];
  const verdicts = await Promise.all(tools.map((tool) => isAllowed(tool, target, sent, invocation)));
  return verdicts.length > 0 && !verdicts.includes(false);
}

async function isAllowed(
  tool: RegisteredTool,
  { operation, args, path }: Target,
  { request, writes }: Sent,
  invocation: Invocation,
): Promise<boolean> {
  const { services, caller } = invocation;
  const { effect, result } = tool.definition;
  const isSameTool = tool === invocation.tool;
  // The answer is masked as that of the tool which was called.
  if (!isSameTool && (result?.private || operation.secretFields)) return false;
  if ((effect !== 'read' && !writes) || services.policy.findBlock(tool, caller) !== undefined) return false;

  const { pins, required, check } = services.policy.getConstraints(tool);
  // A body is not read back into arguments, so nothing may depend on it.
  if (request.body !== undefined && (pins.size > 0 || services.policy.explain(tool).dependsOn)) return false;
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
  if (!invocation.session.isDryRun) await services.policy.remember(call);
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
