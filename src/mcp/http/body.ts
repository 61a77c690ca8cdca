/** Reads the message or batch in a request's body, within the limits on type, size and time. */
import { isUtf8 } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { promisify } from 'node:util';
import { brotliDecompress, gunzip, inflate } from 'node:zlib';
import { checkIncoming, type Incoming, MAX_MESSAGE_BYTES, parseIncoming, tooLarge } from '../message.js';
import { Refusal } from './replies.js';

type Decompress = (bytes: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>;

const UTF8_JSON = /^application\/json\s*(;\s*charset=("?)utf-?8\2\s*)?;?$/i;
const DECOMPRESSORS = new Map<string, Decompress>([
  ['gzip', promisify(gunzip)],
  ['deflate', promisify(inflate)],
  ['br', promisify(brotliDecompress)],
]);

const oversized = (): Refusal => new Refusal(413, tooLarge().message);
const notJson = (): Refusal => new Refusal(415, 'Send JSON in UTF-8, with Content-Type: application/json.');

export async function readBody(request: IncomingMessage, timeoutMs: number): Promise<Incoming> {
  const { headers } = request;
  if (!UTF8_JSON.test(headers['content-type'] ?? '')) throw notJson();
  if (Number(headers['content-length']) > MAX_MESSAGE_BYTES) throw oversized();
  if (request.readableEnded) return alreadyParsed(request);

  const encoding = headers['content-encoding']?.toLowerCase() ?? 'identity';
  const received = await receive(request, timeoutMs);
  const bytes = encoding === 'identity' ? received : await decompress(received, encoding);
  if (!isUtf8(bytes)) throw notJson();
  return parseIncoming(bytes.toString().trim());
}

/** Any JSON, where the body is no MCP message. */
export async function readJson(request: IncomingMessage, timeoutMs: number): Promise<unknown> {
  if (!UTF8_JSON.test(request.headers['content-type'] ?? '')) throw notJson();
  if (request.readableEnded) return 'body' in request ? request.body : undefined;
  const bytes = await receive(request, timeoutMs);
  try {
    return JSON.parse(bytes.toString());
  } catch {
    throw notJson();
  }
}

/** A body parser, such as Express's, ran before us. */
function alreadyParsed(request: IncomingMessage): Incoming {
  const message = checkIncoming('body' in request ? request.body : undefined);
  if (Buffer.byteLength(JSON.stringify(message)) > MAX_MESSAGE_BYTES) throw oversized();
  return message;
}

/** What comes past the limit is thrown away, not left unread: a sender that is cut off never sees why. */
function receive(request: IncomingMessage, timeoutMs: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    const late = (): void => reject(new Refusal(408, 'The body took too long to arrive.', { connection: 'close' }));
    const timer = setTimeout(late, timeoutMs);
    request
      .on('data', (chunk: Buffer) => {
        length += chunk.length;
        if (length <= MAX_MESSAGE_BYTES) chunks.push(chunk);
        else reject(oversized());
      })
      .on('end', () => resolve(Buffer.concat(chunks)))
      .on('error', reject)
      .on('close', () => clearTimeout(timer));
  });
}

async function decompress(bytes: Buffer, encoding: string): Promise<Buffer> {
  const decompressor = DECOMPRESSORS.get(encoding);
  if (!decompressor) throw new Refusal(415, 'Send the body as it is, or with Content-Encoding gzip, deflate or br.');
  return decompressor(bytes, { maxOutputLength: MAX_MESSAGE_BYTES }).catch((error: unknown) => {
    throw error instanceof RangeError ? oversized() : new Refusal(400, `The body is not valid ${encoding}.`);
  });
}
