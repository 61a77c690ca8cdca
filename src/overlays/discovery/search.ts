/** Finds operations by what a person would ask for. It knows English and HTTP, and nothing of any one API. */
import { buildIndex, type Entry, type Searchable, type SearchIndex } from './search-index.js';
import { type Concept, parseQuery, type Query } from './words.js';

export interface Match {
  readonly operation: Searchable;
  /** Comparable only with the other scores of its query. */
  readonly score: number;
}

/** How much a term tells: the fewer operations feature it, the more. */
type Rarity = (term: string) => number;

const ACTION_FIT = { second: 0.8, otherCount: 0.8, otherWrite: 0.55, unknownVerb: 0.55, otherEffect: 0.4 };
/** The part of a score that depends on how much of the subject was asked for. */
const STAKE = { subject: 0.8, resource: 0.25 };
const DEPRECATED_FIT = 0.8;
const WORD_PART_FIT = 0.7;
const SHORTEST_WORD_PART = 4;
const RARITY_EXPONENT = 0.8;
const BREADTH_EXPONENT = 0.4;

/** The search gives every operation that holds a word of the query, best first. */
export function createSearch(operations: readonly Searchable[]): (query: string) => Match[] {
  const index = buildIndex(operations);
  const rarities = new Map(
    [...index].map(([term, holders]) => [term, measureRarity(holders.values(), operations.length)]),
  );
  const rarity: Rarity = (term) => rarities.get(term) ?? measureRarity([], operations.length);

  return (text) => {
    const named = operations.find(({ name }) => name === text.trim());
    const query = parseQuery(text);
    const concepts = query.concepts.map((concept) => withCompounds(concept, index));
    const asked = new Map(concepts.flatMap(({ alternatives }) => [...alternatives]).sort(([, a], [, b]) => a - b));
    const matches = [...scoreWords(concepts, index, rarity)]
      .filter(([{ operation }]) => operation !== named)
      .map(([entry, score]) => ({
        operation: entry.operation,
        score:
          score *
          fitSubject(entry, asked, rarity) *
          fitAction(entry, query, index) *
          (entry.operation.deprecated ? DEPRECATED_FIT : 1),
      }))
      .sort((one, other) => other.score - one.score);
    // A name that is an ordinary word, such as "search", may have been meant as one.
    const score = query.concepts.length > 1 ? Number.MAX_VALUE : (matches[0]?.score ?? 1);
    return named ? [{ operation: named, score }, ...matches] : matches;
  };
}

function measureRarity(weights: Iterable<number>, total: number): number {
  const count = [...weights].reduce((sum, weight) => sum + weight ** 2, 0);
  return Math.log(1 + total / (count + 2)) ** RARITY_EXPONENT;
}

/** "hook" also finds "webhook", and "repo" finds "repository". */
function withCompounds(concept: Concept, index: SearchIndex): Concept {
  const { term, alternatives, weight } = concept;
  if (weight < 1 || term.length < SHORTEST_WORD_PART) return concept;
  const compounds = [...index.keys()].filter((other) => other.startsWith(term) || other.endsWith(term));
  return {
    ...concept,
    alternatives: new Map([...compounds.map((other) => [other, WORD_PART_FIT] as const), ...alternatives]),
  };
}

/** Each word counts once, by its best alternative. An operation gains for meeting many of them. */
function scoreWords(concepts: readonly Concept[], index: SearchIndex, rarity: Rarity): Map<Entry, number> {
  const totals = new Map<Entry, { score: number; breadth: number }>();
  for (const { term, alternatives, weight } of concepts) {
    const best = new Map<Entry, number>();
    for (const [alternative, fit] of alternatives) {
      // A rare synonym must not outweigh the word that was used.
      const worth = fit * Math.min(rarity(alternative), rarity(term));
      for (const [entry, place] of index.get(alternative) ?? [])
        best.set(entry, Math.max(best.get(entry) ?? 0, worth * place));
    }
    for (const [entry, worth] of best) {
      const { score = 0, breadth = 0 } = totals.get(entry) ?? {};
      totals.set(entry, { score: score + worth * weight, breadth: breadth + weight });
    }
  }
  return new Map([...totals].map(([entry, { score, breadth }]) => [entry, score * breadth ** BREADTH_EXPONENT]));
}

/** "Delete a user" answers "delete a user" better than "Delete a user's key" does, though both hold every word. */
function fitSubject({ subject }: Entry, asked: ReadonlyMap<string, number>, rarity: Rarity): number {
  function shareAskedFor(terms: readonly string[]): number {
    const sum = (count: (term: string) => number): number =>
      terms.reduce((total, term) => total + rarity(term) * count(term), 0.5);
    return terms.length > 0 ? sum((term) => asked.get(term) ?? 0) / sum(() => 1) : 0;
  }
  const whole = (shareAskedFor(subject.title) + shareAskedFor(subject.path)) / 2;
  return (1 - STAKE.subject * (1 - whole)) * (1 - STAKE.resource * (1 - shareAskedFor(subject.resource)));
}

function fitAction(entry: Entry, { action, verb = '', wantsMany }: Query, index: SearchIndex): number {
  const { actions, isList } = entry;
  const reads = actions[0] === 'read';
  if (!action) return reads ? ACTION_FIT.unknownVerb : 1;
  if (reads !== (action === 'read')) return ACTION_FIT.otherEffect;
  if (reads) return isList === wantsMany ? 1 : ACTION_FIT.otherCount;
  if (actions[0] === action) return 1;
  // An API may "end" or "cancel" by any method.
  return actions.includes(action) || index.get(verb)?.has(entry) ? ACTION_FIT.second : ACTION_FIT.otherWrite;
}
