/** Compiles any spec for `serve --spec`: the same model and validators as generated code, without the compiler. */
import { dirname, resolve } from 'node:path';
import { ConfigError } from '../src/common/errors.js';
import type { CompiledSpec } from '../src/openapi/compiled.js';
import { validatorSources } from './emit/validator-sources.js';
import type { ReferenceOptions } from './load/bundle.js';
import { loadSpec } from './load/document.js';
import { toPointer, withPlaces } from './load/parse.js';
import { readSource, type SourceText } from './load/source.js';
import { buildModel } from './model/api.js';
import { collectResultShapes } from './model/result-shapes.js';

interface CompileOptions extends ReferenceOptions {
  readonly name?: string;
  /** Where the file was fetched from. Messages name this, and not the copy. */
  readonly url?: string;
}

export async function compileSpec(file: string, options: CompileOptions = {}): Promise<CompiledSpec> {
  const source = await readSource(resolve(file));
  try {
    return await compileSource(source, options);
  } catch (error) {
    throw options.url && error instanceof ConfigError
      ? new ConfigError(nameUrl(error.message, source, options))
      : error;
  }
}

function nameUrl(message: string, { origin }: SourceText, { url }: CompileOptions): string {
  if (url === undefined) return message;
  const named = message.replaceAll(origin, url);
  if (!named.includes(dirname(origin)) && !named.includes('--allow-external-refs')) return named;
  return 'It refers to another file, and a spec from a URL is one file alone. Download them all, and name the file.';
}

async function compileSource(source: SourceText, options: CompileOptions): Promise<CompiledSpec> {
  const spec = await loadSpec(source, options);
  const model = await withPlaces(source, () => buildModel(spec.root, { name: options.name ?? 'api' }));
  const skipped = model.skipped.map(({ key, name, defect }) => ({
    key,
    name,
    reason: `${nameUrl(spec.explained(defect).message, source, options)} (at ${toPointer(defect.place)})`,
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
    resultShapes: collectResultShapes(model.operations),
    skipped,
    files: [source.origin, ...spec.files],
  };
}
