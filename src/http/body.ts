/** Writes a request's body in the media type that the spec gives it. */
import { stringifyJson } from '../common/exact-json.js';
import { isObject } from '../common/json.js';
import type { Body, BodyField, BodyFormat, BodyShape, Serialization } from '../openapi/operation.js';
import { invalid } from './failures.js';
import { asItIs, joinPairs, type Pair, percentEncode, toPairs, toText } from './styles.js';
import { isBytes, toBytes, toUpload } from './upload.js';

export type Content = string | Uint8Array | Blob;

interface EncodedBody {
  readonly content: Content;
  readonly contentType: string;
}

/** One type, with any parameters. */
export const MEDIA_TYPE = /^[\w.+-]+\/[\w.+-]+(;[ -~]*)?$/;
const OCTETS = 'application/octet-stream';
const JSON_TYPE = 'application/json';

/** `named` is the media type that the caller asks for. */
export function encodeBody(value: unknown, declared: Body, named?: string): EncodedBody {
  const body = named === undefined ? chooseFormat(value, declared) : findFormat(value, declared, named);
  const typed = (fallback: string, content: Content): EncodedBody => ({
    content,
    contentType: concrete(body.mediaType) ?? fallback,
  });
  switch (body.encoding) {
    case 'json':
      return typed(JSON_TYPE, stringifyJson(value));
    case 'text':
      return typed('text/plain', isBytes(value) ? value : toText(value));
    case 'binary':
      return typed(OCTETS, toBytes(value, 'The body'));
    case 'form':
      return typed('application/x-www-form-urlencoded', joinPairs(listFields(value, body).flatMap(formPairs), '&'));
    case 'multipart':
      return multipart(listFields(value, body).flatMap(toParts), body.mediaType);
  }
}

export function isMergePatch({ mediaType }: Pick<BodyFormat, 'mediaType'>): boolean {
  return /merge-patch\+json/i.test(mediaType);
}

/** The first that takes the value's shape, unless the value holds a file or a null, which not every type can say. */
function chooseFormat(value: unknown, body: Body): BodyFormat {
  if (!body.alternatives) return body;
  const fitting = [body, ...body.alternatives].filter((format) => takes(format, value));
  const [usual = body] = fitting;
  // Models often quote their JSON, and as text it would be another kind of request.
  if (body.encoding === 'json' && usual.encoding === 'text' && typeof value === 'string' && isJsonText(value)) {
    throw invalid('The body is JSON inside a string. Give it as an object or a list, or name its contentType.');
  }
  if (isBytes(value)) return fitting.find(({ encoding }) => encoding === 'binary') ?? usual;
  return (
    fitting.find((format) => carriesFile(format, value)) ??
    fitting.find((format) => isMergePatch(format) && holdsNull(value)) ??
    usual
  );
}

function findFormat(value: unknown, body: Body, named: string): BodyFormat {
  const offered = [body, ...(body.alternatives ?? [])];
  const covers = ({ mediaType }: BodyFormat): boolean =>
    mediaType.includes('*') && named.startsWith(mediaType.slice(0, mediaType.indexOf('*')));
  const format = offered.find(({ mediaType }) => mediaType === named) ?? offered.find(covers);
  if (!format) throw invalid(`The body can be sent only as ${offered.map(({ mediaType }) => mediaType).join(', ')}.`);
  if (!takes(format, value)) throw invalid(`As ${named}, the body must be of the type ${format.takes?.join(' or ')}.`);
  return { ...format, mediaType: named };
}

function takes(format: BodyFormat, value: unknown): boolean {
  const shape: BodyShape = Array.isArray(value) ? 'array' : isObject(value) && !isBytes(value) ? 'object' : 'string';
  return format.takes?.includes(shape) ?? true;
}

function carriesFile({ encoding, fields = {} }: BodyFormat, value: unknown): boolean {
  if (encoding !== 'multipart' || !isObject(value)) return false;
  const isFile = ([name, item]: [string, unknown]): boolean => item !== undefined && fields[name]?.binary === true;
  return value instanceof FormData || Object.entries(value).some(isFile);
}

function isJsonText(text: string): boolean {
  try {
    return typeof JSON.parse(text) === 'object';
  } catch {
    return false;
  }
}

function holdsNull(value: unknown): boolean {
  return value === null || (typeof value === 'object' && !isBytes(value) && Object.values(value).some(holdsNull));
}

/** A spec may give a range or a list, such as `image/*`, where a request needs one type. */
function concrete(mediaType: string | undefined): string | undefined {
  return mediaType && /^[ -~]+$/.test(mediaType) && !/[*,]/.test(mediaType) ? mediaType : undefined;
}

interface Field extends BodyField {
  readonly name: string;
  readonly value: unknown;
}

function listFields(value: unknown, { fields = {} }: BodyFormat): Field[] {
  if (!isObject(value)) throw invalid('The body is a form: give an object of its fields.');
  const entries = value instanceof FormData || value instanceof URLSearchParams ? [...value] : Object.entries(value);
  const given = entries
    .filter(([, item]) => item !== undefined)
    .map(([name, item]) => ({ ...fields[name], name, value: item }));
  const lost = given.find(losesNull);
  if (lost)
    throw invalid(`The body is a form, which cannot carry the null in "${lost.name}". Leave it out, or give "".`);
  return given;
}

/** Only what goes as JSON can say null. */
function losesNull(field: Field): boolean {
  if (hasStyle(field)) return holdsNull(field.value);
  return !field.contentType?.includes('json') && [field.value].flat().includes(null);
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
  const items = (Array.isArray(value) ? value : [value]).filter((item) => item !== undefined);
  const declared = concrete(field.contentType);
  if (field.binary || items.some(isBytes)) {
    return items.map((item) => {
      const { content, filename = name, contentType } = toUpload(item, `The field "${name}"`);
      return { name, content, filename, contentType: concrete(contentType) ?? declared ?? OCTETS };
    });
  }
  if (hasStyle(field))
    return toPairs(name, value, getSerialization(field), asItIs).map(([name, content]) => ({ name, content }));
  if (declared?.includes('json')) return [{ name, content: stringifyJson(value), contentType: declared }];
  return items.map((item) => ({
    name,
    content: toText(item),
    contentType: declared ?? (isObject(item) || Array.isArray(item) ? JSON_TYPE : undefined),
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
