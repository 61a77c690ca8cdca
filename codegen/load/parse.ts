/** From text to data, and from a place in the data back to a line of the text. */
import { ConfigError, getMessage } from '../../src/common/errors.js';
import { toPointerStep } from '../../src/common/json-pointer.js';
import { LARGEST_SPEC_BYTES } from '../../src/openapi/compiled.js';
import type { SourceText } from './source.js';
import { Defect } from './spec-node.js';

const DEEPEST = 200;
/** What YAML aliases may expand a document to: so many times its own size, and so many characters more. */
const EXPANSION = { times: 10, more: 8 * 2 ** 20 };
/** What a value counts for, beside its text. */
const VALUE_SIZE = 4;

class TooLarge extends Error {}

export async function parse({ origin, text }: SourceText): Promise<unknown> {
  if (/^\s*</.test(text)) throw new ConfigError(`${origin} holds HTML or XML, not JSON or YAML.`);
  try {
    return asTree(await parseJsonOrYaml(text), findAllowance(text));
  } catch (error) {
    if (error instanceof TooLarge)
      throw new ConfigError(`${origin} is too large: ${error.message}. Use $ref in their place.`);
    const [reason = ''] = getMessage(error).split('\n');
    const [, message = reason, position = ''] = /^(.*) \((\d+:\d+)\)$/.exec(reason) ?? [];
    throw new ConfigError(`${origin}${position && `:${position}`}: This is not valid JSON or YAML: ${message}.`);
  }
}

/** No more than the size limit either, but enough for any text that has no alias. */
function findAllowance({ length }: string): number {
  return Math.min(length * EXPANSION.times + EXPANSION.more, Math.max(LARGEST_SPEC_BYTES, length * VALUE_SIZE));
}

/** JSON is YAML, and the YAML parser names the line of a mistake. `JSON.parse` is only the quick way. */
async function parseJsonOrYaml(text: string): Promise<unknown> {
  try {
    return JSON.parse(text);
  } catch {
    return (await import('@redocly/openapi-core')).parseYaml(text, { maxDepth: DEEPEST });
  }
}

/** Gives each YAML alias its own copy, so that a patch changes one place only and every walk ends. */
function asTree(document: unknown, allowance: number): unknown {
  const seen = new Set<object>();
  let left = allowance;
  const visit = (value: unknown, depth: number): unknown => {
    left -= typeof value === 'string' ? VALUE_SIZE + value.length : VALUE_SIZE;
    if (left < 0) throw new TooLarge(`its aliases expand to more than ${Math.floor(allowance / 2 ** 20)} MiB`);
    if (typeof value !== 'object' || value === null) return value;
    if (depth > DEEPEST) throw new Error(`it nests more than ${DEEPEST} levels deep`);
    const own = !seen.has(value) ? value : Array.isArray(value) ? [...value] : { ...value };
    seen.add(value);
    for (const [key, child] of Object.entries(own)) {
      if (!Array.isArray(own)) left -= key.length;
      const copy = visit(child, depth + 1);
      if (copy !== child) Reflect.set(own, key, copy);
    }
    return own;
  };
  return visit(document, 0);
}

/** Runs `read`, and turns a defect that it finds into an error that names the file and the line. */
export async function withPlaces<T>(source: SourceText, read: () => T | Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    throw error instanceof Defect ? new ConfigError(await located(source, error)) : error;
  }
}

export function toPointer(place: readonly string[]): string {
  return ['#', ...place.map(toPointerStep)].join('/');
}

/** `file:line:column: message (at pointer)`. What a patch or another file added is put at its nearest parent. */
export async function located({ origin, text }: SourceText, { place, message }: Defect): Promise<string> {
  const { getLineColLocation, Source } = await import('@redocly/openapi-core');
  const pointer = toPointer(place);
  const { start } = getLineColLocation({ source: new Source(origin, text), pointer, reportOnKey: true });
  return `${origin}:${start.line}:${start.col}: ${message} (at ${pointer})`;
}
