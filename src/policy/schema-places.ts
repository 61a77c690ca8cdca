/** What a published schema says of the places within a value, through the branches of its unions. */

import { EACH_ITEM } from '../common/field-path.js';
import { isObject, type JsonSchema } from '../common/json.js';
import { mapValues } from '../common/records.js';
import type { Tool } from '../tools/tool.js';

type Child = [step: string, schema: JsonSchema];

/** A tool's arguments, as the schema of one object. */
export function toObjectSchema(tool: Pick<Tool, 'arguments'>): JsonSchema {
  return { type: 'object', properties: mapValues(tool.arguments, ({ schema }) => schema) };
}

export function listChildren({ items, properties, anyOf }: JsonSchema): Child[] {
  const own: [string, unknown][] = [[EACH_ITEM, items], ...Object.entries(isObject(properties) ? properties : {})];
  const ofBranches = (Array.isArray(anyOf) ? anyOf : []).filter(isObject).flatMap(listChildren);
  return [...own.flatMap(([step, child]): Child[] => (isObject(child) ? [[step, child]] : [])), ...ofBranches];
}

export function listProperties(schema: JsonSchema): Child[] {
  return listChildren(schema).filter(([step]) => step !== EACH_ITEM);
}

export function reaches(schema: JsonSchema, [step, ...rest]: readonly string[]): boolean {
  if (step === undefined) return true;
  const below = listChildren(schema);
  // A free-form object may hold any key.
  if (below.length === 0) return schema.type === 'object' && step !== EACH_ITEM;
  return below.some(([key, child]) => key === step && reaches(child, rest));
}

/** Every innermost place, written like `winners[].worker`. */
export function listPlaces(schema: JsonSchema, path: string): string[] {
  const below = listChildren(schema).flatMap(([step, child]) =>
    listPlaces(child, step === EACH_ITEM ? path + step : `${path}.${step}`),
  );
  return below.length > 0 ? below : [path];
}
