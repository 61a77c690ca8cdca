/** A part names a place in a result: a JSON Pointer, then `@` and the item, member or character to start from. */

import { isObject } from '../common/json.js';
import { fromPointerStep, toPointerStep } from '../common/json-pointer.js';

export interface Place {
  readonly pointer: string;
  readonly from: number;
}

export function formatPart({ pointer, from }: Place): string {
  return `${pointer}@${from}`;
}

export function parsePart(part: string): Place {
  const start = /@(\d{1,15})$/.exec(part);
  return { pointer: part.slice(0, start?.index), from: Number(start?.[1] ?? 0) };
}

export function below(pointer: string, key: string | number): string {
  return `${pointer}/${toPointerStep(String(key))}`;
}

/** What a pointer names, with the nearest key above it. */
export function resolve(root: unknown, pointer: string): { value: unknown; key?: string } | undefined {
  const [head, ...steps] = pointer.split('/').map(fromPointerStep);
  let found: { value: unknown; key?: string } = { value: root };
  for (const step of steps) {
    const { value } = found;
    if (Array.isArray(value) && /^\d+$/.test(step) && Number(step) < value.length)
      found = { value: value[Number(step)] };
    else if (isObject(value) && Object.hasOwn(value, step)) found = { value: value[step], key: step };
    else return undefined;
  }
  return head === '' ? found : undefined;
}
