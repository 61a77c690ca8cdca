/** What a search knows of each operation, worked out once. */
import { isObject } from '../../common/json.js';
import { clip } from '../../common/text.js';
import type { Method, Operation } from '../../openapi/operation.js';
import { type Action, FILLER, TITLE_FILLER } from './english.js';
import { findPlainAction, isPlural, splitWords, stem } from './words.js';

export interface Searchable extends Operation {
  /** The fields of its answer, or of each row. */
  readonly resultFields?: readonly string[];
  readonly returnsList?: boolean;
}

export interface Entry {
  readonly operation: Searchable;
  /** The likeliest first. */
  readonly actions: readonly Action[];
  readonly isList: boolean;
  /** The terms that say what it is about: in its title, in its path, and in the last fixed segment of that. */
  readonly subject: Readonly<Record<'title' | 'path' | 'resource', readonly string[]>>;
}

/** By term: the operations that hold it, each with the weight of the best place where it stands. */
export type SearchIndex = ReadonlyMap<string, ReadonlyMap<Entry, number>>;

type ToTerms = (text: string) => readonly string[];
type Weighted = readonly [text: string, weight: number];

const WEIGHTS = {
  title: 1,
  name: 0.9,
  path: 0.9,
  tag: 0.5,
  argument: 0.4,
  prose: 0.4,
  result: 0.25,
  argumentProse: 0.2,
};
/** Prose says its main point first, and the rest would only slow the first search. */
const LONGEST = { title: 120, prose: 400, argumentProse: 150 };
const DEEPEST_ARGUMENT = 2;
const MOST_ENUM_VALUES = 30;
const PATH_NOISE = /\{[^{}]*\}|\.(json|xml)$/g;

export function buildIndex(operations: readonly Searchable[]): SearchIndex {
  // Specs repeat their words and whole sentences many times over.
  const toTerm = remember(stem);
  const toTerms = remember((text) =>
    splitWords(text)
      .filter((word) => !FILLER.has(word))
      .map(toTerm),
  );
  const index = new Map<string, Map<Entry, number>>();
  for (const operation of operations) {
    const entry = buildEntry(operation, toTerms);
    for (const [text, weight] of listTexts(operation)) {
      for (const term of toTerms(text)) {
        const holders = index.get(term);
        if (!holders) index.set(term, new Map([[entry, weight]]));
        else if ((holders.get(entry) ?? 0) < weight) holders.set(entry, weight);
      }
    }
  }
  return index;
}

function remember<Value>(make: (text: string) => Value): (text: string) => Value {
  const made = new Map<string, Value>();
  return (text) => {
    let value = made.get(text);
    if (value === undefined) {
      value = make(text);
      made.set(text, value);
    }
    return value;
  };
}

/** The first sentence that the spec gives, if any. */
export function summarize({ summary, description = '' }: Operation): string {
  return clip(summary ?? description, LONGEST.title).split(/\.\s|\n/)[0] ?? '';
}

function readTitle(operation: Operation): string {
  return summarize(operation) || operation.name;
}

const UNTELLING_TERMS: ReadonlySet<string> = new Set(TITLE_FILLER.map(stem));

function buildEntry(operation: Searchable, toTerms: ToTerms): Entry {
  const title = readTitle(operation);
  const segments = operation.path
    .replace(PATH_NOISE, ' ')
    .split('/')
    .filter((segment) => toTerms(segment).length > 0);
  const toSubject = (...texts: string[]): string[] =>
    [...new Set(texts.flatMap(toTerms))].filter((term) => !UNTELLING_TERMS.has(term) && !/^v?\d+$/.test(term));
  const resource = segments.at(-1) ?? '';
  const isCollection = !operation.path.endsWith('}') && isPlural(splitWords(resource).at(-1) ?? '');
  return {
    operation,
    actions: inferActions(operation, title),
    isList: operation.returnsList || isCollection || /^list/i.test(title),
    subject: { title: toSubject(title), path: toSubject(...segments), resource: toSubject(resource) },
  };
}

const METHOD_ACTIONS: Partial<Record<Method, readonly Action[]>> = {
  POST: ['create', 'update'],
  PUT: ['update', 'create'],
  PATCH: ['update'],
  DELETE: ['delete'],
};

/** APIs use POST and PUT for anything, so there the operation's own verb decides. */
function inferActions({ method, path, name }: Operation, title: string): readonly Action[] {
  const usual = METHOD_ACTIONS[method] ?? ['read'];
  if (method !== 'POST' && method !== 'PUT') return usual;
  const [titled, ...named] = [splitWords(title)[0] ?? '', ...splitWords(name)].map(findPlainAction);
  const own = titled ?? named.find((action) => action && action !== 'read');
  if (own === 'delete') return ['delete', 'update'];
  if (!titled && method === 'POST' && path.endsWith('}')) return ['update', 'create'];
  return own ? [own, ...usual] : usual;
}

function listTexts(operation: Searchable): Weighted[] {
  const { name, path, summary = '', description = '', tags = [], resultFields = [] } = operation;
  const texts: Weighted[] = [
    [readTitle(operation), WEIGHTS.title],
    [name, WEIGHTS.name],
    [path.replace(PATH_NOISE, ' '), WEIGHTS.path],
    [tags.join(' '), WEIGHTS.tag],
    [summary.slice(0, LONGEST.prose), WEIGHTS.prose],
    [description.slice(0, LONGEST.prose), WEIGHTS.prose],
    [resultFields.join(' '), WEIGHTS.result],
  ];
  function addArgument(key: string, schema: unknown, depth: number): void {
    if (!isObject(schema)) return;
    texts.push([key, WEIGHTS.argument]);
    if (Array.isArray(schema.enum)) texts.push([schema.enum.slice(0, MOST_ENUM_VALUES).join(' '), WEIGHTS.argument]);
    if (typeof schema.description === 'string')
      texts.push([schema.description.slice(0, LONGEST.argumentProse), WEIGHTS.argumentProse]);
    if (Array.isArray(schema.anyOf)) for (const variant of schema.anyOf) addArgument(key, variant, depth);
    addArgument(key, schema.items, depth);
    // Some APIs wrap the whole body in one field, such as `data`.
    if (depth < DEEPEST_ARGUMENT && isObject(schema.properties))
      for (const [field, below] of Object.entries(schema.properties)) addArgument(field, below, depth + 1);
  }
  for (const [key, { schema }] of Object.entries(operation.arguments)) addArgument(key, schema, 0);
  return texts;
}
