/** What an operation's method and name say that it does. A guess, which an overlay can better. */

import type { Operation } from './operation.js';

export const EFFECTS = ['read', 'write', 'destructive', 'spend'] as const;
export type Effect = (typeof EFFECTS)[number];

const REMOVES = /^(delete|remove|destroy|terminate|purge|erase|wipe|clear|revoke)$/;
const CHANGES = new RegExp(
  `^(${[
    'create|update|modify|put|patch|edit|set|add|insert|save|rename|move|reset|restore|refresh|regenerate|rotate',
    'cancel|approve|reject|accept|confirm|submit|send|resend|invite|pay|buy|sell|withdraw|assign|unassign',
    'enable|disable|activate|deactivate|toggle|lock|unlock|ban|unban|publish|unpublish|subscribe|unsubscribe',
    'start|stop|restart|reboot|shutdown|kill|execute|trigger|register|unregister|login|logout|logoff|signin|signout',
  ].join('|')})$`,
);
const ONLY_LOOKS = /^(get|list|health|healthz|healthcheck|status|ping|version|info|whoami)$/;

/** The verb that a name starts with, as in `deleteUser`, `Delete_user` or `GET_DeleteUser`. */
const LEADING_VERB = /^(?:GET_)?([a-zA-Z][a-z]+)/;
const READS_AFTER_ALL = /_(?:[gG]et|[lL]ist)(?![a-z])/;

export function isWrite(method: string): boolean {
  return method !== 'GET' && method !== 'HEAD' && method !== 'OPTIONS' && method !== 'QUERY';
}

/** Some APIs write with GET, so a name that says so is believed. */
export function inferEffect({ method, name }: Pick<Operation, 'method' | 'name'>): Effect {
  if (isWrite(method)) return method === 'DELETE' ? 'destructive' : 'write';
  const verb = READS_AFTER_ALL.test(name) ? '' : (LEADING_VERB.exec(name)?.[1]?.toLowerCase() ?? '');
  if (REMOVES.test(verb)) return 'destructive';
  // These are never nouns, and often come last: `userLogout`, or `get_logout` for a route with no id.
  const endsSession = /^(logout|logoff|signout)$/.test(splitWords(name).at(-1) ?? '');
  return endsSession || CHANGES.test(verb) ? 'write' : 'read';
}

/** Fit to be called unasked: the name says that it only looks, and no word of the name or path says otherwise. */
export function isPlainlyHarmless(name: string, path = ''): boolean {
  const changes = (word: string): boolean => REMOVES.test(word) || CHANGES.test(word);
  return splitWords(name).some((word) => ONLY_LOOKS.test(word)) && !splitWords(`${name} ${path}`).some(changes);
}

/** In lower case, with `logOut` and `sign-in` as one word each. */
function splitWords(text: string): string[] {
  const spaced = text.replace(/(?<=[a-z])(?=[A-Z])|[^a-zA-Z]+/g, ' ').toLowerCase();
  return spaced.replace(/\b(log|sign) (in|out|off)\b/g, '$1$2').match(/\w+/g) ?? [];
}
