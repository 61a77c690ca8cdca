/** Cuts a byte stream into messages. The SDK's own reader hangs up on a long line; this one skips it. */
import type { RequestId } from '@modelcontextprotocol/sdk/types.js';
import { MAX_MESSAGE_BYTES } from './message.js';

const NEWLINE = 0x0a;
const EDGE_BYTES = 512;

const ID = String.raw`"id"\s*:\s*(?:(-?\d+)|"([^"\\]*)")\s*`;
const OTHER_MEMBER = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"]*"\s*`;
const LEADING_ID = new RegExp(String.raw`^\s*\{\s*(?:${OTHER_MEMBER},\s*)*${ID},`);
const TRAILING_ID = new RegExp(String.raw`,\s*${ID}(?:,\s*${OTHER_MEMBER})*\}\s*$`);

interface LineListener {
  line(text: string): void;
  /** With the id of the request, where it stands before or after the parameters, so that its sender need not wait. */
  tooLong(id?: RequestId): void;
}

export class LineReader {
  #pieces: Buffer[] = [];
  #length = 0;
  /** The start of a line that has passed the limit. Of the rest, only the end is kept. */
  #head?: string;

  constructor(private readonly listener: LineListener) {}

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.#keep(chunk.subarray(start, end));
      this.endLine();
      start = end + 1;
    }
    if (start < chunk.length) this.#keep(chunk.subarray(start));
  }

  endLine(): void {
    const text = Buffer.concat(this.#pieces).toString().trim();
    const head = this.#head;
    this.#pieces = [];
    this.#length = 0;
    this.#head = undefined;
    if (head !== undefined) this.listener.tooLong(idIn(head, text));
    else if (text) this.listener.line(text);
  }

  #keep(piece: Buffer): void {
    this.#pieces.push(piece);
    this.#length += piece.length;
    if (this.#length <= MAX_MESSAGE_BYTES) return;
    const kept = Buffer.concat(this.#pieces);
    this.#head ??= kept.toString('utf8', 0, EDGE_BYTES);
    this.#pieces = [kept.subarray(-EDGE_BYTES)];
  }
}

function idIn(head: string, tail: string): RequestId | undefined {
  const [, digits, text] = LEADING_ID.exec(head) ?? TRAILING_ID.exec(tail) ?? [];
  return digits ? Number(digits) : text;
}
