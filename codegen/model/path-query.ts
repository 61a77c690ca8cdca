/** Some specs write a query into a path: `/rest?method=search&page={page}`. No name may then be sent twice. */
import type { SpecNode } from '../load/spec-node.js';

interface PathQuery {
  /** Without the placeholders that a declared query parameter stands for. */
  readonly path: string;
  /** The names that the path itself sends, and that no argument may therefore set. */
  readonly taken: readonly string[];
}

export function readPathQuery(template: string, owners: readonly SpecNode[]): PathQuery {
  const [base = '', query] = template.split(/\?(.*)/s);
  if (query === undefined) return { path: base, taken: [] };
  const declared = owners
    .flatMap((owner) => owner.at('parameters').items())
    .map((node) => node.resolved())
    .flatMap((node) => (node.at('in').text === 'query' ? [node.at('name').text] : []));
  const readName = (pair: string): string => pair.replace(/=.*/s, '');
  const kept = query.split(/[&?]/).filter((pair) => pair && !(pair.includes('{') && declared.includes(readName(pair))));
  return { path: kept.length > 0 ? `${base}?${kept.join('&')}` : base, taken: kept.map(readName) };
}
