/** Finds operations by what a person would ask for. It knows English and HTTP, and nothing of any one API. */
import MiniSearch, { type SearchResult } from 'minisearch';
import { stemmer } from 'stemmer';
import type { Method, Operation } from '../../openapi/operation.js';

type Search = (query: string) => Operation[];

const FILLER = new Set(
  'a an and are as at be by can do does for from has have i in is it its me of on or please someone that the this to with'.split(
    ' ',
  ),
);

/** People and specs have many words for four actions. The first such word in a request says which is meant. */
const ACTIONS: readonly { readonly methods: readonly Method[]; readonly words: readonly string[] }[] = [
  { methods: ['GET'], words: 'get list show see view read fetch retrieve find what which who how'.split(' ') },
  { methods: ['POST', 'PUT'], words: 'create add new make open post set send submit write leave invite'.split(' ') },
  { methods: ['PATCH', 'PUT', 'POST'], words: 'update edit change modify rename'.split(' ') },
  { methods: ['DELETE'], words: 'delete remove drop erase'.split(' ') },
];

const FIELD_WEIGHTS = { summary: 3, name: 1.5, path: 1, tags: 0.5, description: 0.5 };
const RIGHT_METHOD_WEIGHT = 1.5;
const OTHER_FORM_WEIGHT = 0.5;
const SHORTEST_PREFIX = 3;

export function createSearch(operations: readonly Operation[]): Search {
  const index = new MiniSearch({
    fields: Object.keys(FIELD_WEIGHTS),
    tokenize: splitWords,
    processTerm: toTerm,
    searchOptions: { boost: FIELD_WEIGHTS, prefix: (term) => term.length >= SHORTEST_PREFIX },
  });
  index.addAll(operations.map((operation, id) => ({ ...operation, id })));

  return (query) => {
    const asked = splitWords(query);
    const action = asked.flatMap((word) => ACTIONS.find(({ words }) => words.includes(word)) ?? [])[0];
    const ranked = index.search(query).flatMap((match) => {
      const operation = operations[match.id];
      if (!operation) return [];
      const methodWeight = action?.methods.includes(operation.method) ? RIGHT_METHOD_WEIGHT : 1;
      const score = match.score * methodWeight * shareAskedFor(operation, match, [...asked, ...(action?.words ?? [])]);
      return { operation, score: operation.name === query.trim() ? Number.MAX_VALUE : score };
    });
    return ranked.sort((one, other) => other.score - one.score).map(({ operation }) => operation);
  };
}

/**
 * "Delete a user" answers "delete a user" better than "Delete a user's key" does, though both hold every word.
 * A word in another form counts for less, since "users" and "user" are seldom the same operation.
 */
function shareAskedFor({ summary, name }: Operation, { terms }: SearchResult, asked: readonly string[]): number {
  const title = splitWords(summary ?? name).filter((word) => !FILLER.has(word));
  const weights = title.map((word) =>
    asked.includes(word) ? 1 : terms.includes(stemmer(word)) ? OTHER_FORM_WEIGHT : 0,
  );
  return weights.reduce((sum: number, weight) => sum + weight, 1) / (title.length + 1);
}

function splitWords(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2');
  return spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

function toTerm(word: string): string | undefined {
  return FILLER.has(word) ? undefined : stemmer(word);
}
