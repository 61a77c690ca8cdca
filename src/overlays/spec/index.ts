/** Any OpenAPI document as an overlay. */
import { resolve } from 'node:path';
import { ConfigError } from '../../common/errors.js';
import { unpack } from '../../openapi/archive.js';
import { compileInChild } from '../../openapi/compiler.js';
import { skippedLine } from '../../openapi/describe.js';
import { cached } from '../../openapi/spec-cache.js';
import type { Overlay } from '../../tools/index.js';
import { overlayOf, type Serving } from './overlay.js';

interface SpecOptions extends Serving {
  /** Follow references out of the spec's folder, and to the network. */
  readonly allowExternalRefs?: boolean;
  /** Hears of the operations that are not served, and why. */
  readonly log?: (line: string) => void;
}

/** A setting that is a path has had the working folder put before it. */
const URL_AS_PATH = /(^|[\\/])https?:[\\/]/i;

export async function loadSpecOverlay(file: string, options: SpecOptions = {}): Promise<Overlay> {
  if (URL_AS_PATH.test(file)) throw new ConfigError('--spec takes a file, not a URL. Download the document first.');
  const job = { file: resolve(file), allowExternalRefs: options.allowExternalRefs ?? false };
  const archive = unpack(await cached(job, compileInChild));
  for (const skipped of archive.skipped) options.log?.(skippedLine(skipped));
  if (!options.allowWrites && archive.operations.every(({ effect }) => effect !== 'read')) {
    options.log?.('Every operation of this spec writes, so none is served without --allow-writes.');
  }
  return overlayOf(archive, options);
}
