/** Makes a value on first use and keeps it. A `make` that throws is tried again next time. */
export function lazy<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

/** Like `lazy`, with one value for each key. Any further arguments must be the same for one key. */
export function memoized<Key extends object, Value, Rest extends unknown[] = []>(
  make: (key: Key, ...rest: Rest) => Value,
): (key: Key, ...rest: Rest) => Value {
  const made = new WeakMap<Key, Value>();
  return (key, ...rest) => {
    let value = made.get(key);
    if (value === undefined) {
      value = make(key, ...rest);
      made.set(key, value);
    }
    return value;
  };
}

/** Like `lazy`, and made anew whenever `getSource` gives another object. */
export function derived<Source extends object, Value>(
  getSource: () => Source,
  make: (source: Source) => Value,
): () => Value {
  const get = memoized(make);
  return () => get(getSource());
}
