/** Which of a script's writes took effect, told briefly enough that a thousand of them fit in a result. */

import { CallError } from '../common/errors.js';
import { stringifyJson } from '../common/exact-json.js';
import { isObject, type JsonObject } from '../common/json.js';
import { mapValues } from '../common/records.js';
import { cutAt } from '../common/text.js';
import { MASK } from '../privacy/mask.js';
import type { RegisteredTool } from '../tools/registry.js';

export interface Write {
  readonly tool: RegisteredTool;
  readonly args: unknown;
  readonly outcome: 'made' | 'unknown' | 'failed';
}

/** The lengths to which values are shortened, in turn, until the list fits. */
const WIDTHS = [200, 60, 24];

export function classifyFailure(error: unknown): Write['outcome'] {
  if (!(error instanceof CallError)) return 'unknown';
  return error.code === 'OUTCOME_UNKNOWN' || error.code === 'INTERNAL_ERROR' || (error.status ?? 0) >= 500
    ? 'unknown'
    : 'failed';
}

/** For each tool: the arguments that all its calls share, then those of each call. `room` is in characters of JSON. */
export function listWrites(writes: readonly Write[], outcome: Write['outcome'], room: number): JsonObject[] {
  const chosen = writes.filter((write) => write.outcome === outcome);
  const groups = [...new Set(chosen.map(({ tool }) => tool))].map((tool) => ({
    tool: tool.name,
    calls: chosen.filter((write) => write.tool === tool).map(readArguments),
  }));
  // The smaller groups go first, and leave what they do not need to the larger.
  const listed = new Map<string, JsonObject>();
  let left = room;
  for (const { tool, calls } of groups.toSorted((one, other) => one.calls.length - other.calls.length)) {
    const group = fitGroup(tool, calls, left / (groups.length - listed.size));
    left -= measure(group) + 1;
    listed.set(tool, group);
  }
  return groups.map(({ tool }) => listed.get(tool)).filter(isObject);
}

function readArguments({ tool, args }: Write): JsonObject {
  const flatten = (value: unknown): unknown =>
    typeof value === 'object' && value !== null ? stringifyJson(value) : value;
  return mapValues(isObject(args) ? args : {}, (value, name) =>
    tool.definition.private?.includes(name) ? MASK : flatten(value),
  );
}

/** Values get shorter first. Then each call keeps only the values that best tell it apart, and then the earliest calls go. */
function fitGroup(tool: string, calls: readonly JsonObject[], room: number): JsonObject {
  const [first = {}] = calls;
  const shared = Object.keys(first).filter((name) => calls.every((call) => call[name] === first[name]));
  const own = rankNames(calls, shared);
  const describe = (width: number, names: readonly string[], notListed = 0): JsonObject => ({
    tool,
    count: calls.length,
    arguments: pick(first, shared, width),
    ...(notListed > 0 && { notListed: `the first ${notListed}` }),
    ...(names.length > 0 && { each: calls.slice(notListed).map((call) => pick(call, names, width)) }),
  });
  function* listForms(): Generator<JsonObject> {
    for (const width of WIDTHS) yield describe(width, own);
    const width = Math.min(...WIDTHS);
    for (let count = own.length >> 1; count > 0; count >>= 1) yield describe(width, own.slice(0, count));
    for (let kept = Math.floor(calls.length * 0.9); kept > 0; kept = Math.floor(kept * 0.9))
      yield describe(width, own.slice(0, 1), calls.length - kept);
  }
  for (const form of listForms()) if (measure(form) <= room) return form;
  return { tool, count: calls.length };
}

/** The names under which the calls differ most, and of those the ones with the shortest values, which are ids. */
function rankNames(calls: readonly JsonObject[], shared: readonly string[]): string[] {
  const columns = new Map<string, unknown[]>();
  for (const [name, value] of calls.flatMap(Object.entries)) {
    if (!columns.has(name)) columns.set(name, []);
    columns.get(name)?.push(value);
  }
  return [...columns]
    .filter(([name]) => !shared.includes(name))
    .map(([name, values]) => ({ name, distinct: new Set(values).size, size: measure(values) }))
    .sort((one, other) => other.distinct - one.distinct || one.size - other.size)
    .map(({ name }) => name);
}

function pick(call: JsonObject, names: readonly string[], width: number): JsonObject {
  const kept = new Set(names);
  const entries = Object.entries(call).filter(([name]) => kept.has(name));
  return Object.fromEntries(
    entries.map(([name, value]) => [name, typeof value === 'string' ? shorten(value, width) : value]),
  );
}

/** Paths and numbered titles differ at their ends, so the middle goes. */
function shorten(text: string, width: number): string {
  if (text.length <= width) return text;
  return `${cutAt(text, width / 2)}…${text.slice(1 - width / 2).replace(/^[\uDC00-\uDFFF]/, '')}`;
}

export function measure(value: unknown): number {
  return stringifyJson(value).length;
}
