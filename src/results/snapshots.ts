/** Results that were too large to show whole, kept a short while so that their parts fit together. */

interface Snapshot<Value> {
  readonly owner: string;
  readonly value: Value;
  readonly bytes: number;
  readonly expiry: NodeJS.Timeout;
}

const LIFETIME_MS = 5 * 60_000;
/** Counted as JSON. */
const MOST_BYTES = 32 * 1024 * 1024;
/** What even the smallest is counted as, which bounds their number. */
const LEAST_BYTES = 32 * 1024;

export class Snapshots<Value> {
  /** Oldest first. */
  readonly #byKey = new Map<string, Snapshot<Value>>();
  readonly #bytesByOwner = new Map<string, number>();
  #bytes = 0;

  constructor(private readonly mostBytes = MOST_BYTES) {}

  get isEmpty(): boolean {
    return this.#byKey.size === 0;
  }

  find(key: string): Value | undefined {
    return this.#byKey.get(key)?.value;
  }

  /** Room is made at the cost of the owner who holds most, so that one cannot push out all the others'. */
  keep(owner: string, key: string, value: Value, size: number): void {
    this.drop(key);
    const bytes = Math.max(size, LEAST_BYTES);
    if (bytes > this.mostBytes) return;
    const expiry = setTimeout(() => this.drop(key), LIFETIME_MS).unref();
    this.#byKey.set(key, { owner, value, bytes, expiry });
    this.#count(owner, bytes);
    while (this.#bytes > this.mostBytes) {
      const [largest] = [...this.#bytesByOwner].reduce((most, next) => (next[1] > most[1] ? next : most));
      const [oldest = key] = [...this.#byKey].find(([, snapshot]) => snapshot.owner === largest) ?? [];
      this.drop(oldest);
    }
  }

  drop(key: string): void {
    const snapshot = this.#byKey.get(key);
    if (!snapshot) return;
    clearTimeout(snapshot.expiry);
    this.#byKey.delete(key);
    this.#count(snapshot.owner, -snapshot.bytes);
  }

  #count(owner: string, change: number): void {
    const held = (this.#bytesByOwner.get(owner) ?? 0) + change;
    if (held > 0) this.#bytesByOwner.set(owner, held);
    else this.#bytesByOwner.delete(owner);
    this.#bytes += change;
  }
}
