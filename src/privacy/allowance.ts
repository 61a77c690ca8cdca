/** Bounds the costly searches in the texts of one answer. What they cannot reach is masked, and never shown unsearched. */
import { RECENT_KEYS } from '../common/large-json.js';

/** What each step costs, in characters of ordinary text. */
export const COSTS = { secretName: 64, document: 32, value: 6, newKey: 64, failedParse: 512 } as const;

/** An answer may spend as much as its texts are long, and this much however short they are. */
const LEAST = 6_400_000;

export class Allowance {
  /** Something was masked because it could not be searched. */
  hasRunOut = false;
  #earned = 0;
  #spent = 0;

  earn(characters: number): void {
    this.#earned += characters;
  }

  /** For work that is known only once it is done. */
  charge(cost: number): void {
    this.#spent += cost;
  }

  trySpend(cost: number): boolean {
    const isCovered = this.#spent + cost <= Math.max(LEAST, this.#earned);
    if (isCovered) this.#spent += cost;
    else this.hasRunOut = true;
    return isCovered;
  }
}

/** Apart, since a log of JSON with a secret on every line needs all of each. */
export class Allowances {
  readonly names = new Allowance();
  /** Those that are met again once a text is parsed, unescaped or decoded. */
  readonly innerNames = new Allowance();
  readonly json = new Allowance();
  #keys?: Set<string>;

  get hasRunOut(): boolean {
    return this.names.hasRunOut || this.innerNames.hasRunOut || this.json.hasRunOut;
  }

  earn(characters: number): void {
    this.names.earn(characters);
    this.innerNames.earn(characters);
    this.json.earn(characters);
  }

  /** The parser and the redactor are quick only with keys that they met lately. */
  chargeKeys(keys: readonly string[]): void {
    this.#keys ??= new Set();
    for (const key of keys) {
      if (this.#keys.has(key)) continue;
      if (this.#keys.size >= RECENT_KEYS) this.#keys.clear();
      this.#keys.add(key);
      this.json.charge(COSTS.newKey);
    }
  }
}
