/** From a spec's text to one OpenAPI 3 document. */
import { ConfigError, getMessage } from '../../src/common/errors.js';
import { isObject, type JsonObject } from '../../src/common/json.js';
import { keepCollectionFormat } from '../model/collection-format.js';
import { keepProduces } from '../model/responses.js';
import type { Bundled, ReferenceOptions } from './bundle.js';
import { parse } from './parse.js';
import type { PatchOutcome } from './patch.js';
import type { SourceText } from './source.js';
import { DanglingReference, Defect, SpecNode } from './spec-node.js';

interface LoadOptions extends ReferenceOptions {
  readonly patch?: SourceText;
}

interface LoadedSpec extends Pick<Bundled, 'files'> {
  readonly root: SpecNode;
  readonly patch: PatchOutcome;
  /** Adds to a dangling reference the reason why its file was not read. */
  explained(defect: Defect): Defect;
}

/** Libraries load only for the specs that need them: most are one file of OpenAPI 3. */
export async function loadSpec(source: SourceText, options: LoadOptions): Promise<LoadedSpec> {
  const parsed = withVersion(await parse(source), source.origin);
  const patch = options.patch
    ? await (await import('./patch.js')).applyPatch(parsed, options.patch)
    : { unmatched: [], needless: [], overrides: [] };
  try {
    const { document, files, failures } = refersToFiles(parsed)
      ? await (await import('./bundle.js')).bundleFiles(source, parsed, options)
      : { document: parsed, files: [], failures: new Map<string, string>() };
    const root = new SpecNode(parsed.swagger ? await fromSwagger(document) : document);
    return { root, files, patch, explained: (defect) => explained(defect, failures) };
  } catch (error) {
    throw new ConfigError(`${source.origin} cannot be loaded: ${getMessage(error)}`);
  }
}

function explained(defect: Defect, failures: Bundled['failures']): Defect {
  const failure = defect instanceof DanglingReference && failures.get(defect.reference.replace(/#.*/s, ''));
  return failure ? new Defect(defect.place, failure) : defect;
}

/** In YAML, an unquoted version is a number. */
function withVersion(document: unknown, origin: string): JsonObject {
  if (!isObject(document) || (document.openapi ?? document.swagger) === undefined) {
    throw new ConfigError(`${origin} is not an OpenAPI document: it has no "openapi" or "swagger" version.`);
  }
  const version = String(document.openapi ?? document.swagger);
  if (/^2(\.0|$)/.test(version)) return { ...document, swagger: '2.0' };
  if (/^3(\.0|$)/.test(version)) return { ...document, openapi: '3.0.3' };
  if (/^3\.1(\.|$)/.test(version)) return { ...document, openapi: '3.1.0' };
  if (/^3\.2(\.|$)/.test(version)) return { ...document, openapi: '3.2.0' };
  throw new ConfigError(`${origin} is OpenAPI ${version}. specgate reads 3.0, 3.1, 3.2 and Swagger 2.0.`);
}

export function refersToFiles(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if ('$ref' in value && typeof value.$ref === 'string' && !value.$ref.startsWith('#')) return true;
  return Object.values(value).some(refersToFiles);
}

async function fromSwagger(document: unknown): Promise<unknown> {
  const { default: converter } = await import('swagger2openapi');
  const options = { patch: true, warnOnly: true, anchors: true, refSiblings: 'preserve' };
  const revive = (_key: string, value: unknown): unknown => keepProduces(keepCollectionFormat(value));
  // The converter changes what it is given, and takes it untyped from JSON.
  return (await converter.convertObj(JSON.parse(JSON.stringify(document), revive), options)).openapi;
}
