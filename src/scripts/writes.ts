/** Which of a script's writes took effect, told briefly enough that a thousand of them fit in a result. */
import { CallError } from '../common/errors.js';
import { isObject, type JsonObject } from '../common/json.js';
import { clip } from '../common/text.js';
import { MASK } from '../privacy/mask.js';
import type { RegisteredTool } from '../tools/registry.js';

export interface Write {
  readonly tool: RegisteredTool;
  readonly args: unknown;
  readonly outcome: 'made' | 'unknown' | 'failed';
}

const LONGEST_VALUE = 60;
const LONGEST_LIST = 12_000;

export function classifyFailure(error: unknown): Write['outcome'] {
  if (!(error instanceof CallError)) return 'unknown';
  return error.code === 'OUTCOME_UNKNOWN' || error.code === 'INTERNAL_ERROR' || (error.status ?? 0) >= 500
    ? 'unknown'
    : 'failed';
}

/** For each tool: the arguments that all its calls share, then those of each call. */
export function listWrites(writes: readonly Write[], outcome: Write['outcome']): JsonObject[] {
  const chosen = writes.filter((write) => write.outcome === outcome);
  return [...new Set(chosen.map(({ tool }) => tool))].map((tool) => {
    const calls = chosen.filter((write) => write.tool === tool).map(summarize);
    const isShared = ([name, value]: [string, unknown]): boolean => calls.every((call) => call[name] === value);
    const shared = Object.fromEntries(Object.entries(calls[0] ?? {}).filter(isShared));
    const each = calls.map((call) =>
      Object.fromEntries(Object.entries(call).filter(([name]) => !Object.hasOwn(shared, name))),
    );
    return {
      tool: tool.name,
      count: calls.length,
      arguments: shared,
      ...(calls.length > 1 && { each: fitList(each) }),
    };
  });
}

function summarize({ tool, args }: Write): JsonObject {
  const shorten = (value: unknown): unknown => {
    const text = typeof value === 'object' ? JSON.stringify(value) : value;
    return typeof text === 'string' ? clip(text, LONGEST_VALUE) : text;
  };
  const entries = Object.entries(isObject(args) ? args : {});
  return Object.fromEntries(
    entries.map(([name, value]) => [name, tool.definition.private?.includes(name) ? MASK : shorten(value)]),
  );
}

/** Every call stays in the list. When that is too long, each keeps only its shortest values, which are its ids. */
function fitList(calls: readonly JsonObject[]): readonly JsonObject[] {
  const measure = (name: string): number => JSON.stringify(calls.map((call) => call[name])).length;
  const names = [...new Set(calls.flatMap(Object.keys))].sort((one, other) => measure(one) - measure(other));
  for (let count = names.length; ; count--) {
    const list = calls.map((call) => Object.fromEntries(names.slice(0, count).map((name) => [name, call[name]])));
    if (count <= 1 || JSON.stringify(list).length <= LONGEST_LIST) return list;
  }
}
