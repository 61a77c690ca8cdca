/** Joins a spec of several files into one document, reading only what the operator allows. */
import { realpath } from 'node:fs/promises';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { fileURLToPath } from 'node:url';
import { BaseResolver, bundle, createConfig, type Document, Source } from '@redocly/openapi-core';
import { getMessage } from '../../src/common/errors.js';
import { isUrl } from '../../src/common/text.js';
import { parse } from './parse.js';
import { readSource, type SourceText } from './source.js';

export interface ReferenceOptions {
  /** Lets references read files outside the spec's folder, and URLs. */
  readonly allowExternalRefs?: boolean;
}

export interface Bundled {
  readonly document: unknown;
  /** The paths and URLs that references led to. */
  readonly files: readonly string[];
  /** Why a file was not read, by the file part of the references to it. */
  readonly failures: ReadonlyMap<string, string>;
}

export async function bundleFiles(root: SourceText, parsed: unknown, options: ReferenceOptions): Promise<Bundled> {
  const doc = { source: new Source(resolve(root.origin), root.text), parsed };
  const resolver = new ConfinedResolver(doc, options);
  const result = await bundle({ doc, config: await createConfig({}), externalRefResolver: resolver });
  return { document: result.bundle.parsed, files: resolver.files.sort(), failures: resolver.failures };
}

class ConfinedResolver extends BaseResolver {
  readonly files: string[] = [];
  readonly failures = new Map<string, string>();
  private readonly folder: string;
  private readonly parsed = new Map<Source, unknown>();

  constructor(
    root: Document,
    private readonly options: ReferenceOptions,
  ) {
    super();
    this.folder = dirname(root.source.absoluteRef);
    this.cache.set(root.source.absoluteRef, Promise.resolve(root));
  }

  /** A reference is a URI, even to a local file. */
  override resolveExternalRef(base: string | null, reference: string): string {
    const origin = super.resolveExternalRef(base, reference);
    return /^(https?|file):/i.test(origin) ? origin : super.resolveExternalRef(base, percentDecoded(reference));
  }

  override resolveDocument<T>(base: string | null, reference: string) {
    const document = super.resolveDocument<T>(base, reference);
    document.catch((error: unknown) => this.failures.set(reference, getMessage(error)));
    return document;
  }

  override async loadExternalRef(origin: string): Promise<Source> {
    const place = origin.startsWith('file:') ? fileURLToPath(origin) : origin;
    if (!this.options.allowExternalRefs && !(await this.isInFolder(place))) {
      throw new Error(
        `${origin} is outside the spec's folder, and is read only with --allow-external-refs (allowExternalRefs in apis.yaml).`,
      );
    }
    this.files.push(place);
    const text = await readSource(place);
    const source = new Source(origin, text.text);
    this.parsed.set(source, await parse(text));
    return source;
  }

  override parseDocument(source: Source): Document {
    return { source, parsed: this.parsed.get(source) };
  }

  /** By real paths too, since a link inside the folder may lead out of it. */
  private async isInFolder(file: string): Promise<boolean> {
    if (isUrl(file) || !contains(this.folder, file)) return false;
    const real = await realpath(file).catch(() => undefined);
    return real === undefined || contains(await realpath(this.folder), real);
  }
}

function contains(folder: string, file: string): boolean {
  const path = relative(folder, file);
  return !isAbsolute(path) && path.split(sep)[0] !== '..';
}
