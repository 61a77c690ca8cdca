/** Names that every client accepts, and that stay the same when a spec's other operations change. */

import anyAscii from 'any-ascii';
import { hashBytes } from '../../src/common/fingerprint.js';
import { clip } from '../../src/common/text.js';
import { CLIENT_LIMITS } from '../../src/openapi/client-limits.js';
import { oneLine } from '../../src/privacy/invisible.js';
import type { Input } from './input.js';

const HASH_LENGTH = 6;
/** Leaves room for a location and a number. */
const LONGEST_ARGUMENT = 48;
const COMPARISONS: Readonly<Record<string, string>> = {
  '<': 'lt',
  '<=': 'lte',
  '>': 'gt',
  '>=': 'gte',
  '!': 'not',
  '!=': 'ne',
  '~': 'like',
};

/** Numbers a name that it has already given out. */
export function uniqueNamer(): (wanted: string) => string {
  const taken = new Set(Object.getOwnPropertyNames(Object.prototype));
  return (wanted) => {
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted}_${count}`;
    taken.add(name);
    return name;
  };
}

/** By operation key. A valid operation id is kept; a repeated one is kept by its first user. */
export function toolNames(operations: readonly { readonly key: string; readonly id?: string }[]): Map<string, string> {
  const owners = new Map<string, string>();
  for (const { key, id } of operations) if (id && isToolName(id) && !owners.has(id)) owners.set(id, key);
  const named = new Set(owners.values());
  for (const { key, id } of operations.filter((operation) => !named.has(operation.key))) {
    const wanted = joinWords(id ?? '') || joinWords(key.replace(/^\w+/, (method) => method.toLowerCase()));
    const name = wanted.replace(/^(?![a-z])/i, 'op_');
    const fits = name.length <= CLIENT_LIMITS.madeNameLength && isToolName(name) && !owners.has(name);
    owners.set(fits ? name : hashed(name, key, CLIENT_LIMITS.madeNameLength), key);
  }
  return new Map([...owners].map(([name, key]) => [key, name]));
}

/** A valid wire name is kept by its first user, and another that wants it gains its location: `body_id`. */
export function withArgumentNames(inputs: readonly Input[]): Record<string, Input> {
  const wanted = (input: Input): string => input.name ?? input.wireName;
  const owners = new Map<string, Input>();
  for (const input of inputs) {
    if (isArgumentName(wanted(input)) && !owners.has(wanted(input))) owners.set(wanted(input), input);
  }
  const uniqueName = uniqueNamer();
  for (const name of owners.keys()) uniqueName(name);
  const named = inputs.map((input): [string, Input] => {
    if (owners.get(wanted(input)) === input) return [wanted(input), input];
    const words = spellOut(wanted(input)) || 'value';
    const plain = words.length > LONGEST_ARGUMENT ? hashed(words, input.wireName, LONGEST_ARGUMENT) : words;
    const name = uniqueName(owners.has(plain) || !isArgumentName(plain) ? `${input.in}_${plain}` : plain);
    const hasTwin = inputs.some((other) => wanted(other) !== wanted(input) && spellOut(wanted(other)) === words);
    return [name, hasTwin || /[^ -~]/.test(input.wireName) ? withWireName(input) : input];
  });
  return Object.fromEntries(named);
}

/** In ASCII words. A comparison is often all that tells two filters apart: `Day<` becomes `Day_lt`. */
function spellOut(name: string): string {
  const ascii = /[^ -~]/.test(name) ? anyAscii(name) : name;
  return joinWords(ascii.replace(/[<>!]=?|~/g, (symbol) => ` ${COMPARISONS[symbol]} `));
}

function withWireName(input: Input): Input {
  const sentAs = `Sent as "${clip(oneLine(input.wireName), LONGEST_ARGUMENT)}".`;
  return { ...input, schema: { ...input.schema, description: `${sentAs} ${input.schema.description ?? ''}`.trim() } };
}

/** A name that every object has, such as `constructor`, would seem to be given when it is not. */
function isArgumentName(name: string): boolean {
  return CLIENT_LIMITS.argumentName.test(name) && !(name in Object.prototype);
}

function isToolName(name: string): boolean {
  return CLIENT_LIMITS.toolName.test(name) && !(name in Object.prototype);
}

function joinWords(text: string): string {
  return text.match(/[a-z\d]+(-[a-z\d]+)*/gi)?.join('_') ?? '';
}

function hashed(name: string, identity: string, length: number): string {
  const hash = hashBytes(identity).slice(0, HASH_LENGTH);
  return `${name.slice(0, length - HASH_LENGTH - 1).replace(/[_-]$/, '')}_${hash}`;
}
