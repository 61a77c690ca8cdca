/** Sorts a tool's flat arguments into the places where they travel. */
import { isObject, type JsonObject } from '../common/json.js';
import { clip, foldCase } from '../common/text.js';
import type { RequestInput } from '../http/connection.js';
import { invalid } from '../http/failures.js';
import type { Operation, ParameterLocation } from '../openapi/operation.js';

const LONGEST_NAME = 80;

export function toRequestInput(operation: Operation, args: JsonObject): RequestInput {
  const places: Partial<Record<ParameterLocation | 'body', JsonObject>> = {};
  // With no prototype, a field that a spec calls `__proto__` is a key like any other.
  const getPlace = (name: keyof typeof places): JsonObject => {
    const place: JsonObject = places[name] ?? Object.create(null);
    places[name] = place;
    return place;
  };
  let payload: unknown;
  for (const [name, value] of Object.entries(args)) {
    const argument = operation.arguments[name];
    if (!argument || value === undefined) continue;
    if (argument.in === 'payload') payload = value;
    else if (argument.in === 'otherFields') Object.assign(getPlace('body'), readOtherFields(operation, name, value));
    else getPlace(argument.in)[argument.wireName ?? name] = value;
  }
  const { path, query, header, cookie, body = operation.body?.required ? {} : undefined } = places;
  return { path, query, header, cookie, body: payload === undefined ? body : payload };
}

/** A named field given here would escape its validator and its pin. Many servers read `To` as `to`. */
function readOtherFields(operation: Operation, name: string, fields: unknown): JsonObject {
  if (!isObject(fields)) throw invalid(`"${name}" must be an object.`);
  const fold = (key: string): string => foldCase(key).replace(/[_-]/g, '');
  const named = Object.entries(operation.arguments).filter(([, argument]) => argument.in === 'body');
  const taken = new Set(named.map(([own, { wireName = own }]) => fold(wireName)));
  const clash = Object.keys(fields).find((key) => taken.has(fold(key)));
  if (clash !== undefined)
    throw invalid(`"${name}" cannot hold "${clip(clash, LONGEST_NAME)}", which is an argument of its own.`);
  return fields;
}

/** The top-level fields that the spec names for the body. */
export function listBodyFields(operation: Operation): string[] {
  return Object.entries(operation.arguments).flatMap(([name, { in: place, wireName = name, schema }]) => {
    if (place === 'payload') return isObject(schema.properties) ? Object.keys(schema.properties) : [];
    return place === 'body' ? wireName : [];
  });
}
