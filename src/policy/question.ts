/** What a person reads before saying yes. No value can start a line of ours, drive the terminal or hide in it. */

import { isUtf8 } from 'node:buffer';
import { CallError } from '../common/errors.js';
import { parseJson, stringifyJson } from '../common/exact-json.js';
import { hashBytes } from '../common/fingerprint.js';
import { isObject, type JsonObject } from '../common/json.js';
import { formatTarget, type HttpRequest } from '../http/request.js';
import { stripInvisible } from '../privacy/invisible.js';

/** A call, as far as it can be shown. */
export interface CallFacts {
  readonly tool: string;
  readonly target: string;
  /** Absent for the local caller. */
  readonly caller?: string;
  /** What the tool has read about the call, such as the title behind an id. */
  readonly background?: readonly string[];
  /** As whom the call is made. A caller's calls all share that, so it is never their headline. */
  readonly identity?: readonly string[];
  /** What will happen, in the tool's own words. */
  readonly summary?: readonly string[];
  /** The method and the target of the request. */
  readonly requestLine?: string;
  /** Under headings: the parts of the request, or the arguments of a tool that makes its own requests. */
  readonly values: JsonObject;
}

class Upload {
  constructor(
    readonly bytes: Buffer,
    readonly name?: string,
  ) {}
}

const HIDDEN = /[\p{Cc}\p{Cs}\p{Co}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800\uFFF9-\uFFFB]|(?! )\p{Zs}/gu;
/** In a block of text a backslash is the text's own, so other brackets spell out what cannot be seen. */
const HIDDEN_IN_BLOCK = new RegExp(`${HIDDEN.source}|⟨| $`, 'gu');
const NAMES: Readonly<Record<string, string>> = { '\t': 'tab', '\r': 'CR', ' ': 'space' };
const CONCEALED = '(hidden here; "specgate approve" shows it)';
/** Shorter text that looks like base64 may well be an id or a key, so it is shown as it is too. */
const SURELY_BASE64 = 512;
const LONGEST_QUESTION = 2_000_000;

/** Reads the values back from the request, so that the person sees what is sent and not what was asked for. */
export async function describeRequest(
  request: HttpRequest,
  pathValues: JsonObject,
): Promise<Pick<CallFacts, 'requestLine' | 'values'>> {
  const { accept: _accept, 'user-agent': _agent, 'content-type': type = '', ...headers } = request.headers;
  const isUsualType = /^(application\/json$|multipart\/|$)/.test(type);
  return {
    requestLine: `${request.method} ${formatTarget(request)}`,
    values: {
      Path: pathValues,
      Query: groupEntries(new URLSearchParams(request.query)),
      Headers: isUsualType ? headers : { 'content-type': type, ...headers },
      ...(request.body !== undefined && { Body: await readBody(request.body, type) }),
    },
  };
}

async function readBody(content: NonNullable<HttpRequest['body']>, type: string): Promise<unknown> {
  if (typeof content === 'string' && /[/+]json\b/.test(type)) return parseJsonOrText(content);
  const body = new Response(content, {
    headers: { 'content-type': type.replace(/^multipart\/[\w-]+/, 'multipart/form-data') },
  });
  if (!/^multipart\/|urlencoded/.test(type))
    return typeof content === 'string' ? content : new Upload(Buffer.from(await body.arrayBuffer()));
  const fields = [...(await body.formData())].map(
    async ([name, value]): Promise<[string, unknown]> => [
      name,
      typeof value === 'string' ? value : new Upload(Buffer.from(await value.arrayBuffer()), value.name),
    ],
  );
  return groupEntries(await Promise.all(fields));
}

function parseJsonOrText(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

function groupEntries(entries: Iterable<[string, unknown]>): JsonObject {
  const groups = new Map<string, unknown[]>();
  for (const [name, value] of entries) groups.get(name)?.push(value) ?? groups.set(name, [value]);
  return Object.fromEntries([...groups].map(([name, values]) => [name, values.length > 1 ? values : values[0]]));
}

/** The values in `concealed` are the operator's, and must not reach the client. */
export function formatQuestion(facts: CallFacts, concealed?: ReadonlySet<string>): string {
  const { tool, target, caller, identity = [], background = [], summary = [] } = facts;
  const first = `An agent${caller === undefined ? '' : ` of ${quoted(caller)}`} wants to call ${tool} at ${target}.`;
  return [...formatLead([first, ...identity, ...background, ...summary]), ...formatRequest(facts, concealed)].join(
    '\n',
  );
}

export function formatLead(lines: readonly string[]): string[] {
  return lines.map((line) => stripInvisible(line).replace(/[^\S ]+/g, ' '));
}

export function formatRequest(
  { requestLine, values }: CallFacts,
  concealed: ReadonlySet<string> = new Set(),
): string[] {
  const hidden = new Set([...concealed].map(encodeURIComponent));
  const lines = formatLead(
    requestLine ? [requestLine.replace(/[^ /?&=]+/g, (piece) => (hidden.has(piece) ? '(hidden)' : piece))] : [],
  );

  let length = 0;
  function add(line: string): void {
    length += line.length;
    if (length > LONGEST_QUESTION)
      throw new CallError(
        'INVALID_ARGUMENTS',
        'This call is too large for a person to review. Split it up. Nothing was sent.',
      );
    lines.push(line);
  }
  function addBlock(heading: string, text: string, indent: string): void {
    add(heading);
    for (const line of text.split('\n')) add(`${indent}  │ ${spellOut(line)}`);
  }
  function addBytes(heading: string, bytes: Buffer, indent: string): void {
    const text = readText(bytes);
    const facts = `${heading}${bytes.length} bytes, SHA-256 ${hashBytes(bytes)}`;
    if (text === undefined) add(facts);
    else addBlock(`${facts}, which read`, text, indent);
  }
  function addValue(label: string, value: unknown, indent: string): void {
    const heading = `${indent}${label}:`;
    if (value instanceof Upload)
      addBytes(`${heading} a file${value.name ? ` named ${quoted(value.name)}` : ''} of `, value.bytes, indent);
    else if ((isObject(value) || Array.isArray(value)) && Object.keys(value).length > 0) {
      add(heading);
      for (const [key, member] of Object.entries(value))
        addValue(Array.isArray(value) ? `[${key}]` : formatKey(key), member, `${indent}  `);
    } else if (concealed.has(String(value))) add(`${heading} ${CONCEALED}`);
    else if (typeof value === 'string') addText(heading, value, indent);
    else add(`${heading} ${quoted(value)}`);
  }
  function addText(heading: string, text: string, indent: string): void {
    const bytes = decodeBase64(text);
    if (bytes && text.length >= SURELY_BASE64) addBytes(`${heading} base64 of `, bytes, indent);
    else if (bytes && readText(bytes) !== undefined)
      addBlock(`${heading} ${quoted(text)}, which is base64 of`, bytes.toString(), indent);
    else if (text.includes('\n')) addBlock(heading, text, indent);
    else add(`${heading} ${quoted(text)}`);
  }

  for (const [heading, value] of Object.entries(values)) {
    if (heading === 'Body' || Object.keys(value ?? {}).length > 0) addValue(heading, value, '');
  }
  return lines;
}

/** One line of a text, with what cannot be seen in it named. */
export function spellOut(line: string): string {
  return line.replace(
    HIDDEN_IN_BLOCK,
    (mark) => `⟨${NAMES[mark] ?? `U+${toHex(mark).toUpperCase().padStart(4, '0')}`}⟩`,
  );
}

/** The text that this is the base64 of, if it is. */
export function decodeText(encoded: string): string | undefined {
  const bytes = decodeBase64(encoded);
  return bytes && readText(bytes);
}

function formatKey(key: string): string {
  return /^[\w$.-]+$/.test(key) ? key : quoted(key);
}

function decodeBase64(text: string): Buffer | undefined {
  const digits = text.replace(/\r?\n/g, '');
  if (digits.length < 4 || !/^[\w+/-]+={0,2}$/.test(digits)) return undefined;
  const bytes = Buffer.from(digits, 'base64');
  // A word is base64 too, so one that is short must at least be padded as an encoder would pad it.
  return digits.length >= SURELY_BASE64 || (digits.length >= 8 && digits.length % 4 === 0) || digits.endsWith('=')
    ? bytes
    : undefined;
}

/** Control characters are spelt out like any others, so that adding one cannot make a script pass for a file. */
function readText(bytes: Buffer): string | undefined {
  return isUtf8(bytes) && bytes.length > 0 ? bytes.toString() : undefined;
}

function toHex(character: string): string {
  return character.codePointAt(0)?.toString(16) ?? '';
}

/** A value in full, as JSON, with what cannot be seen spelt out, since it will be sent all the same. */
export function quoted(value: unknown): string {
  return escapeHidden(stringifyJson(value));
}

/** JSON knows only escapes of four digits. */
export function escapeHidden(text: string, syntax?: 'json'): string {
  const toJson = (character: string): string =>
    character
      .split('')
      .map((unit) => `\\u${toHex(unit).padStart(4, '0')}`)
      .join('');
  return text.replace(HIDDEN, syntax ? toJson : (character) => `\\u{${toHex(character)}}`);
}
