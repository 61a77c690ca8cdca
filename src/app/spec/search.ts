/** Finds operations by what a person would ask for. */
import MiniSearch from 'minisearch';
import type { Operation } from '../../wire/operation.js';

export type Search = (query: string) => Operation[];

export function searchOf(operations: readonly Operation[]): Search {
  const index = new MiniSearch({ fields: ['name', 'summary', 'path', 'tags', 'description'] });
  index.addAll(operations.map((operation, id) => ({ ...operation, id })));
  return (query) => index.search(query).flatMap(({ id }) => operations[id] ?? []);
}
