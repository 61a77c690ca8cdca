/** Fills a path template so that no value can address anything but its own segment. */

import { unescape as decodeUrl } from 'node:querystring';
import type { Serialization } from '../openapi/operation.js';
import { invalid } from './failures.js';
import { expand, isAbsent, percentEncode, toItems } from './styles.js';

/**
 * Encoding is not enough. URL parsers fold `.` and `..` away, an empty value addresses the collection, and some
 * servers decode `%2F` before they route, so `../x` climbs as well. A proxy before them may decode once more,
 * and Tomcat reads `..;` as `..`.
 */
const LEAVES_ITS_SEGMENT = /^[\s/\\]*$|(?:^|[/\\])\.\.?(?:[/\\;]|$)/;

export function pathValue(name: string, value: unknown, how: Serialization): string {
  if (isAbsent(value)) throw invalid(`The path parameter "${name}" is missing.`);
  const items = toItems(value);
  if (items.length === 0 || items.some((item) => LEAVES_ITS_SEGMENT.test(decodeUrl(item)))) {
    throw invalid(`The path parameter "${name}" cannot be empty, "." or "..", nor have such a part between slashes.`);
  }
  if (!how.allowReserved) return expand(name, value, how, percentEncode);
  if (items.some((item) => item.split('/').some((segment) => segment.trim() === ''))) {
    throw invalid(`The path parameter "${name}" cannot begin or end with a slash, nor hold two in a row.`);
  }
  // Only slashes are kept: `?`, `#`, `;` and `:` would each say something to the server that the spec did not.
  return expand(name, value, how, (text) => text.split('/').map(percentEncode).join('/'));
}

/** Text and parameter names in turn. Specs tell twin paths apart by a `#fragment`, which is never sent. */
export function splitTemplate(template: string): string[] {
  const [path = ''] = template.split('#');
  return (path.startsWith('/') ? path : `/${path}`)
    .split(/\{([^{}]+)\}/)
    .map((piece, index) => (index % 2 === 1 ? piece : piece.replace(/[^!-~]+|[\\"<>`{}]/g, percentEncode)));
}
