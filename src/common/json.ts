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
