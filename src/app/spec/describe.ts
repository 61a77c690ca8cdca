/** What can be said of an operation when no overlay says it. */
import type { CompiledSpec } from '../../../codegen/compiled.js';
import { clip } from '../../common/text.js';
import type { Effect } from '../../policy/rules.js';
import { oneLine } from '../../privacy/invisible.js';
import { CLIENT_LIMITS } from '../../wire/client-limits.js';
import type { Operation } from '../../wire/operation.js';

/** The verb that a name starts with, as in `deleteUser`, `Delete_user` or `GET_DeleteUser`. */
const LEADING_VERB = /^(?:GET_)?([a-zA-Z][a-z]+)/;
const REMOVES = ['delete', 'remove', 'destroy', 'terminate'];
const CHANGES = ['create', 'update', 'modify', 'put', 'set', 'add', 'cancel'];
const READS_AFTER_ALL = /_(?:[gG]et|[lL]ist)(?![a-z])/;

/** A guess, which an overlay can better. Some APIs write with GET, so a name that says so is believed. */
export function effectOf({ method, name }: Pick<Operation, 'method' | 'name'>): Effect {
  const isReadMethod = method === 'GET' || method === 'HEAD' || method === 'OPTIONS';
  if (!isReadMethod) return method === 'DELETE' ? 'destructive' : 'write';
  const verb = READS_AFTER_ALL.test(name) ? '' : (LEADING_VERB.exec(name)?.[1]?.toLowerCase() ?? '');
  if (REMOVES.includes(verb)) return 'destructive';
  return CHANGES.includes(verb) ? 'write' : 'read';
}

export function descriptionOf({ method, path, summary, description }: Operation): string {
  const prose = [...new Set([summary, description])].filter(Boolean).join('\n') || oneLine(`${method} ${path}`);
  const room = new Uint8Array(CLIENT_LIMITS.descriptionBytes - Buffer.byteLength('…'));
  return clip(prose, new TextEncoder().encodeInto(prose, room).read);
}

export function skippedLine({ key, name, reason }: CompiledSpec['skipped'][number]): string {
  return oneLine(`Skipped ${name} (${key}): ${reason}`);
}
