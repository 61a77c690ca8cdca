/** Undoes `Content-Encoding` (RFC 9110, section 8.4) once an answer is whole. */
import { promisify } from 'node:util';
import { brotliDecompress, inflateRaw, unzip } from 'node:zlib';
import pLimit from 'p-limit';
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

/** A few kilobytes can swell to the whole size limit, so few answers do so at once. */
const inTurn = pLimit(2);

/** Servers also put `identity` or a charset in the header, which ask for nothing. */
export function findDecompressor(header: string, exchange: Exchange): (bytes: Buffer) => Promise<Buffer | undefined> {
  const { maxResponseBytes } = exchange.limits;
  const lastFirst = header.toLowerCase().split(',').reverse();
  const steps = lastFirst.flatMap((coding) => DECOMPRESSORS.get(coding.trim()) ?? []);
  return (compressed) =>
    inTurn(async () => {
      let bytes = compressed;
      try {
        for (const decompress of steps) {
          if (!exchange.isOver) bytes = await decompress(bytes, { maxOutputLength: maxResponseBytes });
        }
        return bytes;
      } catch (error) {
        const isTooLarge = findSystemCode(error) === 'ERR_BUFFER_TOO_LARGE';
        exchange.fail(isTooLarge ? tooLarge(maxResponseBytes) : unreadable(exchange.status, 'validly compressed'));
        return undefined;
      }
    });
}
