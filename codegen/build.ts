/** One API, from its spec to its model, with the strictness that generated code needs. */
import type { TypedApi } from './emit/types.js';
import { loadSpec } from './load/document.js';
import { withPlaces } from './load/parse.js';
import type { PatchOutcome } from './load/patch.js';
import { readSource, type SourceText } from './load/source.js';
import { Defect, Unsupported } from './load/spec-node.js';
import { modelOf } from './model/api.js';
import { outcomesOf } from './model/responses.js';
import type { ApiEntry } from './project.js';

export interface BuiltApi extends TypedApi {
  readonly patch: PatchOutcome;
}

/** What specgate cannot send is skipped. What is wrong in the spec stops the run. */
export async function buildApi(entry: ApiEntry, source: SourceText): Promise<BuiltApi> {
  const patch = entry.patch === undefined ? undefined : await readSource(entry.patch);
  const spec = await loadSpec(source, { patch, allowExternalRefs: entry.allowExternalRefs });
  return withPlaces(source, () => {
    try {
      const model = modelOf(spec.root, entry);
      const broken = model.skipped.find(({ defect }) => !(defect instanceof Unsupported));
      if (broken) throw broken.defect;
      if (model.keys.length === 0)
        throw model.skipped[0]?.defect ?? spec.root.at('paths').defect('The spec has no operations.');
      const outcomes = model.operations.map(
        ({ site }) => [site.key, outcomesOf(site.node.at('responses'), model.definitions)] as const,
      );
      return { ...model, outcomes: new Map(outcomes), patch: spec.patch };
    } catch (error) {
      throw error instanceof Defect ? spec.explained(error) : error;
    }
  });
}
