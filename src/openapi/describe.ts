/** What can be said of an operation when no overlay says it. */

import { clip } from '../common/text.js';
import { oneLine } from '../privacy/invisible.js';
import { CLIENT_LIMITS } from './client-limits.js';
import type { CompiledSpec } from './compiled.js';
import type { Operation } from './operation.js';

export function describeOperation({ method, path, summary, description, deprecated }: Operation): string {
  const said = [...new Set([summary, description])].filter(Boolean).join('\n') || oneLine(`${method} ${path}`);
  const prose = deprecated && !/^\W*deprecated/i.test(said) ? `Deprecated. ${said}` : said;
  const room = new Uint8Array(CLIENT_LIMITS.descriptionBytes - Buffer.byteLength('…'));
  return clip(prose, new TextEncoder().encodeInto(prose, room).read);
}

export function skippedLine({ key, name, reason }: CompiledSpec['skipped'][number]): string {
  return oneLine(`Skipped ${name} (${key}): ${reason}`);
}
