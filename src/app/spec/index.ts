/** Any OpenAPI document as an overlay. */
import { resolve } from 'node:path';
import type { Overlay } from '../../tools/index.js';
import { unpack } from './archive.js';
import { cached } from './cache.js';
import { compileInChild } from './compiler.js';
import { skippedLine } from './describe.js';
import { overlayOf, type Serving } from './overlay.js';

export interface SpecOptions extends Serving {
  /** Follow references out of the spec's folder, and to the network. */
  readonly allowExternalRefs?: boolean;
  /** Hears of each operation that was skipped, and why. */
  readonly log?: (line: string) => void;
}

export async function loadSpecOverlay(file: string, options: SpecOptions = {}): Promise<Overlay> {
  const job = { file: resolve(file), allowExternalRefs: options.allowExternalRefs ?? false };
  const archive = unpack(await cached(job, compileInChild));
  for (const skipped of archive.skipped) options.log?.(skippedLine(skipped));
  return overlayOf(archive, options);
}
