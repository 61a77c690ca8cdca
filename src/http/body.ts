/** Writes a request's body in the media type that the spec gives it. */
import { stringifyJson } from '../common/exact-json.js';
import { isObject } from '../common/json.js';
import type { Body, BodyField, Serialization } from '../openapi/operation.js';
import { invalid } from './failures.js';
import { asItIs, isAbsent, joinPairs, type Pair, percentEncode, toPairs, toText } from './styles.js';

export type Content = string | Uint8Array | Blob;

interface EncodedBody {
  readonly content: Content;
  readonly contentType: string;
}

const OCTETS = 'application/octet-stream';
const JSON_TYPE = 'application/json';

export function encodeBody(value: unknown, body: Body): EncodedBody {
  const typed = (fallback: string, content: Content): EncodedBody => ({
    content,
    contentType: concrete(body.mediaType) ?? fallback,
  });
  switch (body.encoding) {
    case 'json':
      return typed(JSON_TYPE, stringifyJson(value));
    case 'text':
      return typed('text/plain', toText(value));
    case 'binary':
      return typed(OCTETS, toBytes(value, 'The body'));
    case 'form':
      return typed('application/x-www-form-urlencoded', joinPairs(listFields(value, body).flatMap(formPairs), '&'));
    case 'multipart':
      return multipart(listFields(value, body).flatMap(toParts), body.mediaType);
  }
}

/** A spec may give a range or a list, such as `image/*`, where a request needs one type. */
function concrete(mediaType: string | undefined): string | undefined {
  return mediaType && /^[ -~]+$/.test(mediaType) && !/[*,]/.test(mediaType) ? mediaType : undefined;
}

function isBytes(value: unknown): value is Uint8Array | Blob {
  return value instanceof Uint8Array || value instanceof Blob;
}

function toBytes(value: unknown, subject: string): Uint8Array | Blob {
  if (isBytes(value)) return value;
  // Node skips what is not base64, and would send the remains as the file.
  const text = typeof value === 'string' ? value.replace(/\r?\n/g, '') : undefined;
  if (text === undefined || !/^[\w+/-]*={0,2}$/.test(text) || text.length % 4 === 1) {
    throw invalid(`${subject} is a file: give its bytes as base64 text.`);
  }
  return Buffer.from(text, 'base64');
}

interface Field extends BodyField {
  readonly name: string;
  readonly value: unknown;
}

function listFields(value: unknown, { fields = {} }: Body): Field[] {
  if (!isObject(value)) throw invalid('The body is a form: give an object of its fields.');
  const entries = value instanceof FormData || value instanceof URLSearchParams ? [...value] : Object.entries(value);
  return entries.filter(([, item]) => !isAbsent(item)).map(([name, item]) => ({ ...fields[name], name, value: item }));
}

function getSerialization({ style = 'form', explode = style === 'form', allowReserved }: Field): Serialization {
  return { style, explode, allowReserved };
}

function hasStyle(field: Field): boolean {
  return field.style !== undefined || field.explode !== undefined;
}

/** An object without a style goes as JSON: https://spec.openapis.org/oas/v3.1.1#encoding-object */
function formPairs(field: Field): Pair[] {
  const { name, value, contentType } = field;
  if (hasStyle(field)) return toPairs(name, value, getSerialization(field));
  if (contentType?.includes('json')) return toPairs(name, stringifyJson(value), getSerialization(field));
  return toPairs(name, isObject(value) ? toText(value) : value, getSerialization(field));
}

interface Part {
  readonly name: string;
  readonly content: Content;
  readonly contentType?: string;
  readonly filename?: string;
}

function toParts(field: Field): Part[] {
  const { name, value } = field;
  const items = (Array.isArray(value) ? value : [value]).filter((item) => !isAbsent(item));
  const declared = concrete(field.contentType);
  if (field.binary || items.some(isBytes)) {
    return items.map((item) => ({
      name,
      content: toBytes(item, `The field "${name}"`),
      contentType: (item instanceof Blob && item.type) || declared || OCTETS,
      filename: item instanceof File ? item.name : name,
    }));
  }
  if (hasStyle(field))
    return toPairs(name, value, getSerialization(field), asItIs).map(([name, content]) => ({ name, content }));
  if (declared?.includes('json')) return [{ name, content: stringifyJson(value), contentType: declared }];
  return items.map((item) => ({
    name,
    content: toText(item),
    contentType: declared ?? (typeof item === 'object' ? JSON_TYPE : undefined),
  }));
}

/** `FormData` cannot give a part a type without making a file of it, which servers then refuse as a field. */
function multipart(parts: readonly Part[], mediaType: string): EncodedBody {
  const boundary = crypto.randomUUID();
  const quoted = (text: string): string => `"${text.replace(/["\\\r\n]/g, percentEncode)}"`;
  const pieces = parts.flatMap(({ name, content, contentType, filename }) => [
    `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`,
    filename === undefined ? '' : `; filename=${quoted(filename)}`,
    contentType === undefined ? '' : `\r\nContent-Type: ${contentType}`,
    '\r\n\r\n',
    content,
    '\r\n',
  ]);
  return {
    content: new Blob([...pieces, `--${boundary}--\r\n`]),
    contentType: `${concrete(mediaType.split(';')[0]) ?? 'multipart/form-data'}; boundary=${boundary}`,
  };
}
