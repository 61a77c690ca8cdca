/** What MCP clients and model APIs accept. One tool that breaks a limit can get a user's whole request refused. */
import { fingerprint } from '../common/fingerprint.js';
import { isObject, type JsonSchema } from '../common/json.js';

export const CLIENT_LIMITS = {
  toolName: /^[a-zA-Z][a-zA-Z0-9_-]{0,63}$/,
  /** Clients add a prefix of their own, so the names that we make up stay well short of 64. */
  madeNameLength: 40,
  /** Cursor allows 60 for the server's name and the tool's together, and ours is `specgate`. */
  listedNameLength: 51,
  argumentName: /^[a-zA-Z0-9_-]{1,64}$/,
  tools: 128,
  descriptionBytes: 2048,
} as const;

const KEPT_HEAD = 20;
const HASH_LENGTH = 6;
const UNPORTABLE_KEYWORDS = ['$schema', '$ref', '$defs', 'definitions', 'allOf', 'oneOf', 'nullable', 'readOnly'];
const BOUNDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'];

interface PublishedTool {
  readonly name: string;
  readonly description?: string;
  readonly inputSchema: JsonSchema;
}

/** The name as it is listed. A long one keeps its verb and its end, and a hash stands for its middle. */
export function fitToolName(name: string): string {
  const { listedNameLength: longest } = CLIENT_LIMITS;
  if (name.length <= longest) return name;
  const head = `${name.slice(0, KEPT_HEAD)}_${fingerprint(name).slice(0, HASH_LENGTH)}_`;
  return head + name.slice(head.length - longest);
}

/** Without lookaround, backreferences, named groups, `\p{…}` or a bare `[` in a class, and valid as Unicode. */
export function isPortablePattern(pattern: string): boolean {
  try {
    new RegExp(pattern, 'u');
  } catch {
    return false;
  }
  const plain = pattern.replace(/\\(.)/gs, (_, escaped: string) => (/[pPk1-9]/.test(escaped) ? '(?!' : 'x'));
  return !/\(\?(?!:)|\[[^\]]*\[/.test(plain);
}

export function isPortableNumber(value: unknown): boolean {
  return typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER;
}

/** Each limit that a `tools/list` answer breaks, with the tool and the place. */
export function findViolations(tools: readonly PublishedTool[]): string[] {
  const names = tools.map(({ name }) => name);
  return [
    ...(tools.length > CLIENT_LIMITS.tools ? [`more than ${CLIENT_LIMITS.tools} tools`] : []),
    ...names.filter((name, index) => names.indexOf(name) < index).map((name) => `${name}: the name is repeated`),
    ...tools.flatMap(toolViolations),
  ];
}

function toolViolations({ name, description = '', inputSchema: root }: PublishedTool): string[] {
  const argumentNames = Object.keys(isObject(root.properties) ? root.properties : {});
  const own = broken(name, {
    'the name is not portable': !CLIENT_LIMITS.toolName.test(name),
    'the name is too long for Cursor': name.length > CLIENT_LIMITS.listedNameLength,
    'the description is too long': Buffer.byteLength(description) > CLIENT_LIMITS.descriptionBytes,
    'the root is not a plain object': root.type !== 'object' || !isObject(root.properties) || 'anyOf' in root,
    'an argument name is not portable': !argumentNames.every((argument) => CLIENT_LIMITS.argumentName.test(argument)),
  });
  return [...own, ...schemaViolations(root, name)];
}

function schemaViolations(schema: unknown, place: string): string[] {
  if (!isObject(schema)) return [`${place}: the schema is not an object`];
  const { type, anyOf, items, pattern, additionalProperties: others } = schema;
  const properties = isObject(schema.properties) ? schema.properties : {};
  const required = Array.isArray(schema.required) ? schema.required : [];
  return [
    ...broken(place, {
      ...Object.fromEntries(UNPORTABLE_KEYWORDS.map((keyword) => [`${keyword} is not portable`, keyword in schema])),
      'it needs one type, or anyOf': typeof type !== 'string' && (type !== undefined || !Array.isArray(anyOf)),
      'the array has no items': type === 'array' && items === undefined,
      'the pattern is not portable': typeof pattern === 'string' && !isPortablePattern(pattern),
      'a bound is not a safe number': BOUNDS.some((bound) => bound in schema && !isPortableNumber(schema[bound])),
      'it requires a property that it does not list': required.some((name) => !Object.hasOwn(properties, name)),
    }),
    ...Object.entries(properties).flatMap(([name, property]) => schemaViolations(property, `${place}.${name}`)),
    ...(Array.isArray(anyOf) ? anyOf : []).flatMap((branch) => schemaViolations(branch, place)),
    ...(items === undefined ? [] : schemaViolations(items, `${place}[]`)),
    ...(isObject(others) ? schemaViolations(others, `${place}.*`) : []),
  ];
}

function broken(place: string, limits: Readonly<Record<string, boolean>>): string[] {
  return Object.entries(limits).flatMap(([limit, isBroken]) => (isBroken ? [`${place}: ${limit}`] : []));
}
