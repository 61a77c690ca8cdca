/** Trims JSON data to a number of bytes. All that it leaves out has a place from which a further call reads on. */
import { isObject } from '../common/json.js';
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

type Member = readonly [key: string, value: unknown];

/** An omission, without its pointer, at its longest. */
const OMISSION_BYTES = 80;
/** With less room than this, a member would show nothing worth reading. */
const LEAST_SHARE = 100;

/** Always moves on: what would not fit even alone, such as a key longer than the room, is passed over. */
export function fitFrom(value: unknown, place: Place, room: number): Fitted {
  const fitted = fit(value, place, room);
  const stuck = fitted.omitted.find(({ part }) => part === formatPart(place));
  if (!stuck) return fitted;
  const part = formatPart({ ...place, from: place.from + 1 });
  return { value: fitted.value, omitted: [{ what: `${stuck.what}, of which the first can never be shown`, part }] };
}

function fit(value: unknown, place: Place, room: number): Fitted {
  if (typeof value === 'string') return fitText(value, place, room);
  if (Array.isArray(value)) return fitItems(value, place, room);
  if (!isObject(value)) return { value, omitted: [] };
  const keys = Object.keys(value);
  // No member takes under four bytes, so those further on need not be looked at.
  const members = keys.slice(place.from, place.from + room).map((key): Member => [key, value[key]]);
  return shareRoom(members, place, room) ?? fitMembers(members, keys.length, place, room);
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
function fitItems(items: readonly unknown[], place: Place, room: number): Fitted {
  const space = room - omissionBytes(place.pointer) - 2;
  const next = items.slice(place.from, place.from + room);
  const count = countFitting(next, space, (item) => measure(item, space) + 1);
  if (count > 0 || next.length === 0) {
    return { value: next.slice(0, count), omitted: rest(place, count, items.length, 'items') };
  }
  const first = fitBelow(next[0], below(place.pointer, place.from), space);
  if (!first) return { value: [], omitted: rest(place, 0, items.length, 'items') };
  return { value: [first.value], omitted: [...first.omitted, ...rest(place, 1, items.length, 'items')] };
}

/** Keeps every member: the small ones whole, while the large ones share what is left. Nothing when they are too many. */
function shareRoom(members: readonly Member[], { pointer }: Place, room: number): Fitted | undefined {
  let space = members.reduce((left, [key]) => left - measure(key, room) - 2, room - 2);
  if (space < members.length) return undefined;
  const sized = members.map(([key, value]) => ({ key, value, size: measure(value, room) }));
  const shown = new Map(members);
  const omitted: Omission[] = [];
  for (const [index, { key, value, size }] of sized.sort((a, b) => a.size - b.size).entries()) {
    const share = Math.floor(space / (sized.length - index));
    const fitted = size <= share ? { value, omitted: [] } : fitBelow(value, below(pointer, key), share);
    if (!fitted) return undefined;
    shown.set(key, fitted.value);
    omitted.push(...fitted.omitted);
    space -= fitted.omitted.reduce((used, omission) => used + measure(omission) + 1, measure(fitted.value));
  }
  return { value: Object.fromEntries(shown), omitted };
}

/** An object that serves as a table is read on like an array. */
function fitMembers(members: readonly Member[], total: number, place: Place, room: number): Fitted {
  const space = room - omissionBytes(place.pointer);
  const count = countFitting(members, space - 2, (member) => measure(member, space));
  const shown =
    count > 0
      ? { value: Object.fromEntries(members.slice(0, count)), omitted: [] }
      : shareRoom(members.slice(0, 1), place, space);
  if (!shown) return { value: {}, omitted: rest(place, 0, total, 'members') };
  return { value: shown.value, omitted: [...shown.omitted, ...rest(place, count || 1, total, 'members')] };
}

function fitBelow(value: unknown, pointer: string, room: number): Fitted | undefined {
  return room < omissionBytes(pointer) + LEAST_SHARE ? undefined : fit(value, { pointer, from: 0 }, room);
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
