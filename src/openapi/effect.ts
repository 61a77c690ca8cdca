/** What an operation's method and words say that it does. A guess, which an overlay can better. */

import type { Operation } from './operation.js';

export const EFFECTS = ['read', 'write', 'destructive', 'spend'] as const;
export type Effect = (typeof EFFECTS)[number];

const REMOVING = 'delete|remove|destroy|terminate|purge|erase|wipe|revoke|expunge|deregister|uninstall|prune';
const REMOVES = new RegExp(`^(${REMOVING})s?$`);
/** These are nouns or adjectives too, so they count only where a verb is expected. */
const REMOVES_AS_VERB = /^(clear|drop|truncate|flush|empty|evict|eviction|discard|trash)s?$/;
const RUNS = /^(exec|execute|invoke|attach|portforward|restart|reboot|shutdown|kill|trigger)s?$/;
/** As in a workflow's run, or the settings of a proxy. */
const RUNS_AS_VERB = /^(run|proxy|connect|forward|launch|eval)$/;
const CHANGES = new RegExp(
  `^(${[
    'create|update|modify|put|patch|edit|set|add|insert|save|rename|move|reset|restore|refresh|regenerate|rotate',
    'cancel|approve|reject|accept|confirm|submit|send|resend|invite|pay|buy|sell|withdraw|assign|unassign',
    'enable|disable|activate|deactivate|toggle|lock|unlock|ban|unban|publish|unpublish|subscribe|unsubscribe',
    'start|stop|restart|reboot|shutdown|kill|execute|trigger|register|unregister|login|logout|logoff|signin|signout',
  ].join('|')})$`,
);
/** A verb inside a name with no capitals or signs: `bulkdelete`, `deleteall`. Not `undelete`, `deleted` or `removers`. */
const GLUED_REMOVAL = new RegExp(
  `(?<!un|s(?=wipe))(?:${REMOVING})(?!(?:s|rs?|able|d(?!ata|e[fpv]|ir|is|o|r|u|b)\\w*)\\b)`,
  'g',
);
const GLUED_VERB =
  /\b(?:(bulk|batch|force|hard|soft)(?=clear|drop|truncate|flush|empty)|(clear|drop|truncate|flush|empty)(?=all\b|table|database|db\b|cache|trash))/g;
const ONLY_LOOKS = /^(get|list|health|healthz|healthcheck|status|ping|version|info|whoami)$/;

const ENDS_IN_RUN_OR_PROXY = /(\}[/:](run|proxy)|\/proxy\/\{[^/]*\})\/?$/i;

/** The verb that a name starts with, as in `deleteUser`, `Delete_user` or `GET_DeleteUser`. */
const LEADING_VERB = /^(?:GET_)?([a-zA-Z][a-z]+)/;
const READS_AFTER_ALL = /_(?:[gG]et|[lL]ist)(?![a-z])/;

export function isWrite(method: string): boolean {
  return method !== 'GET' && method !== 'HEAD' && method !== 'OPTIONS' && method !== 'QUERY';
}

/** The method sets the least that an operation does. Its words can only raise that. */
export function inferEffect(operation: Pick<Operation, 'method' | 'name' | 'path' | 'summary'>): Effect {
  const { method, name, path, summary = '' } = operation;
  if (method === 'DELETE') return 'destructive';
  const nameWords = splitWords(name);
  const action = readAction(path);
  const summaryVerb = findVerb(splitWords(summary.slice(0, 100)));
  const removes = (word: string): boolean => REMOVES.test(word) || REMOVES_AS_VERB.test(word);

  if (isWrite(method)) {
    const verbs = [findVerb(nameWords), findVerb(action), summaryVerb];
    const isDestructive = [...nameWords, ...action].some((word) => REMOVES.test(word)) || verbs.some(removes);
    return isDestructive ? 'destructive' : 'write';
  }

  const verb = READS_AFTER_ALL.test(name) ? '' : (LEADING_VERB.exec(name)?.[1]?.toLowerCase() ?? '');
  const lastStep = action.length === 1 ? (action[0] ?? '') : '';
  const nameVerb = verb && findVerb(nameWords);
  if (verb === 'clear' || [verb, nameVerb, lastStep, summaryVerb].some((word) => REMOVES.test(word)))
    return 'destructive';
  // These are never nouns, and often come last: `userLogout`, or `get_logout` for a route with no id.
  const endsSession = /^(logout|logoff|signout)$/.test(nameWords.at(-1) ?? '');
  const runs =
    [verb, summaryVerb].some((word) => RUNS.test(word) || RUNS_AS_VERB.test(word)) ||
    (RUNS.test(lastStep) && !lastStep.endsWith('s')) ||
    ENDS_IN_RUN_OR_PROXY.test(path);
  return endsSession || runs || CHANGES.test(verb) ? 'write' : 'read';
}

/** The first word that does not merely say how, as `bulk` and `permanently` do. */
function findVerb(words: readonly string[]): string {
  return words.find((word) => !/^(bulk|batch|force|hard|soft|\w+ly)$/.test(word)) ?? '';
}

/** The words at the end of a path: `/keys/{id}/revoke`, `/jobs/{id}:purge`, `/#Action=DeleteUser`, `/Tables.Drop`. */
function readAction(path: string): string[] {
  return splitWords(/[\w-]*$/.exec(path.slice(-100).replace(/\/$/, ''))?.[0] ?? '');
}

/** Fit to be called unasked: the name says that it only looks, and no word of the name or path says otherwise. */
export function isPlainlyHarmless(name: string, path = ''): boolean {
  const changes = (word: string): boolean => REMOVES.test(word) || CHANGES.test(word);
  return splitWords(name).some((word) => ONLY_LOOKS.test(word)) && !splitWords(`${name} ${path}`).some(changes);
}

/** In lower case, with `logOut`, `sign-in` and `port-forward` as one word each, and `bulkdelete` as two. */
function splitWords(text: string): string[] {
  const spaced = text.replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[^a-zA-Z]+/g, ' ').toLowerCase();
  const apart = spaced.replace(GLUED_REMOVAL, ' $& ').replace(GLUED_VERB, '$& ');
  return apart.replace(/\b(log|sign|port) (in|out|off|forward)\b/g, '$1$2').match(/\w+/g) ?? [];
}
