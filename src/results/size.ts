import { isObject } from '../common/json.js';

/** The bytes of `value` as JSON. Past `limit` it stops counting, so that measuring a huge value costs little. */
export function measure(value: unknown, limit = Number.POSITIVE_INFINITY): number {
  if (typeof value === 'string' && value.length > limit) return value.length;
  if (typeof value !== 'object' || value === null) return Buffer.byteLength(JSON.stringify(value) ?? 'null');
  let size = 1;
  if (Array.isArray(value)) {
    for (const item of value) {
      size += measure(item, limit - size) + 1;
      if (size > limit) break;
    }
  } else if (isObject(value)) {
    for (const key of Object.keys(value)) {
      size += measure(key, limit) + measure(value[key], limit - size) + 2;
      if (size > limit) break;
    }
  }
  return Math.max(size, 2);
}

/** A far cheaper count than `sizeOf`, and never a higher one. It spares writing out megabytes that cannot be shown. */
export function isSurelyOver(value: unknown, limit: number): boolean {
  return roomAfter(value, limit) < 0;
}

function roomAfter(value: unknown, room: number): number {
  if (typeof value !== 'object' || value === null) return room - (typeof value === 'string' ? value.length : 1);
  let left = room - 1;
  for (const member of Array.isArray(value) ? value : Object.values(value)) {
    if (member !== undefined) left = roomAfter(member, left);
    if (left < 0) break;
  }
  return left;
}
