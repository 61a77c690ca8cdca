/** Names that every client accepts, and that stay the same when a spec's other operations change. */
import { createHash } from 'node:crypto';
import { CLIENT_LIMITS } from '../../src/openapi/client-limits.js';

const HASH_LENGTH = 6;
/** Leaves room for a location and a number. */
const LONGEST_ARGUMENT = 48;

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
export function withArgumentNames<Input extends { readonly wireName: string; readonly in: string }>(
  inputs: readonly Input[],
): Record<string, Input> {
  const owners = new Map<string, Input>();
  for (const input of inputs) {
    if (isArgumentName(input.wireName) && !owners.has(input.wireName)) owners.set(input.wireName, input);
  }
  const uniqueName = uniqueNamer();
  for (const name of owners.keys()) uniqueName(name);
  const pickName = (input: Input): string => {
    if (owners.get(input.wireName) === input) return input.wireName;
    const words = joinWords(input.wireName) || 'value';
    const plain = words.length > LONGEST_ARGUMENT ? hashed(words, input.wireName, LONGEST_ARGUMENT) : words;
    return uniqueName(owners.has(plain) || !isArgumentName(plain) ? `${input.in}_${plain}` : plain);
  };
  return Object.fromEntries(inputs.map((input) => [pickName(input), input]));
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
  const hash = createHash('sha256').update(identity).digest('hex').slice(0, HASH_LENGTH);
  return `${name.slice(0, length - HASH_LENGTH - 1).replace(/[_-]$/, '')}_${hash}`;
}
