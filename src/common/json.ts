export type JsonObject = Record<string, unknown>;
export type JsonSchema = Readonly<JsonObject>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
