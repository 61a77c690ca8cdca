/** Reads an operation's arguments back out of an address that the upstream gave: a next page, or a redirect. */
import { unescape as percentDecode } from 'node:querystring';
import { isObject, type JsonObject, type JsonSchema } from '../common/json.js';
import { splitTemplate } from '../http/path.js';
import type { Operation, ParameterLocation } from '../openapi/operation.js';

const DELIMITERS: Readonly<Record<string, string>> = { spaceDelimited: ' ', pipeDelimited: '|', tabDelimited: '\t' };

/** The flat argument that travels under this name. */
export function findArgument(operation: Operation, place: ParameterLocation, name: string): string | undefined {
  const entries = Object.entries(operation.arguments);
  return entries.find(([own, argument]) => argument.in === place && (argument.wireName ?? own) === name)?.[0];
}

/** What the operation does not declare is left out. */
export function readQueryArguments(operation: Operation, query: URLSearchParams): JsonObject {
  const entries = operation.parameters.flatMap(({ in: place, name: wireName, style, explode }) => {
    const name = place === 'query' ? findArgument(operation, place, wireName) : undefined;
    const schema = name && operation.arguments[name]?.schema;
    if (!schema) return [];
    if (schema.type === 'object') {
      const members = readMembers(wireName, schema, query);
      return members.length > 0 ? [[name, Object.fromEntries(members)]] : [];
    }
    const texts = query.getAll(wireName);
    if (texts.length === 0) return [];
    if (schema.type !== 'array') return [[name, convertText(texts.at(-1) ?? '', schema)]];
    const items = explode ? texts : texts.flatMap((text) => text.split(DELIMITERS[style] ?? ','));
    return [[name, items.map((item) => convertText(item, schema.items))]];
  });
  return Object.fromEntries(entries);
}

/** Those of `page[size]=10`, and of an exploded `size=10`. */
function readMembers(wireName: string, { properties }: JsonSchema, query: URLSearchParams): [string, unknown][] {
  const schemas = new Map(Object.entries(isObject(properties) ? properties : {}));
  return [...query].flatMap(([key, text]): [string, unknown][] => {
    const isNested = key.startsWith(`${wireName}[`) && key.endsWith(']');
    const member = isNested ? key.slice(wireName.length + 1, -1) : key;
    return isNested || schemas.has(key) ? [[member, convertText(text, schemas.get(member))]] : [];
  });
}

/** A text stays one where a number or a boolean would not be sent as the same text again. */
export function convertText(text: string, schema: unknown): unknown {
  const type = isObject(schema) ? schema.type : undefined;
  if (type === 'boolean' && (text === 'true' || text === 'false')) return text === 'true';
  const isNumber = (type === 'integer' || type === 'number') && /^-?\d/.test(text) && String(Number(text)) === text;
  return isNumber ? Number(text) : text;
}

/**
 * The path arguments, if a server might take `path` for this operation's. Servers overlook letter case, a last slash and
 * a format's suffix. With `isGreedy`, a text at the end takes slashes too, as the path of a file does.
 */
export function matchPath(operation: Operation, path: string, isGreedy: boolean): JsonObject | undefined {
  const pieces = splitTemplate(operation.path.replace(/\/?(\?.*)?$/, ''));
  const names = pieces
    .filter((_, index) => index % 2 === 1)
    .map((name) => findArgument(operation, 'path', name) ?? name);
  const schemas = names.map((name) => operation.arguments[name]?.schema);
  const takesRest = isGreedy && pieces.at(-1) === '' && schemas.at(-1)?.type === 'string';
  const source = pieces.map((piece, index) => {
    if (index % 2 === 0)
      return percentDecode(piece)
        .replace(/\/$/, pieces.length === 1 ? '' : '/')
        .replace(/[^\w/]/g, '\\$&');
    return takesRest && index === pieces.length - 2 ? '(.+)' : '([^/]+)';
  });
  const pattern = new RegExp(`^${source.join('')}(?:\\.\\w+)?/?$`, 'is');
  // Some servers decode a slash before they route, and others after.
  const keepingSlashes = path.replace(/%2f/gi, '%00');
  const match = pattern.exec(percentDecode(keepingSlashes)) ?? pattern.exec(percentDecode(path));
  const read = (index: number): unknown => convertText(match?.[index + 1]?.replaceAll('\0', '/') ?? '', schemas[index]);
  return match ? Object.fromEntries(names.map((name, index) => [name, read(index)])) : undefined;
}
