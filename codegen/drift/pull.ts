/** Fetches an upstream's own document, to take the place of the spec. */
import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { stringifyYaml } from '@redocly/openapi-core';
import { ConfigError } from '../../src/common/errors.js';
import { refersToFiles } from '../load/document.js';
import { parse } from '../load/parse.js';
import { readSource, type SourceText } from '../load/source.js';

interface Pulled {
  readonly source: SourceText;
  /** The new text of the spec's file, unless it says the same already. */
  readonly replacement?: string;
}

export async function pull(origin: string, specFile: string): Promise<Pulled> {
  const source = await readSource(origin);
  const document = await parse(source);
  if (refersToFiles(document)) {
    throw new ConfigError(`${origin} refers to other files, which a pull does not fetch. Copy them all by hand.`);
  }
  // A spec that no longer parses is what a pull should mend.
  const current = existsSync(specFile) && (await parse(await readSource(specFile)).catch(() => undefined));
  if (isDeepStrictEqual(current, document)) return { source };
  const isJson = /\.json$/i.test(specFile);
  return { source, replacement: isJson ? `${JSON.stringify(document, null, 2)}\n` : stringifyYaml(document) };
}
