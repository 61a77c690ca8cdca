/** What a write changes. A person reads the diff in place of the request, so it names whatever it does not show. */
import { structuredPatch } from 'diff';
import { stringifyJson } from '../common/exact-json.js';
import { isObject } from '../common/json.js';
import { decodeText, spellOut } from './question.js';

export interface Diff {
  /** The changed fields of the body, each as the lines of a unified diff. */
  readonly edits: readonly { readonly name: string; readonly lines: readonly string[] }[];
  /** The fields that the body sets too, and that only the request shows. */
  readonly omitted?: readonly string[];
}

interface Change {
  readonly path: readonly string[];
  readonly before: unknown;
  readonly after: unknown;
}

/** A diff takes time by the square of its changes. Past this many, the request itself is easier to read. */
const MOST_CHANGED_LINES = 1000;
const MOST_EDITS = 20;

/** `replaced` is for a PUT, which drops what it leaves out: the fields that its spec names, if it names any. */
export function compareBody(before: unknown, after: unknown, replaced?: readonly string[]): Diff {
  if (before === undefined || after === undefined) return { edits: [] };
  const edits: Diff['edits'][number][] = [];
  const omitted: string[] = [];
  for (const change of listChanges({ path: [], before, after }, replaced)) {
    const name = spellOut(change.path.join('.') || 'the body');
    // A new field at the top is as a rule about the write, as a commit's message is, and no part of the resource.
    const isBeside = change.path.length === 1 && change.before === undefined;
    const lines = isBeside || edits.length >= MOST_EDITS ? [] : formatChange(change);
    if (lines.length > 0) edits.push({ name, lines });
    else omitted.push(name);
  }
  return { edits, omitted };
}

function listChanges(change: Change, replaced?: readonly string[]): Change[] {
  const { path, before, after } = change;
  if (before === undefined || after === undefined) return [change];
  if (!isObject(before) || !isObject(after)) return stringifyJson(before) === stringifyJson(after) ? [] : [change];
  const [old, stated] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  // The top of a read holds much that no write takes, such as links and sizes.
  const isReplaced = (key: string): boolean =>
    replaced !== undefined && (path.length > 0 || replaced.length === 0 || replaced.includes(key));
  const keys = new Set([...stated.keys(), ...[...old.keys()].filter(isReplaced)]);
  return [...keys].flatMap((key) =>
    listChanges({ path: [...path, key], before: old.get(key), after: stated.get(key) }, replaced),
  );
}

function formatChange({ before, after }: Change): string[] {
  const options = { context: 3, maxEditLength: MOST_CHANGED_LINES };
  const hunks = structuredPatch('', '', toText(before), toText(after), '', '', options)?.hunks ?? [];
  return hunks.flatMap(({ newStart, lines }) => [
    after === undefined ? '@ left out of the request' : `@ line ${newStart}`,
    ...lines.map((line) => `${line.charAt(0)} ${spellOut(line.slice(1))}`),
  ]);
}

function toText(value: unknown): string {
  if (value === undefined) return '';
  const text = typeof value === 'string' ? (decodeText(value) ?? value) : stringifyJson(value, 2);
  return text.includes('\n') && typeof value === 'string' ? text : `${text}\n`;
}
