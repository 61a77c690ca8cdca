/**
 * Parses megabytes of JSON a slice at a time, so that other callers are served in between. One scan finds the commas to
 * cut at, and counts what makes JSON costly. `parseJson` reads each slice, and so judges the syntax.
 */
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { parseJson } from './exact-json.js';
import { isObject, type JsonObject } from './json.js';

export interface JsonLimits {
  readonly values: number;
  /** How many different keys its objects may have. A key counts again when some thousand others came since its last use. */
  readonly keys: number;
}

/** Smaller JSON is parsed at once, and has no limits. */
export const LARGE_BYTES = 1024 * 1024;

/** Ordinary rows take 20 bytes or more for each value, and share their keys. */
export function getJsonLimits(bytes: number): JsonLimits {
  return { values: Math.max(1_000_000, Math.floor(bytes / 16)), keys: 100_000 };
}

/** The message names the limit that was passed. */
export class JsonLimitError extends Error {}

/** An array or an object whose end the scan has not reached. */
interface Container {
  readonly start: number;
  /** Where the text begins that is not parsed yet, and where the latest member does. */
  sliceStart: number;
  memberStart: number;
  /** The latest member was itself parsed in slices. */
  isMemberParsed: boolean;
  parsed?: unknown[] | JsonObject;
}

const SLICE_BYTES = 128 * 1024;
/** Containers below this depth are not cut, so that deep nesting costs no more than its parsing. */
const DEEPEST_CUT = 32;
const KEY_TABLE_SIZE = 2 ** 20;
/** The parser and the redactor are quick with keys that they met lately. Any other costs as much as ten values. */
export const RECENT_KEYS = 2048;
const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

/** Gives what `parseJson` gives for the same UTF-8 text. */
export async function parseLargeJson(bytes: Buffer, limits: JsonLimits, sliceBytes = SLICE_BYTES): Promise<unknown> {
  const parser = new SliceParser(bytes, limits, sliceBytes);
  while (parser.advance()) await yieldToOthers();
  return parser.finish();
}

/** `parseLargeJson`, for a caller that cannot wait. */
export function parseLargeJsonAtOnce(bytes: Buffer, limits: JsonLimits): unknown {
  const parser = new SliceParser(bytes, limits, SLICE_BYTES);
  while (parser.advance());
  return parser.finish();
}

class SliceParser {
  #at = 0;
  #depth = 0;
  #values = 1;
  #keys = 0;
  #lastString = 0;
  /** By a seeded hash of each key, which needs no string: the round of new keys in which it was last seen. */
  readonly #seenKeys = new Uint8Array(KEY_TABLE_SIZE);
  readonly #seed = Math.floor(Math.random() * 2 ** 31);
  /** The whole text is read as the one member of an array. */
  readonly #root = openContainer(-1);
  readonly #outer: Container[] = [];
  #container = this.#root;

  constructor(
    private readonly bytes: Buffer,
    private readonly limits: JsonLimits,
    private readonly sliceBytes: number,
  ) {}

  /** Reads one more slice, and says whether any text is left. */
  advance(): boolean {
    const { bytes } = this;
    const end = Math.min(bytes.length, this.#at + this.sliceBytes);
    let at = this.#at;
    for (; at < end; at++) {
      const byte = bytes[at];
      if (byte === QUOTE) {
        this.#lastString = at;
        for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
      } else if (byte === COLON) this.#countKey(at);
      else if (byte === COMMA) this.#separate(at);
      else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) this.#open(at);
      else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) this.#close(at);
    }
    this.#at = at;
    const { values, keys } = this.limits;
    if (this.#values > values) throw new JsonLimitError(`more than ${values} values`);
    if (this.#keys > keys) throw new JsonLimitError(`more than ${keys} different keys`);
    return at < bytes.length;
  }

  finish(): unknown {
    if (this.#depth !== 0) throw malformed();
    this.#cut(this.bytes.length);
    const { parsed } = this.#root;
    if (!Array.isArray(parsed) || parsed.length !== 1) throw malformed();
    return parsed[0];
  }

  #countKey(colon: number): void {
    let hash = this.#seed;
    for (let at = this.#lastString; at < colon; at++) hash = Math.imul(hash ^ (this.bytes[at] ?? 0), 0x9e3779b1);
    this.#lastString = this.bytes.length;
    const slot = hash >>> Math.clz32(KEY_TABLE_SIZE - 1);
    const round = 1 + Math.floor(this.#keys / RECENT_KEYS);
    if (this.#seenKeys[slot] !== round) this.#keys++;
    this.#seenKeys[slot] = round;
  }

  #open(at: number): void {
    // A container has one more member than commas, unless it is empty.
    if (this.bytes[at + 1] !== closerFor(this.bytes[at])) this.#values++;
    if (++this.#depth > DEEPEST_CUT) return;
    this.#outer.push(this.#container);
    this.#container = openContainer(at);
  }

  #separate(at: number): void {
    this.#values++;
    if (this.#depth > DEEPEST_CUT) return;
    const container = this.#container;
    if (container.isMemberParsed || at - container.sliceStart > this.sliceBytes) this.#cut(at);
    container.memberStart = at + 1;
  }

  #close(at: number): void {
    if (this.#depth-- > DEEPEST_CUT) return;
    const inner = this.#container;
    const outer = this.#outer.pop();
    if (!outer || this.bytes[at] !== closerFor(this.bytes[inner.start])) throw malformed();
    if (inner.parsed) this.#cut(at);
    this.#container = outer;
    if (inner.parsed) this.#adopt(inner, at);
  }

  /** Puts a container that was parsed in slices into its place, which a `null` takes while its key is read. */
  #adopt({ start, parsed }: Container, end: number): void {
    const outer = this.#container;
    if (outer.isMemberParsed) throw malformed();
    if (outer.memberStart > outer.sliceStart) this.#cut(outer.memberStart - 1);
    const member = this.#parse(`${this.bytes.toString('utf8', outer.memberStart, start)}null`);
    this.#append(
      Array.isArray(member) ? [parsed] : Object.fromEntries(Object.keys(member).map((key) => [key, parsed])),
    );
    outer.sliceStart = end + 1;
    outer.isMemberParsed = true;
  }

  /** Parses the members of the current container up to the comma or bracket at `end`. */
  #cut(end: number): void {
    const container = this.#container;
    const text = this.bytes.toString('utf8', container.sliceStart, end);
    if (/^[ \t\r\n]*$/.test(text) !== container.isMemberParsed) throw malformed();
    if (!container.isMemberParsed) this.#append(this.#parse(text));
    container.sliceStart = end + 1;
    container.isMemberParsed = false;
  }

  #parse(members: string): unknown[] | JsonObject {
    const value = parseJson(this.bytes[this.#container.start] === OPEN_OBJECT ? `{${members}}` : `[${members}]`);
    if (Array.isArray(value) || isObject(value)) return value;
    throw malformed();
  }

  #append(members: unknown[] | JsonObject): void {
    const { parsed } = this.#container;
    if (!parsed) this.#container.parsed = members;
    else if (Array.isArray(parsed)) for (const item of Object.values(members)) parsed.push(item);
    else {
      // Assigning would take a key `__proto__` for the prototype.
      for (const [key, value] of Object.entries(members))
        Object.defineProperty(parsed, key, { value, writable: true, enumerable: true, configurable: true });
    }
  }
}

function openContainer(start: number): Container {
  return { start, sliceStart: start + 1, memberStart: start + 1, isMemberParsed: false, parsed: undefined };
}

function closerFor(opener: number | undefined): number {
  return opener === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_ARRAY;
}

function malformed(): SyntaxError {
  return new SyntaxError('The text is not JSON.');
}
