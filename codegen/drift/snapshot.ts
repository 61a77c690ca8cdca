/** snapshot.json: the model without its prose, kept so that the next run can say what changed. */
import { existsSync } from 'node:fs';
import { readText } from '../../src/common/read-text.js';
import { mapValues, unlessEmpty } from '../../src/common/records.js';
import type { Route, Service } from '../../src/openapi/operation.js';
import type { BuiltApi } from '../build.js';
import { BANNER } from '../emit/banner.js';
import type { Input } from '../model/input.js';
import { listResults } from '../model/responses.js';
import { mapSubschemas, type Schema } from '../normalise/schema.js';
import { listOverridden, type Overridden } from './overridden.js';

export interface OperationSnapshot extends Pick<Route, 'security' | 'server'> {
  readonly mediaType?: string;
  readonly inputs: Readonly<Record<string, Omit<Input, 'wireName'>>>;
  readonly result: Schema;
}

export interface Snapshot {
  readonly service: Service;
  /** The keys of the spec's operations that are not generated. */
  readonly others: readonly string[];
  readonly overridden?: readonly Overridden[];
  readonly operations: Readonly<Record<string, OperationSnapshot>>;
  readonly definitions: Readonly<Record<string, Schema>>;
}

export function takeSnapshot(api: BuiltApi): Snapshot {
  const { service, keys, operations, outcomes, definitions } = api;
  const entries = operations.map(({ site: { key }, route: { security, server, body }, inputs }) => {
    const snapshot: OperationSnapshot = {
      security,
      server,
      mediaType: body?.mediaType,
      inputs: mapValues(inputs, (input) => ({ in: input.in, required: input.required, schema: terse(input.schema) })),
      result: { anyOf: listResults(outcomes.get(key) ?? []).map(({ schema }) => terse(schema)) },
    };
    return [key, snapshot] as const;
  });
  const generated = Object.fromEntries(entries);
  const used = entries.flatMap(([, { inputs, result }]) => [result, ...Object.values(inputs).map((one) => one.schema)]);
  const shared = definitions.reachedFrom(used).sort();
  return {
    service: {
      ...service,
      securitySchemes: mapValues(service.securitySchemes, (scheme) => ({ ...scheme, description: undefined })),
    },
    others: keys.filter((key) => !Object.hasOwn(generated, key)).sort(),
    overridden: unlessEmpty(listOverridden(api)),
    operations: generated,
    definitions: Object.fromEntries(shared.map((name) => [name, terse(definitions.get(name))])),
  };
}

/** One line for each operation and definition, so that a diff shows which one changed. */
export function snapshotText({ service, others, overridden, operations, definitions }: Snapshot): string {
  const lines = (record: object): string =>
    `{\n${Object.entries(record)
      .map(([name, value]) => `${JSON.stringify(name)}: ${JSON.stringify(value)}`)
      .join(',\n')}\n}`;
  const head = JSON.stringify({ banner: BANNER, service, others, overridden }, null, 1).slice(0, -2);
  return `${head},\n"operations": ${lines(operations)},\n"definitions": ${lines(definitions)}\n}\n`;
}

/** Nothing, when there is no earlier run to compare with. A merge conflict in the file counts as that. */
export function readSnapshot(file: string): Snapshot | undefined {
  try {
    return existsSync(file) ? JSON.parse(readText(file)) : undefined;
  } catch {
    return undefined;
  }
}

function terse(schema: Schema): Schema {
  return { ...mapSubschemas(schema, terse), description: undefined };
}
