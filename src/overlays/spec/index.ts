/** Any OpenAPI document as an overlay. */
import { parse, resolve } from 'node:path';
import { ConfigError } from '../../common/errors.js';
import { unpack } from '../../openapi/archive.js';
import { compileInChild } from '../../openapi/compiler.js';
import { skippedLine } from '../../openapi/describe.js';
import { cached } from '../../openapi/spec-cache.js';
import type { Overlay } from '../../tools/index.js';
import { createSpecOverlay, type Serving } from './overlay.js';

interface SpecOptions extends Partial<Serving> {
  /** Follow references out of the spec's folder, and to the network. */
  readonly allowExternalRefs?: boolean;
  /** Hears of the operations that are not served, and why. */
  readonly log?: (line: string) => void;
}

/** A setting that is a path has had the working folder put before it. */
const URL_AS_PATH = /(^|[\\/])https?:[\\/]/i;

/** With a `name`, its tools take that as their prefix. Without one, it is named after its file and has no prefix. */
export async function loadSpecOverlay(file: string, options: SpecOptions = {}): Promise<Overlay> {
  if (URL_AS_PATH.test(file)) throw new ConfigError('--spec takes a file, not a URL. Download the document first.');
  const job = { file: resolve(file), allowExternalRefs: options.allowExternalRefs ?? false };
  const archive = unpack(await cached(job, compileInChild));
  for (const skipped of archive.skipped) options.log?.(skippedLine(skipped));
  if (!options.allowWrites && archive.operations.every(({ effect }) => effect !== 'read')) {
    options.log?.('Every operation of this spec writes, so none is served without --allow-writes.');
  }
  const { name = parse(file).name, prefix = options.name === undefined ? '' : `${name}_` } = options;
  return createSpecOverlay(archive, { ...options, name, prefix });
}
