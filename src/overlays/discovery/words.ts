/** From text to the terms that a search compares. */
import { stemmer } from 'stemmer';
import { type Action, FILLER, FIRST_PERSON, OTHER_VERBS, PHRASES, PLAIN_VERBS, SYNONYMS } from './english.js';

/** One word of a query. */
export interface Concept {
  readonly term: string;
  /** Every term that may stand for it, with how well it does, from 0 to 1. */
  readonly alternatives: ReadonlyMap<string, number>;
  /** What it counts for beside the other words. */
  readonly weight: number;
}

export interface Query {
  /** Absent for a verb that is not known, which most likely changes something. */
  readonly action?: Action;
  /** The term of a verb that says more than its action. */
  readonly verb?: string;
  readonly wantsMany: boolean;
  readonly concepts: readonly Concept[];
}

const FIT = { synonym: 0.7, withoutPrefix: 0.6 };
const WEAK_WORD_WEIGHT = 0.25;
const UNDOING_VERB = /^un(?!read|paid|used|i)./;
/** A word that is followed by one of these is a verb. */
const VERB_PHRASE = /^\S+ (an?|the|this|that|my|some\w*|for|with|to)\b/;

const PLAIN_ACTIONS = indexVerbs(PLAIN_VERBS);
const OTHER_ACTIONS = indexVerbs(OTHER_VERBS);
const SYNONYMS_BY_TERM = indexSynonyms();

export function splitWords(text: string): string[] {
  const spaced = text.replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|['’]s\b/gu, ' ');
  return spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The stemmer alone keeps "deploy" from "deployment", and "status" from "statuses". */
export function stem(word: string): string {
  return stemmer(word.replace(/(?<=status|alias)es$/, '')).replace(/y$/, 'i');
}

/** The action that a verb such as "remove" or "deletes" stands for, where it says no more than that. */
export function findPlainAction(word: string): Action | undefined {
  return PLAIN_ACTIONS.get(word) ?? PLAIN_ACTIONS.get(word.replace(/s$/, ''));
}

export function isPlural(word: string): boolean {
  return /[^su]s$|^(people|everyone|children)$/.test(word);
}

export function parseQuery(query: string): Query {
  const text = PHRASES.reduce((said, [phrase, meaning]) => said.replace(phrase, meaning), splitWords(query).join(' '));
  const words = text.split(' ');
  const first = words.find((word) => OTHER_ACTIONS.has(word) || !(FILLER.has(word) || FIRST_PERSON.has(word))) ?? '';
  const ownAction = OTHER_ACTIONS.get(first) ?? (UNDOING_VERB.test(first) ? 'delete' : undefined);
  const verb = ownAction ? first : words.find((word) => PLAIN_ACTIONS.has(word));
  const kept = [...new Set(words)].filter((word) => word && !FILLER.has(word));

  const concepts = kept.map((word, place): Concept => {
    const term = stem(word);
    const alternatives = new Map(SYNONYMS_BY_TERM.get(term)?.map((synonym) => [synonym, FIT.synonym]));
    if (word === first && /^(un|re).{3}/.test(word)) {
      const root = stem(word.slice(2));
      for (const other of [root, ...(SYNONYMS_BY_TERM.get(root) ?? [])]) alternatives.set(other, FIT.withoutPrefix);
    }
    // A spec may write "config map" as one word.
    for (const joined of [word + (kept[place + 1] ?? ''), (kept[place - 1] ?? '') + word])
      alternatives.set(stem(joined), 1);
    const isWeak =
      (word === verb && !ownAction && word !== 'who') || FIRST_PERSON.has(word) || word === 'all' || word === 'new';
    return { term, alternatives: alternatives.set(term, 1), weight: isWeak ? WEAK_WORD_WEIGHT : 1 };
  });
  return {
    action: ownAction ?? PLAIN_ACTIONS.get(verb ?? '') ?? (VERB_PHRASE.test(text) ? undefined : 'read'),
    verb: ownAction && stem(first),
    wantsMany: verb === 'list' || kept.some((word) => word === 'all' || word === 'who' || isPlural(word)),
    concepts,
  };
}

function indexVerbs(verbs: typeof PLAIN_VERBS): ReadonlyMap<string, Action> {
  return new Map(verbs.flatMap(([action, words]) => words.map((word) => [word, action])));
}

function indexSynonyms(): ReadonlyMap<string, readonly string[]> {
  const synonyms = new Map<string, string[]>();
  for (const line of SYNONYMS) {
    const [from = [], to = from] = line.split(':').map((half) => splitWords(half).map(stem));
    for (const term of from) synonyms.set(term, [...(synonyms.get(term) ?? []), ...to]);
  }
  return synonyms;
}
