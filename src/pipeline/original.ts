/** Reads what a write is about to replace, by calling the tool that reads the same URL. */
import { isUtf8 } from 'node:buffer';
import { CallError } from '../common/errors.js';
import { parseExactJson } from '../common/exact-json.js';
import { isObject, type JsonObject } from '../common/json.js';
import { memoized } from '../common/lazy.js';
import type { RequestInput } from '../http/connection.js';
import { splitTemplate } from '../http/path.js';
import { decodeText, findBodyType, getHeader, type HttpResponse } from '../http/response.js';
import type { Operation } from '../openapi/operation.js';
import { holdsText, REPLACEMENT } from '../privacy/mask.js';
import type { MaskResource } from '../privacy/restore/restore.js';
import type { LoadedOverlay } from '../tools/overlay.js';
import type { RegisteredTool } from '../tools/registry.js';
import { readResult } from '../tools/responses.js';
import type { Invocation } from './invocation.js';
import { createCallRedactor } from './mask.js';
import { getAt } from './repair.js';
import type { Services } from './services.js';

export interface Original {
  /** It is not masked, and has the form of the write's body: without an envelope, and a text as that text. */
  readonly resource: unknown;
  /** `mask(resource)` is what a model or a person may see. */
  readonly mask: MaskResource;
  readonly url?: string;
  readonly etag?: string;
  /** Whether the answer had bytes that are not valid text, and so lost them. */
  readonly hasLostBytes: boolean;
  /** The resource with each number that a double would change as an `ExactNumber`. */
  parseExactly(): unknown;
}

export type MayRead = (reader: RegisteredTool, args: JsonObject, invocation: Invocation) => Promise<boolean>;

const ENVELOPES = ['data', 'result', 'item'];
/** A forge reads a file at a `ref`, and writes it to a `branch`. */
const REVISIONS = ['ref', 'branch'];

/** The read is a call like any other, with its own decision and audit line. Nothing if no tool can make it. */
export async function readOriginal(
  write: RegisteredTool,
  input: RequestInput,
  invocation: Invocation,
  mayRead?: MayRead,
): Promise<Original | undefined> {
  const { services } = invocation;
  const readers = listToolsAtPath(write, services).filter(
    ({ definition }) => definition.effect === 'read' && definition.getOperation?.().method === 'GET',
  );
  const reader = readers.find((tool) => invocation.canUse(tool.name));
  const [writing, reading] = [write.definition.getOperation?.(), reader?.definition.getOperation?.()];
  if (!reader || !writing || !reading) return undefined;

  const args = buildReadArguments(reader, reading, writing, input);
  if (mayRead && !(await mayRead(reader, args, invocation))) return undefined;
  const { response } = await invocation.invoke(reader.name, args);
  if (response?.status !== 200) throw new CallError('UPSTREAM_ERROR', 'The answer is not the resource.');
  const whole = await readResult(response, reading, { writes: false, marks: reader.definition.result, notice() {} });
  const redactor = createCallRedactor(reader, args, invocation);
  const mask: MaskResource = (value, onMask) => redactor.data(value, reader.definition.result, onMask).value;
  const key = isObject(whole) ? findEnvelope(whole, input.body) : undefined;
  const source = {
    url: response.url,
    etag: getHeader(response, 'etag'),
    hasLostBytes: !isUtf8(response.bytes) && holdsText(whole, (text) => text.includes(REPLACEMENT)),
    parseExactly: () => getAt(parseResponseExactly(response), key === undefined ? [] : [key]),
  };
  if (key === undefined || !isObject(whole)) return { ...source, resource: whole, mask };
  return {
    ...source,
    resource: whole[key],
    mask(value, onMask) {
      const shown = mask({ ...whole, [key]: value }, ({ path: [first, ...path], ...masked }) => {
        if (first === key) onMask?.({ ...masked, path });
      });
      return isObject(shown) ? shown[key] : undefined;
    },
  };
}

/** Nothing for an answer that is not JSON. */
function parseResponseExactly(response: HttpResponse): unknown {
  try {
    return parseExactJson(decodeText(response.bytes, findBodyType(response).charset));
  } catch {
    return undefined;
  }
}

/** The key under which an answer holds what the write takes bare. */
function findEnvelope(whole: JsonObject, body: unknown): string | undefined {
  if (typeof body === 'string') return Object.hasOwn(whole, 'mediaType') ? 'text' : undefined;
  if (isObject(body) && Object.keys(body).some((key) => Object.hasOwn(whole, key))) return undefined;
  const keys = Object.keys(whole);
  return (keys.length === 1 ? keys : ENVELOPES).find((key) => typeof whole[key] === 'object');
}

function buildReadArguments(
  { definition }: RegisteredTool,
  reading: Operation,
  writing: Operation,
  input: RequestInput,
): JsonObject {
  const [readPath, writePath] = [splitTemplate(reading.path), splitTemplate(writing.path)];
  const stated = { ...(isObject(input.body) && input.body), ...input.query };
  const entries = Object.entries(reading.arguments).map(([name, { in: place, wireName = name, required }]) => {
    const findValue = (): unknown => {
      if (place === 'path') return input.path?.[writePath[readPath.indexOf(wireName)] ?? ''];
      if (place === 'cookie') return input.cookie?.[wireName];
      if (place === 'header') return /^(?:if-|content-)/i.test(wireName) ? undefined : input.header?.[wireName];
      if (REVISIONS.includes(wireName)) return REVISIONS.map((key) => stated[key]).find(Boolean);
      return required ? stated[wireName] : input.query?.[wireName];
    };
    return [definition.rename?.[name] ?? name, findValue()] as const;
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Whether the API takes what this tool reads back at the same URL. A POST of one item only adds to it. */
export function isWritable(tool: RegisteredTool, services: Services): boolean {
  return listToolsAtPath(tool, services).some((other) => {
    const operation = other.definition.getOperation?.();
    if (!operation || services.policy.findBlock(other) !== undefined) return false;
    const takesList = Object.values(operation.arguments).some(
      (argument) => argument.in === 'payload' && argument.schema.type === 'array',
    );
    return operation.method === 'PUT' || operation.method === 'PATCH' || (operation.method === 'POST' && takesList);
  });
}

function listToolsAtPath(tool: RegisteredTool, services: Services): readonly RegisteredTool[] {
  const path = findPathShape(tool);
  return (path !== undefined && indexByPath(tool.overlay, services).get(path)) || [];
}

const indexByPath = memoized((overlay: LoadedOverlay, { registry }: Services): Map<string, RegisteredTool[]> => {
  const index = new Map<string, RegisteredTool[]>();
  for (const tool of registry.tools) {
    const path = tool.overlay === overlay ? findPathShape(tool) : undefined;
    if (path !== undefined) index.set(path, [...(index.get(path) ?? []), tool]);
  }
  return index;
});

/** Two operations may call the parameters of one path by different names. */
function findPathShape({ definition }: RegisteredTool): string | undefined {
  return definition.getOperation?.().path.replace(/\{[^}]*\}/g, '{}');
}
