/** Undoes `Content-Encoding` (RFC 9110, section 8.4) once an answer is whole. */
import { promisify } from 'node:util';
import { brotliDecompress, inflateRaw, unzip } from 'node:zlib';
import pLimit from 'p-limit';
import { SMALL_BYTES } from './buffer-pool.js';
import type { Exchange } from './exchange.js';
import { findSystemCode, tooLarge, unreadable } from './failures.js';

type Decompress = (bytes: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>;

const gunzip: Decompress = promisify(unzip);
const DECOMPRESSORS = new Map<string, Decompress>([
  ['gzip', gunzip],
  ['x-gzip', gunzip],
  // Some servers leave out the zlib wrapper, which starts by naming method 8.
  ['deflate', (bytes, options) => (bytes.readUInt8() % 16 === 8 ? gunzip : promisify(inflateRaw))(bytes, options)],
  ['br', promisify(brotliDecompress)],
]);

/** Brotli takes a window of megabytes even for a short answer, so few run at once. */
const fewAtATime = pLimit(2);

/** Servers also put `identity` or a charset in the header, which ask for nothing. */
export async function decompress(bytes: Buffer, header: string, exchange: Exchange): Promise<Buffer | undefined> {
  const { maxResponseBytes } = exchange.limits;
  const lastFirst = header.toLowerCase().split(',').reverse();
  const steps = lastFirst.flatMap((coding) => DECOMPRESSORS.get(coding.trim()) ?? []);
  try {
    // A few kilobytes can swell to the whole size limit, so what does not stay small waits for room.
    const small = await decompressWithin(bytes, steps, Math.min(SMALL_BYTES, maxResponseBytes));
    if (small || exchange.isOver) return small;
    await exchange.reserveRoom();
    const large = await decompressWithin(bytes, steps, maxResponseBytes);
    if (!large) exchange.fail(tooLarge(maxResponseBytes));
    return large;
  } catch {
    exchange.fail(unreadable(exchange.status, 'validly compressed'));
    return undefined;
  }
}

/** Gives nothing when the bytes swell past `maxOutputLength`. */
async function decompressWithin(
  compressed: Buffer,
  steps: readonly Decompress[],
  maxOutputLength: number,
): Promise<Buffer | undefined> {
  let bytes = compressed;
  try {
    for (const step of steps) bytes = await fewAtATime(step, bytes, { maxOutputLength });
    return bytes;
  } catch (error) {
    if (findSystemCode(error) === 'ERR_BUFFER_TOO_LARGE') return undefined;
    throw error;
  }
}
