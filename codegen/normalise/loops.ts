/**
 * Cuts the references that come back to a schema without descending into the value, on which no check would end.
 * The usual one is a parent that lists its kinds in `oneOf`, while each kind names the parent in `allOf`.
 */
import type { Lookup } from './definitions.js';
import { listBranches, type Schema } from './schema.js';

/** Changes the named definitions in place. */
export function cutLoops(names: readonly string[], definitions: Lookup): void {
  // Inheritance goes first, so that a parent keeps its list of kinds.
  for (const follow of [(schema: Schema): Schema[] => schema.allOf ?? [], listBranches]) {
    for (const name of names) {
      for (const site of referenceSites(definitions.get(name), follow)) {
        if (site.ref === undefined || !leadsTo(site, name, definitions)) continue;
        const parent = site.ref === name ? {} : definitions.get(site.ref);
        const { ref, anyOf, oneOf, not, if: condition, then, else: otherwise, allOf, ...own } = parent;
        const inherited = allOf?.filter((branch) => !leadsTo(branch, name, definitions));
        Object.assign(site, own, { ref: undefined, allOf: inherited?.length ? inherited : undefined });
      }
    }
  }
}

function referenceSites(schema: Schema, follow: (schema: Schema) => Schema[]): Schema[] {
  return schema.ref ? [schema] : follow(schema).flatMap((branch) => referenceSites(branch, follow));
}

export function leadsTo(start: Schema, name: string, definitions: Lookup, follow = listBranches): boolean {
  const reached = new Set([start]);
  for (const schema of reached) {
    if (schema.ref === name) return true;
    for (const next of schema.ref ? [definitions.get(schema.ref)] : follow(schema)) reached.add(next);
  }
  return false;
}
