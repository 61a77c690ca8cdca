/** An overlay's marks and the operator's lists, in the forms that a walk over a result consults. */
import { EACH_ITEM, splitFieldPath } from '../common/field-path.js';
import { memoized } from '../common/lazy.js';
import type { FieldMarks } from './marks.js';
import { bareName } from './secret-names.js';

export interface MarkTree {
  mark?: 'private' | 'keep';
  readonly below: Map<string, MarkTree>;
}

export const buildMarkTree = memoized((marks: FieldMarks): MarkTree => {
  const root: MarkTree = { below: new Map() };
  for (const mark of ['keep', 'private'] as const) {
    for (const path of marks[mark] ?? []) splitFieldPath(path).reduce(branch, root).mark = mark;
  }
  return root;
});

function branch({ below }: MarkTree, step: string): MarkTree {
  const tree = below.get(step) ?? { below: new Map() };
  below.set(step, tree);
  return tree;
}

/** Says whether the bare names that lead to a field end in one of the operator's. */
export type FieldList = (trail: readonly string[]) => boolean;

/** `email` names that field at any depth, and `owner.email` any `email` of an `owner`. */
export function compileFieldList(paths: readonly string[] = []): FieldList | undefined {
  const endings = paths
    .map((path) => splitFieldPath(path).flatMap((step) => (step === EACH_ITEM ? [] : bareName(step))))
    .filter((names) => names.length > 0);
  if (endings.length === 0) return undefined;
  // A key may hold dots itself, as in `user.email`.
  const byLastName = new Map<string | undefined, string[][]>();
  for (const names of endings.flatMap((ending) => [ending, [ending.join('')]])) {
    byLastName.set(names.at(-1), [...(byLastName.get(names.at(-1)) ?? []), names]);
  }
  return (trail) =>
    byLastName.get(trail.at(-1))?.some((names) => names.every((name, at) => trail.at(at - names.length) === name)) ??
    false;
}
