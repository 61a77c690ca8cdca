/** Trims JSON data to a number of bytes. All that it leaves out has a place from which a further call reads on. */
import { isObject, type JsonObject } from '../common/json.js';
import { cutAt } from '../common/text.js';
import { CUT } from '../privacy/mask.js';
import { below, formatPart, type Place } from './part.js';
import { measure } from './size.js';

interface Omission {
  /** Such as `465 of 585 items`. */
  readonly what: string;
  readonly part: string;
}

/** The room that it was fitted to pays for both the value and its omissions. */
interface Fitted {
  readonly value: unknown;
  readonly omitted: readonly Omission[];
}

/** Whether the array at a pointer holds the rows of a listing, and is no part of a resource. */
type IsRows = (pointer: string) => boolean;

type Member = readonly [key: string, value: unknown];

/** An omission, without its pointer, at its longest. */
const OMISSION_BYTES = 80;
/** With less room than this, a member would show nothing worth reading. */
const LEAST_SHARE = 100;

/** `CUT` as a member, with its comma. */
const MARKER_BYTES = measure({ [CUT]: CUT });

/**
 * Always moves on: what would not fit even alone, such as a key longer than the room, is passed over.
 * What is trimmed ends in `CUT`, so that it cannot be written back as if it were whole, unless it `isRows`.
 */
export function fitFrom(value: unknown, place: Place, room: number, isRows: IsRows): Fitted {
  const fitted = fit(value, place, room - MARKER_BYTES, isRows);
  const stuck = fitted.omitted.find(({ part }) => part === formatPart(place));
  if (!stuck) return fitted;
  const part = formatPart({ ...place, from: place.from + 1 });
  return { value: fitted.value, omitted: [{ what: `${stuck.what}, of which the first can never be shown`, part }] };
}

/** For a part that lacks its start. `fitFrom` has left room for it. */
export function markStart(value: unknown): unknown {
  if (typeof value === 'string') return CUT + value;
  if (Array.isArray(value)) return [CUT, ...value];
  return isObject(value) ? { [CUT]: CUT, ...value } : value;
}

function fit(value: unknown, place: Place, room: number, isRows: IsRows): Fitted {
  if (typeof value === 'string') return fitText(value, place, room);
  if (Array.isArray(value)) return fitItems(value, place, room, isRows);
  if (!isObject(value)) return { value, omitted: [] };
  const keys = Object.keys(value);
  // No member takes under four bytes, so those further on need not be looked at.
  const members = keys.slice(place.from, place.from + room).map((key): Member => [key, value[key]]);
  return shareRoom(members, place, room, isRows) ?? fitMembers(members, keys.length, place, room, isRows);
}

function fitText(whole: string, place: Place, room: number): Fitted {
  const text = whole.slice(place.from);
  if (measure(text, room) <= room) return { value: text, omitted: [] };
  const space = room - omissionBytes(place.pointer) - measure(CUT);
  let [fits, tooLong] = [0, Math.min(text.length, space) + 1];
  while (tooLong - fits > 1) {
    const length = (fits + tooLong) >> 1;
    if (measure(cutAt(text, length)) <= space) fits = length;
    else tooLong = length;
  }
  const shown = cutAt(text, fits);
  return { value: shown + CUT, omitted: rest(place, shown.length, whole.length, 'characters') };
}

/** Whole items. Only one that is too large on its own is trimmed. */
function fitItems(items: readonly unknown[], place: Place, room: number, isRows: IsRows): Fitted {
  const space = room - omissionBytes(place.pointer) - MARKER_BYTES - 2;
  const next = items.slice(place.from, place.from + room);
  const count = countFitting(next, space, (item) => measure(item, space) + 1);
  const first = count === 0 && next.length > 0 && fitBelow(next[0], below(place.pointer, place.from), space, isRows);
  const shown = first ? [first.value] : next.slice(0, count);
  const left = rest(place, shown.length, items.length, 'items');
  return {
    value: left.length > 0 && !isRows(place.pointer) ? [...shown, CUT] : shown,
    omitted: first ? [...first.omitted, ...left] : left,
  };
}

/** Keeps every member: the small ones whole, while the large ones share what is left. Nothing when they are too many. */
function shareRoom(
  members: readonly Member[],
  { pointer }: Place,
  room: number,
  isRows: IsRows,
): (Fitted & { value: JsonObject }) | undefined {
  let space = members.reduce((left, [key]) => left - measure(key, room) - 2, room - 2);
  if (space < members.length) return undefined;
  const sized = members.map(([key, value]) => ({ key, value, size: measure(value, room) }));
  const shown = new Map(members);
  const omitted: Omission[] = [];
  for (const [index, { key, value, size }] of sized.sort((a, b) => a.size - b.size).entries()) {
    const share = Math.floor(space / (sized.length - index));
    const fitted = size <= share ? { value, omitted: [] } : fitBelow(value, below(pointer, key), share, isRows);
    if (!fitted) return undefined;
    shown.set(key, fitted.value);
    omitted.push(...fitted.omitted);
    space -= fitted.omitted.reduce((used, omission) => used + measure(omission) + 1, measure(fitted.value));
  }
  return { value: Object.fromEntries(shown), omitted };
}

/** An object that serves as a table is read on like an array. */
function fitMembers(members: readonly Member[], total: number, place: Place, room: number, isRows: IsRows): Fitted {
  const space = room - omissionBytes(place.pointer) - MARKER_BYTES;
  const count = countFitting(members, space - 2, (member) => measure(member, space));
  const shown =
    count > 0
      ? { value: Object.fromEntries(members.slice(0, count)), omitted: [] }
      : shareRoom(members.slice(0, 1), place, space, isRows);
  const left = rest(place, shown ? count || 1 : 0, total, 'members');
  return {
    value: { ...shown?.value, ...(left.length > 0 && { [CUT]: CUT }) },
    omitted: [...(shown?.omitted ?? []), ...left],
  };
}

function fitBelow(value: unknown, pointer: string, room: number, isRows: IsRows): Fitted | undefined {
  return room < omissionBytes(pointer) + LEAST_SHARE ? undefined : fit(value, { pointer, from: 0 }, room, isRows);
}

function countFitting<Item>(items: readonly Item[], space: number, sizeOfItem: (item: Item) => number): number {
  let used = 0;
  const firstOver = items.findIndex((item) => {
    used += sizeOfItem(item);
    return used > space;
  });
  return firstOver < 0 ? items.length : firstOver;
}

function rest({ pointer, from }: Place, shown: number, total: number, unit: string): Omission[] {
  const next = from + shown;
  return next < total
    ? [{ what: `the last ${total - next} of ${total} ${unit}`, part: formatPart({ pointer, from: next }) }]
    : [];
}

function omissionBytes(pointer: string): number {
  return measure(pointer) + OMISSION_BYTES;
}
