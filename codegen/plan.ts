/** All that a run would write for one API, and what it has to say about it. Nothing is written here. */
import { join } from 'node:path';
import { suggestion } from '../src/common/suggest.js';
import { type BuiltApi, buildApi } from './build.js';
import { driftReport, type Report } from './drift/report.js';
import { readSnapshot, snapshotText, takeSnapshot } from './drift/snapshot.js';
import { readUsage } from './drift/usage.js';
import { apiFiles } from './emit/api-files.js';
import { toSpecifier } from './emit/overlays.js';
import { readSource } from './load/source.js';
import type { ApiEntry, Project } from './project.js';

export interface Plan {
  readonly name: string;
  readonly operationCount: number;
  /** Generated texts by path. */
  readonly files: ReadonlyMap<string, string>;
  /** The spec's path and new text, after a pull that changed it. */
  readonly spec?: readonly [string, string];
  readonly report: Report;
  /** The snapshot is as it was, so the report lists no change. */
  readonly hasSameModel: boolean;
  /** The patch actions that match nothing. After a pull they are drift. Otherwise they stop the run. */
  readonly unmatched: readonly string[];
}

/** With `origin`, the spec comes from there. */
export async function planGeneration(entry: ApiEntry, { output, runtime }: Project, origin?: string): Promise<Plan> {
  const pulled = origin === undefined ? undefined : await (await import('./drift/pull.js')).pull(origin, entry.spec);
  const api = await buildApi(entry, pulled?.source ?? (await readSource(entry.spec)));
  const folder = join(output, entry.name);
  const modules = apiFiles(api, 'file' in runtime ? toSpecifier(runtime.file, folder) : runtime.package);
  const files = new Map(Object.entries(modules).map(([name, text]) => [join(folder, name), text]));

  const snapshotFile = join(folder, 'snapshot.json');
  const snapshot = snapshotText(takeSnapshot(api));
  files.set(snapshotFile, snapshot);
  const before = readSnapshot(snapshotFile);
  const hasDrifted = before !== undefined && snapshotText(before) !== snapshot;
  return {
    name: entry.name,
    operationCount: api.operations.length,
    files,
    spec: pulled?.replacement === undefined ? undefined : [entry.spec, pulled.replacement],
    report: {
      ...(hasDrifted && driftReport(before, JSON.parse(snapshot), readUsage(entry.overlay?.file))),
      'Patch actions that no longer match': api.patch.unmatched,
      'Patch actions that are no longer needed': api.patch.needless,
      'Not generated': listOmissions(entry, api),
    },
    hasSameModel: before !== undefined && !hasDrifted,
    unmatched: api.patch.unmatched,
  };
}

function listOmissions({ operations = [] }: ApiEntry, { keys, skipped }: BuiltApi): string[] {
  return [
    ...skipped.map(({ key, defect }) => `${key}: ${defect.message}`),
    ...operations
      .filter((key) => !keys.includes(key))
      .map((key) => `${key}: apis.yaml lists it, but the spec does not have it.${suggestion(key, keys)}`),
  ];
}
