/** One API, from its spec to its model, with the strictness that generated code needs. */
import { ConfigError } from '../src/common/errors.js';
import type { TypedApi } from './emit/types.js';
import { loadSpec } from './load/document.js';
import { located } from './load/parse.js';
import type { PatchOutcome } from './load/patch.js';
import { readSource, type SourceText } from './load/source.js';
import { Defect, type SpecNode, Unsupported } from './load/spec-node.js';
import { buildModel } from './model/api.js';
import { readOutcomes } from './model/responses.js';
import type { ApiEntry } from './project.js';

export interface BuiltApi extends TypedApi {
  readonly patch: PatchOutcome;
}

export async function buildApi(entry: ApiEntry, source: SourceText): Promise<BuiltApi> {
  const patch = entry.patch === undefined ? undefined : await readSource(entry.patch);
  const spec = await loadSpec(source, { patch, allowExternalRefs: entry.allowExternalRefs });
  try {
    return { ...buildTypedApi(spec.root, entry), patch: spec.patch };
  } catch (error) {
    if (!(error instanceof Defect)) throw error;
    // A correction that was not applied is the likeliest cause.
    throw new ConfigError([await located(source, spec.explained(error)), ...spec.patch.unmatched].join('\n'));
  }
}

/** What specgate cannot send is skipped. What is wrong in the spec stops the run. */
function buildTypedApi(root: SpecNode, entry: ApiEntry): TypedApi {
  const model = buildModel(root, entry);
  const { operations, skipped, keys, definitions } = model;
  const broken = skipped.find(({ defect }) => keys.length === 0 || !(defect instanceof Unsupported));
  if (broken) throw broken.defect;
  if (operations.length + skipped.length === 0) {
    throw root.at('paths').defect(`The spec has no operations${keys.length > 0 ? ' that apis.yaml lists' : ''}.`);
  }
  const outcomes = operations.map(
    ({ site }) => [site.key, readOutcomes(site.node.at('responses'), definitions)] as const,
  );
  return { ...model, outcomes: new Map(outcomes) };
}
