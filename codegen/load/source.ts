/** The text of a spec, a patch or the list of APIs, from a file or a URL. */
import { createReadStream } from 'node:fs';
import { ConfigError, getMessage } from '../../src/common/errors.js';
import { decodeText } from '../../src/common/read-text.js';
import { isUrl } from '../../src/common/text.js';
import { LARGEST_SPEC_BYTES } from '../../src/openapi/compiled.js';

export interface SourceText {
  /** A path or a URL. */
  readonly origin: string;
  readonly text: string;
}

const DOWNLOAD_MS = 60_000;

export async function readSource(origin: string): Promise<SourceText> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of isUrl(origin) ? download(origin) : createReadStream(origin, { highWaterMark: 2 ** 20 })) {
      size += chunk.length;
      if (size > LARGEST_SPEC_BYTES) throw new Error(`it is over the limit of ${LARGEST_SPEC_BYTES / 2 ** 20} MiB`);
      chunks.push(chunk);
    }
  } catch (error) {
    throw new ConfigError(`Cannot read ${origin}: ${describeFailure(error)}.`);
  }
  return { origin, text: decodeText(Buffer.concat(chunks)) };
}

async function* download(url: string): AsyncIterable<Uint8Array> {
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  const dispatcher = new EnvHttpProxyAgent();
  try {
    const response = await fetch(url, { dispatcher, redirect: 'manual', signal: AbortSignal.timeout(DOWNLOAD_MS) });
    const moved = response.headers.get('location');
    if (!response.ok) throw new Error(`HTTP ${response.status}${moved ? `, a redirect to ${moved}` : ''}`);
    yield* response.body ?? [];
  } finally {
    await dispatcher.destroy();
  }
}

function describeFailure(error: unknown): string {
  const cause = error instanceof Error ? (error.cause ?? error) : error;
  const code = cause instanceof Error && 'code' in cause ? cause.code : undefined;
  if (code === 'ENOENT') return 'there is no such file';
  return code === 'EISDIR' ? 'it is a folder' : getMessage(cause);
}
