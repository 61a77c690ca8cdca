/** Compiles any spec for `serve --spec`: the same model and validators as generated code, without the compiler. */
import { resolve } from 'node:path';
import { ConfigError } from '../src/common/errors.js';
import type { CompiledSpec } from '../src/openapi/compiled.js';
import { validatorSources } from './emit/validator-sources.js';
import type { ReferenceOptions } from './load/bundle.js';
import { loadSpec } from './load/document.js';
import { toPointer, withPlaces } from './load/parse.js';
import { readSource } from './load/source.js';
import { buildModel } from './model/api.js';

interface CompileOptions extends ReferenceOptions {
  readonly name?: string;
}

export async function compileSpec(file: string, options: CompileOptions = {}): Promise<CompiledSpec> {
  const source = await readSource(resolve(file));
  const spec = await loadSpec(source, options);
  const model = await withPlaces(source, () => buildModel(spec.root, { name: options.name ?? 'api' }));
  const skipped = model.skipped.map(({ key, name, defect }) => ({
    key,
    name,
    reason: `${spec.explained(defect).message} (at ${toPointer(defect.place)})`,
  }));
  if (model.operations.length === 0) {
    const cause = skipped[0] ? ` ${skipped[0].key}: ${skipped[0].reason}` : '';
    throw new ConfigError(`${source.origin} has no operation that can be served.${cause}`);
  }
  return {
    service: model.service,
    title: spec.root.at('info').at('title').text,
    operations: Object.fromEntries(model.operations.map(({ site, route, tool }) => [site.key, { ...route, ...tool }])),
    validators: validatorSources(model),
    skipped,
    files: [source.origin, ...spec.files],
  };
}
