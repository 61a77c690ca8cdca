/** The values that a spec states and its patch replaces. Upstream's changes to these never reach the model. */
import { isDeepStrictEqual } from 'node:util';
import { isObject } from '../../src/common/json.js';

export interface Override {
  /** A parameter stands under its name, since its index moves. */
  readonly place: readonly string[];
  readonly stated: unknown;
  readonly patched: unknown;
}

const PROSE = /^(description|summary|title)$/;

export function findOverrides(stated: unknown, patched: unknown, place: readonly string[] = []): Override[] {
  if (patched === undefined || (typeof stated === 'string' && PROSE.test(place.at(-1) ?? ''))) return [];
  const [before, after] = [listParts(stated), listParts(patched)];
  if (before && after)
    return [...before].flatMap(([key, part]) => findOverrides(part, after.get(key), [...place, key]));
  return isDeepStrictEqual(unordered(stated), unordered(patched)) ? [] : [{ place, stated, patched }];
}

/** A list of plain values, such as an `enum`, has no parts: it is one value. */
function listParts(value: unknown): Map<string, unknown> | undefined {
  if (isObject(value)) return new Map(Object.entries(value));
  if (!Array.isArray(value) || !value.every(isObject)) return undefined;
  return new Map(value.map((item, index) => [item.in ? `${item.in}.${item.name}` : String(index), item]));
}

function unordered(value: unknown): unknown {
  return Array.isArray(value) ? new Set(value) : value;
}
