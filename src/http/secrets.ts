/** An upstream may still echo a value that has been replaced, but each one costs a search of every result. */
const MOST_RETIRED = 128;

/** Every form in which credentials go out, for the redactor. Whoever gets a new one puts it here before any use. */
export class Secrets {
  readonly #byOwner = new Map<object, readonly string[]>();
  #retired: readonly string[] = [];
  #all?: readonly string[];

  /** The same array until something changes. */
  get all(): readonly string[] {
    this.#all ??= [...new Set([...[...this.#byOwner.values()].flat(), ...this.#retired])].filter(Boolean);
    return this.#all;
  }

  /** These take the place of the owner's earlier ones. */
  set(owner: object, forms: readonly string[]): void {
    const before = this.#byOwner.get(owner) ?? [];
    const replaced = before.filter((form) => !forms.includes(form));
    if (replaced.length === 0 && forms.length === before.length) return;
    if (forms.length > 0) this.#byOwner.set(owner, forms);
    else this.#byOwner.delete(owner);
    this.#retired = [...this.#retired, ...replaced].slice(-MOST_RETIRED);
    this.#all = undefined;
  }

  /** For values that never change. */
  add(forms: readonly string[]): void {
    this.set(forms, forms);
  }
}
