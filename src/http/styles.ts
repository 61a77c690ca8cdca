/** Parameter styles: https://spec.openapis.org/oas/v3.1.1#style-values */
import { stringifyJson } from '../common/exact-json.js';
import { ExactNumber, isObject } from '../common/json.js';
import type { Serialization, Style } from '../openapi/operation.js';
import { invalid } from './failures.js';

export type Pair = readonly [name: string, value: string];
type Escape = (text: string) => string;

const DELIMITERS: Partial<Record<Style, string>> = { spaceDelimited: ' ', pipeDelimited: '|', tabDelimited: '\t' };
/** The reserved characters that cannot end a query's value, or change what it says. */
const HARMLESS_RESERVED = /%(?:24|2C|2F|3A|3B|3F|40)/g;

export const asItIs: Escape = (text) => text;

export function percentEncode(text: string): string {
  try {
    return encodeURIComponent(text);
  } catch {
    throw invalid('A value holds half of a character (a lone surrogate), which no URL can carry.');
  }
}

export function isAbsent(value: unknown): value is null | undefined {
  return value === undefined || value === null;
}

/** No style says how to write a nested value, so it goes as JSON. */
export function toText(value: unknown): string {
  if (typeof value === 'string') return value;
  if (value instanceof Date) return value.toISOString();
  if (typeof value === 'number' && !Number.isFinite(value)) throw invalid(`${value} is not a number that can be sent.`);
  return typeof value === 'object' ? stringifyJson(value) : String(value);
}

/** The styles of paths and headers: simple, label, matrix and slashDelimited. */
export function expand(name: string, value: unknown, { style, explode }: Serialization, encode: Escape): string {
  if (style === 'matrix') {
    return toPairs(name, value, { style, explode }, encode)
      .map(([key, text]) => `;${key}=${text}`)
      .join('');
  }
  const items =
    explode && hasFields(value)
      ? listFields(value).map(([key, item]) => `${encode(key)}=${encode(toText(item))}`)
      : toItems(value).map(encode);
  if (style === 'slashDelimited') return items.join(explode ? '/' : ',');
  return style === 'label' ? `.${items.join(explode ? '.' : ',')}` : items.join(',');
}

/** The styles of queries, cookies and forms: form, the delimited ones and deepObject. */
export function toPairs(name: string, value: unknown, how: Serialization, encodeName: Escape = percentEncode): Pair[] {
  const encode: Escape = how.allowReserved
    ? (text) => encodeName(text).replace(HARMLESS_RESERVED, decodeURIComponent)
    : encodeName;
  const pair = ([key, item]: Field): Pair => [encodeName(key), encode(toText(item))];

  if (typeof value !== 'object' || value instanceof ExactNumber) return [pair([name, value])];
  if (how.style === 'deepObject') return bracketed(name, value).map(pair);
  if (how.explode) {
    const fields: Field[] = hasFields(value) ? listFields(value) : [[name, value]];
    return fields.flatMap(([key, item]) =>
      (Array.isArray(item) ? toItems(item) : [item]).map((one) => pair([key, one])),
    );
  }
  const items = toItems(value).map(encode);
  const delimiter = DELIMITERS[how.style];
  return items.length === 0 ? [] : [[encodeName(name), items.join(delimiter ? encodeName(delimiter) : ',')]];
}

export function joinPairs(pairs: readonly Pair[], separator: string): string {
  return pairs.map(([name, value]) => `${name}=${value}`).join(separator);
}

/** A value as a flat list: an array's items, or an object's keys and values in turn. */
export function toItems(value: unknown): string[] {
  if (Array.isArray(value)) return value.filter((item) => !isAbsent(item)).map(toText);
  return hasFields(value) ? listFields(value).flat().map(toText) : [toText(value)];
}

type Field = [name: string, value: unknown];

function hasFields(value: unknown): value is object {
  return isObject(value) && !(value instanceof Date);
}

function listFields(value: object): Field[] {
  return Object.entries(value).filter(([, item]) => !isAbsent(item));
}

/** The standard stops at one level. Deeper ones follow Rails, PHP and Stripe: `a[b][]=1`, `a[0][b]=1`. */
function bracketed(name: string, value: unknown): Field[] {
  if (isAbsent(value)) return [];
  if (Array.isArray(value)) {
    return value.flatMap((item, index) =>
      bracketed(`${name}[${isObject(item) || Array.isArray(item) ? index : ''}]`, item),
    );
  }
  return hasFields(value)
    ? listFields(value).flatMap(([key, item]) => bracketed(`${name}[${key}]`, item))
    : [[name, value]];
}
