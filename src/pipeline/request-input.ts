/** Sorts a tool's flat arguments into the places where they travel. */
import { isObject, type JsonObject } from '../common/json.js';
import { clip } from '../common/text.js';
import type { RequestInput } from '../http/connection.js';
import { invalid } from '../http/failures.js';
import type { Operation, ParameterLocation } from '../openapi/operation.js';

const LONGEST_NAME = 80;

export function toRequestInput(operation: Operation, args: JsonObject): RequestInput {
  const places: Partial<Record<ParameterLocation | 'body', JsonObject>> = {};
  let payload: unknown;
  for (const [name, value] of Object.entries(args)) {
    const argument = operation.arguments[name];
    if (!argument || value === undefined) continue;
    if (argument.in === 'payload') payload = value;
    else if (argument.in === 'otherFields')
      places.body = { ...places.body, ...readOtherFields(operation, name, value) };
    // A computed key stays a key, even when a spec calls a field `__proto__`.
    else places[argument.in] = { ...places[argument.in], [argument.wireName ?? name]: value };
  }
  if (payload !== undefined) return { ...places, body: payload };
  return places.body || !operation.body?.required ? places : { ...places, body: {} };
}

/** A named field given here would escape its validator and its pin. Many servers read `To` as `to`. */
function readOtherFields(operation: Operation, name: string, fields: unknown): JsonObject {
  if (!isObject(fields)) throw invalid(`"${name}" must be an object.`);
  const fold = (key: string): string => key.toUpperCase().toLowerCase().replace(/[_-]/g, '');
  const named = Object.entries(operation.arguments).filter(([, argument]) => argument.in === 'body');
  const taken = new Set(named.map(([own, { wireName = own }]) => fold(wireName)));
  const clash = Object.keys(fields).find((key) => taken.has(fold(key)));
  if (clash !== undefined)
    throw invalid(`"${name}" cannot hold "${clip(clash, LONGEST_NAME)}", which is an argument of its own.`);
  return fields;
}
