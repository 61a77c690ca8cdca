/** The drift report of `--refresh`, where every operation is a tool and the model reads the spec's own words. */
import { describeOperation } from '../../src/openapi/describe.js';
import { inferEffect } from '../../src/openapi/effect.js';
import type { Operation } from '../../src/openapi/operation.js';
import { loadSpec } from '../load/document.js';
import { readSource } from '../load/source.js';
import { orElse } from '../load/spec-node.js';
import { buildModel } from '../model/api.js';
import { readOutcomes } from '../model/responses.js';
import { driftReport, formatReport } from './report.js';
import { type Snapshot, takeSnapshot } from './snapshot.js';
import type { Use } from './usage.js';

interface Version {
  readonly snapshot: Snapshot;
  readonly operations: ReadonlyMap<string, Operation>;
}

export async function compareSpecs(earlier: string, later: string, name: string): Promise<string[]> {
  const before = await readVersion(earlier).catch(() => undefined);
  if (!before) return ['The earlier copy cannot be read, so nothing can be said of what changed.'];
  const after = await readVersion(later);
  const listUses = (key: string): Use[] => {
    const operation = after.operations.get(key) ?? before.operations.get(key);
    if (!operation) return [];
    return [
      { file: name, tool: operation.name, effect: inferEffect(operation), arguments: Object.keys(operation.arguments) },
    ];
  };
  const report = driftReport(before.snapshot, after.snapshot, { listUses, mentions: () => false });

  const listChanges = (say: (operation: Operation) => string, tell: (was: string, is: string) => string): string[] =>
    [...after.operations].flatMap(([key, operation]) => {
      const old = before.operations.get(key);
      return old && say(old) !== say(operation)
        ? [`${operation.name} (${key}): ${tell(say(old), say(operation))}`]
        : [];
    });
  const lines = formatReport({
    'Changes to what rules match': [
      ...listChanges(
        (operation) => operation.name,
        (was) => `was named ${was}`,
      ),
      ...listChanges(inferEffect, (was, is) => `its effect changed: ${was} -> ${is}`),
      ...listChanges(
        ({ tags = [] }) => JSON.stringify(tags),
        (was, is) => `its tags changed: ${was} -> ${is}`,
      ),
    ],
    ...report,
    'Other descriptions': listChanges(describeOperation, (_, is) => is),
  });
  return lines.length > 0 ? ['Changes since the last fetch:', ...lines] : ['No tool changed.'];
}

async function readVersion(file: string): Promise<Version> {
  const { root, patch } = await loadSpec(await readSource(file), {});
  const model = buildModel(root, { name: 'api' });
  const outcomes = model.operations.map(
    ({ site }) => [site.key, orElse(() => readOutcomes(site.node.at('responses'), model.definitions), [])] as const,
  );
  return {
    // As snapshot.json would hold it, without the keys that are undefined.
    snapshot: JSON.parse(JSON.stringify(takeSnapshot({ ...model, patch, outcomes: new Map(outcomes) }))),
    operations: new Map(model.operations.map(({ site, route, tool }) => [site.key, { ...route, ...tool }])),
  };
}
