/** What changed in one operation's arguments and result. */
import { clip } from '../../src/common/text.js';
import type { Fact, Field } from './fields.js';
import type { Usage, Use } from './usage.js';

export interface Change {
  readonly text: string;
  /** A call that worked may now fail, or the overlay may no longer compile. */
  readonly breaks: boolean;
}

type Fields = ReadonlyMap<string, Field>;

const LONGEST_VALUES = 100;

export function argumentChanges(before: Fields, after: Fields, uses: readonly Use[]): Change[] {
  const removed = onlyIn(before, after).map(([path]) => ({ text: `argument ${path} was removed`, breaks: true }));
  const added = onlyIn(after, before).map(([path, field]) => ({
    text: `argument ${path} was added${field.required ? ', and is required' : ''}${describeExposure(path, field, uses)}`,
    breaks: field.required,
  }));
  const changed = inBoth(before, after).flatMap(([path, was, is]) => {
    const need = { text: `is now ${is.required ? 'required' : 'optional'}`, breaks: is.required };
    const changes = [...(was.required === is.required ? [] : [need]), ...factChanges(was, is)];
    return changes.map(({ text, breaks }) => ({ text: `argument ${path} ${text}`, breaks }));
  });
  return [...removed, ...added, ...changed];
}

/** Only the fields that the overlay mentions: a result passes the others on, whatever they are. */
export function resultChanges(before: Fields, after: Fields, { mentions }: Usage): Change[] {
  const isRelied = (path: string): boolean =>
    [...before].some(([other, { name }]) => isWithin(other, path) && mentions(name));
  const removed = onlyIn(before, after).filter(([path]) => isRelied(path));
  const retyped = inBoth(before, after)
    .filter(([, { name }]) => mentions(name))
    .flatMap(([path, was, is]) => factChanges(was, is, ['type']).map(({ text }) => `${path || '(all)'} ${text}`));
  const texts = [...removed.map(([path]) => `${path} was removed`), ...retyped];
  return texts.map((text) => ({ text: `response field ${text}, and the overlay relies on it`, breaks: true }));
}

function describeExposure(path: string, { parent }: Field, uses: readonly Use[]): string {
  const tools = uses.filter(({ tool }) => tool !== undefined);
  if (tools.length === 0) return '';
  const [argument = path] = path.split(/[.[]/);
  const isExposed = tools.some((use) => use.arguments?.includes(argument) ?? use.effect === 'read');
  if (!isExposed) return '; not exposed until the overlay lists it';
  return parent === undefined ? '; the tool takes it' : `; the tool takes it, as a part of ${argument}`;
}

function factChanges(was: Field, is: Field, facts: readonly Fact[] = [...was.facts.keys()]): Change[] {
  return facts.flatMap((fact) => {
    const [before = [], after = []] = [was, is].map((field) =>
      field.facts.get(fact)?.map((one) => JSON.stringify(one)),
    );
    const lost = before.filter((value) => !after.includes(value));
    const gained = after.filter((value) => !before.includes(value));
    if (lost.length + gained.length === 0) return [];
    const shown = (values: readonly string[]): string => clip(values.join(', '), LONGEST_VALUES) || 'none';
    const moves = [lost.length > 0 && `lost ${shown(lost)}`, gained.length > 0 && `gained ${shown(gained)}`];
    const isList = fact === 'enum' && before.length > 0 && after.length > 0;
    const text = isList ? moves.filter(Boolean).join(' and ') : `${shown(before)} -> ${shown(after)}`;
    return [{ text: `changed: ${fact} ${text}`, breaks: isTighter(fact, before, after) }];
  });
}

function isTighter(fact: Fact, before: readonly string[], after: readonly string[]): boolean {
  if (fact === 'default' || after.length === 0) return false;
  if (before.length === 0) return true;
  if (/min/i.test(fact)) return Math.min(...after.map(Number)) > Math.min(...before.map(Number));
  if (/max/i.test(fact)) return Math.max(...after.map(Number)) < Math.max(...before.map(Number));
  return before.some((value) => !after.includes(value));
}

/** Without the parts of a field that is itself missing. */
function onlyIn(fields: Fields, others: Fields): [string, Field][] {
  return [...fields].filter(([path, { parent }]) => !others.has(path) && (parent === undefined || others.has(parent)));
}

function inBoth(before: Fields, after: Fields): [path: string, was: Field, is: Field][] {
  return [...before].flatMap(([path, was]) => {
    const is = after.get(path);
    return is ? [[path, was, is]] : [];
  });
}

function isWithin(path: string, outer: string): boolean {
  return path === outer || path.startsWith(`${outer}.`) || path.startsWith(`${outer}[`);
}
