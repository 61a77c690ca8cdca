/** A secret that stays in its field still reaches a stranger, if the URL beside it now leads to one. */
import { isObject } from '../../common/json.js';
import { decodeBase64Text } from '../base64-text.js';

/** URL parsers forgive a web address its slashes, and JSON may escape them. */
const URL_START = /(?:\b(https?|wss?):[/\\]*|\b([a-z][a-z\d+.-]{0,30}):(?:\\?\/){2}|^\s*\/\/)([^\s/\\?#]+)/gi;

/** The first origin in `after` that `before` does not have in the same order, so that a swap of two counts as well. */
export function findNewOrigin(before: unknown, after: unknown): string | undefined {
  if (before === after) return undefined;
  const known = listOrigins(before);
  let from = 0;
  return listOrigins(after).find((origin) => {
    from = known.indexOf(origin, from) + 1;
    return from === 0;
  });
}

function listOrigins(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(listOrigins);
  if (isObject(value)) return Object.entries(value).flat().flatMap(listOrigins);
  if (typeof value !== 'string') return [];
  const text = decodeBase64Text(value)?.text ?? value;
  const origins = [...text.matchAll(URL_START)].map(([, web, scheme = web ?? '', authority = '']) => {
    const host = authority.slice(authority.lastIndexOf('@') + 1).replace(/["'`,;)>}]{1,9}$/, '');
    return `${scheme}://${host}`.toLowerCase();
  });
  // In a value that is one URL, a parser reads on past white space: `https://good.example @bad.example`.
  const whole = /\s/.test(text) && origins.length > 0 ? URL.parse(text) : null;
  return whole?.host ? [`${whole.protocol}//${whole.host}`, ...origins] : origins;
}
