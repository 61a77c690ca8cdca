/** Tells which of the lines or rows that were shown each written one is. */

/**
 * For each written item, the index of the shown one that it repeats in the same place, if that is certain.
 * An item that stands once on each side is a landmark. A place is what lies between the same two landmarks, and items
 * that look alike there are paired in order, unless one was added or one of different meaning was removed.
 */
export function align(
  shown: readonly string[],
  written: readonly string[],
  meanTheSame: (index: number, other: number) => boolean,
): (number | undefined)[] {
  const landmarks = pairUnique(shown, written);
  const inShown = new Set(landmarks);
  const before = groupByPlace(shown, (index) => (inShown.has(index) ? index : undefined));
  const pairs = new Array<number | undefined>(written.length).fill(undefined);
  for (const [place, indexes] of groupByPlace(written, (index) => landmarks[index])) {
    const sources = before.get(place) ?? [];
    const [first = 0] = sources;
    const isCertain =
      indexes.length === sources.length ||
      (indexes.length < sources.length && sources.every((source) => meanTheSame(source, first)));
    if (isCertain) for (const [order, index] of indexes.entries()) pairs[index] = sources[order];
  }
  return pairs;
}

/** For each written item that stands once on each side, its index among the shown. */
export function pairUnique(
  shown: readonly (string | undefined)[],
  written: readonly (string | undefined)[],
): (number | undefined)[] {
  const [sources, targets] = [groupIndexes(shown), groupIndexes(written)];
  return written.map((item) => {
    const found = item === undefined ? undefined : sources.get(item);
    return found?.length === 1 && targets.get(item)?.length === 1 ? found[0] : undefined;
  });
}

function groupByPlace(
  items: readonly string[],
  getLandmark: (index: number) => number | undefined,
): Map<string, number[]> {
  const following: (number | undefined)[] = new Array(items.length);
  for (let index = items.length - 2; index >= 0; index--)
    following[index] = getLandmark(index + 1) ?? following[index + 1];
  let preceding: number | undefined;
  const places = items.map((item, index) => {
    const place = `${preceding} ${following[index]} ${item}`;
    preceding = getLandmark(index) ?? preceding;
    return place;
  });
  return groupIndexes(places);
}

function groupIndexes<Item>(items: readonly Item[]): Map<Item, number[]> {
  const groups = new Map<Item, number[]>();
  for (const [index, item] of items.entries()) groups.get(item)?.push(index) ?? groups.set(item, [index]);
  return groups;
}
