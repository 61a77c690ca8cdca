/** Records whose keys come from a spec. `Object.fromEntries` keeps `__proto__` an ordinary key. */

export function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}

export function unlessEmpty<Collection extends object>(collection: Collection): Collection | undefined {
  return Object.keys(collection).length > 0 ? collection : undefined;
}
