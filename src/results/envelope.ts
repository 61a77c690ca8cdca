/** The form of every success: the data under its own keys, and all that we add under one key of ours. */
import { isObject, type JsonObject } from '../common/json.js';

export const OUR_KEY = '_specgate';
export const ITEMS = 'items';

/** Structured content must be an object. Data that holds our key is wrapped too, so that it cannot speak for us. */
export function asObject(data: unknown): JsonObject {
  if (Array.isArray(data)) return { [ITEMS]: data };
  return isObject(data) && !Object.hasOwn(data, OUR_KEY) ? data : { value: data ?? null };
}

export interface Remarks {
  notices?: readonly string[];
  omitted?: readonly { readonly what: string; readonly part?: string }[];
  /** By lower-case name. */
  headers?: JsonObject;
  /** How many rows all the pages hold. */
  total?: number;
  hasMore?: boolean;
  /** All the arguments of the call for the next page. */
  nextPage?: JsonObject;
}

/** Ours comes first, so that a model reads it before the strangers' text, and a client that cuts results keeps it. */
export function withRemarks(data: JsonObject, remarks: Remarks): JsonObject {
  const said = Object.entries(remarks).filter(([key, value]) =>
    key === 'notices' ? remarks.notices?.length : value !== undefined,
  );
  return said.length > 0 ? { [OUR_KEY]: Object.fromEntries(said), ...data } : data;
}
