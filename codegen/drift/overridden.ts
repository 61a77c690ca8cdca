/** A patch's overrides, in terms of operations. */
import type { BuiltApi } from '../build.js';

export interface Overridden {
  /** The operation's key, if the value is within one. */
  readonly key?: string;
  readonly path: string;
  readonly stated: unknown;
  readonly patched: unknown;
}

/** Sorted, so that the order in which a spec is written is no drift. */
export function listOverridden({ operations, patch }: BuiltApi): Overridden[] {
  const sites = operations.map(({ site }) => ({ key: site.key, start: site.node.place }));
  return [...patch.overrides]
    .sort((one, other) => (one.place.join() < other.place.join() ? -1 : 1))
    .map(({ place, stated, patched }) => {
      const site = sites.find(({ start }) => start.every((step, index) => step === place[index]));
      return { key: site?.key, path: place.slice(site?.start.length).join('.'), stated, patched };
    });
}
