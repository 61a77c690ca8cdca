/** A secret that stays in its field still reaches a stranger, if the URL beside it now leads to one. */
import { isObject } from '../../common/json.js';
import { decodeBase64Text } from '../base64-text.js';

/** URL parsers forgive a web address its slashes, and JSON may escape them. */
const URL_START = /(?:\b(https?|wss?):[/\\]*|\b([a-z][a-z\d+.-]{0,30}):(?:\\?\/){2}|^\s*\/\/)([^\s/\\?#]+)/gi;

const HOST_WORD = '(?:host(?:name)?|server|endpoint|addr(?:ess)?|domain|broker|proxy|registry|data source)s?';
const HOST_NAME = new RegExp(`${HOST_WORD}$`, 'i');
/** As settings, connection strings, XML and a list of names and values give it. */
const HOST_SETTING = new RegExp(
  String.raw`${HOST_WORD}["']?(?:,?\s{1,40}["']?value["']?)?[ \t]{0,24}(?:=>|[:=>])[ \t]{0,24}["']?([^\s"';<]{1,1000})`,
  'gi',
);
/** One host or several, each with any port. A street's address, a mailbox and a wallet are none. */
const HOSTS = /^(?!0x[\da-f]{40}$)[\w.:[\]-]+(?:, ?[\w.:[\]-]+){0,100}(?:[/\\](?!\/)\S*)?$/i;

/**
 * The first origin in `after` that `before` does not have in the same order, so that a swap of two counts as well.
 * A bare host counts where `name`, which is that of the field, or a name in the text says that it is one.
 */
export function findNewOrigin(before: unknown, after: unknown, name = ''): string | undefined {
  if (before === after) return undefined;
  const known = listOrigins(before, name);
  let from = 0;
  return listOrigins(after, name).find((origin) => {
    from = known.indexOf(origin, from) + 1;
    return from === 0;
  });
}

function listOrigins(value: unknown, name: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => listOrigins(item, name));
  if (isObject(value))
    return Object.entries(value).flatMap(([key, member]) => [...listOrigins(key, ''), ...listOrigins(member, key)]);
  if (typeof value !== 'string') return [];
  const text = decodeBase64Text(value)?.text ?? value;
  const origins = [...text.matchAll(URL_START)].map(([, web, scheme = web ?? '', authority = '']) => {
    const host = authority.slice(authority.lastIndexOf('@') + 1).replace(/["'`,;)>}]{1,9}$/, '');
    return `${scheme}://${host}`.toLowerCase();
  });
  const named = HOST_NAME.test(name)
    ? [text.trim()]
    : [...text.matchAll(HOST_SETTING)].map(([, host = '']) => host.replace(/,$/, ''));
  for (const host of named) if (HOSTS.test(host) && !host.includes('://')) origins.push(host.toLowerCase());
  // In a value that is one URL, a parser reads on past white space: `https://good.example @bad.example`.
  const whole = /\s/.test(text) && origins.length > 0 ? URL.parse(text) : null;
  return whole?.host ? [`${whole.protocol}//${whole.host}`, ...origins] : origins;
}
