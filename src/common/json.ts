export type JsonObject = Record<string, unknown>;
export type JsonSchema = Readonly<JsonObject>;

/** A number that a double would change, on its way to an upstream. `stringifyJson` writes it as it was given. */
export class ExactNumber {
  constructor(readonly text: string) {}

  toString(): string {
    return this.text;
  }

  toJSON(): string {
    ExactNumber.written++;
    return this.text;
  }

  /** Lets `stringifyJson` learn that it met one, without a replacer's cost on every other value. */
  static written = 0;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);
}

export function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}
