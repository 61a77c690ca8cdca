/** The operator's limits on arguments: values that are fixed, and values to choose from. Both fail closed. */
import { isDeepStrictEqual } from 'node:util';
import picomatch from 'picomatch';
import { isClaimReference, requireClaim } from '../auth/claims.js';
import type { Caller } from '../common/caller.js';
import { type CallError, ConfigError } from '../common/errors.js';
import { EACH_ITEM, splitFieldPath } from '../common/field-path.js';
import { ExactNumber, isObject, type JsonObject, type JsonSchema } from '../common/json.js';
import { fromPointerStep } from '../common/json-pointer.js';
import { memoized } from '../common/lazy.js';
import { clip, foldCase } from '../common/text.js';
import type { RegisteredTool } from '../tools/registry.js';
import type { Tool } from '../tools/tool.js';
import { Denial } from './denial.js';
import { listChildren, toObjectSchema } from './schema-places.js';
import type { Selection, Selector } from './selector.js';

interface ConstraintBase extends Selection {
  readonly tools: Selector;
  /** An argument's name, or for allowed values a place within it, such as `winners[].worker`. */
  readonly path: string;
}

export interface Pin extends ConstraintBase {
  /** The value itself, or `{ claim }` for one from the caller's token. */
  readonly value: unknown;
}

export interface Allowance extends ConstraintBase {
  readonly values: readonly unknown[];
}

export type Constraint = Pin | Allowance;
export type PinnedValue = Pick<Pin, 'value' | 'origin'>;

/** A constraint as it binds one tool. */
interface Binding {
  readonly constraint: Constraint;
  /** Where the tool takes the argument, and so where a call must give it. */
  readonly place?: readonly string[];
}

export interface ToolConstraints {
  /** The arguments that are fixed and hidden, by name. */
  readonly pins: ReadonlyMap<string, PinnedValue>;
  /** The arguments that a call must give, since they have allowed values. */
  readonly required: ReadonlySet<string>;
  /** Refuses arguments that break a constraint. The values of an argument in `concealed` are not listed. */
  check(args: JsonObject, concealed: readonly string[], caller: Caller): void;
}

const GLOB = /[*{[]/;
/** These end one address, name or URL host and begin another, so no wildcard stands for them. */
const SEPARATORS = /[\s\p{Cc},;?#\\<>|]/gu;
const LONGEST_GLOBBED = 512;

export function bindConstraints(
  tool: RegisteredTool,
  constraints: readonly Constraint[],
  partner?: RegisteredTool,
): ToolConstraints {
  // A preview and its write share constraints, since they must take the same arguments.
  const bindings = constraints
    .filter(({ tools }) => tools.matches(tool) || (partner && tools.matches(partner)))
    .map((constraint): Binding => ({ constraint, place: findPlace(tool, constraint) }));
  const places = bindings.flatMap(({ place }) => (place ? [place] : []));
  return {
    pins: collectPins(tool, bindings),
    required: new Set(
      bindings.flatMap(({ constraint, place }) => (isPin(constraint) && place?.length === 1 ? [] : (place?.[0] ?? []))),
    ),
    check(args, concealed, caller) {
      for (const { constraint, place } of bindings) {
        const given = [
          ...(place ? readPlace(args, [getSchema(tool)], place, places, constraint) : []),
          ...findElsewhere(args, constraint.path, tool),
        ];
        refuseMention(args, constraint, tool);
        if (given.length === 0) continue;
        const own = isPin(constraint) ? { ...constraint, value: resolvePin(constraint, caller) } : constraint;
        if (!given.every((value) => admits(own, value))) throw refuse(own, concealed);
      }
    },
  };
}

export const getSchema = memoized(({ definition }: RegisteredTool) => toObjectSchema(definition));

export function isPin(constraint: Constraint): constraint is Pin {
  return 'value' in constraint;
}

export function resolvePin({ value }: PinnedValue, caller: Caller): unknown {
  return isClaimReference(value) ? requireClaim(caller, value.claim) : value;
}

/** Among the tool's arguments, or in each record of a body that is a union or an array. */
export function findPlace({ definition }: RegisteredTool, constraint: Constraint): string[] | undefined {
  const steps = isPin(constraint) ? [constraint.path] : splitFieldPath(constraint.path);
  if (Object.hasOwn(definition.arguments, steps[0] ?? '')) return steps;
  const [body] =
    Object.entries(definition.getOperation?.().arguments ?? {}).find(([, argument]) => argument.in === 'payload') ?? [];
  const schema = body === undefined ? undefined : definition.arguments[body]?.schema;
  if (body === undefined || !schema) return undefined;
  const children = listChildren(schema);
  const declares = (fields: typeof children): boolean => fields.some(([name]) => name === steps[0]);
  if (declares(children)) return [body, ...steps];
  const ofItems = children.flatMap(([step, item]) => (step === EACH_ITEM ? listChildren(item) : []));
  return declares(ofItems) ? [body, EACH_ITEM, ...steps] : undefined;
}

function collectPins(tool: RegisteredTool, bindings: readonly Binding[]): Map<string, PinnedValue> {
  const { parts, definition } = tool.overlay;
  const pinned = new Map<string, PinnedValue>();
  for (const [name, value] of Object.entries(parts.pinned ?? {})) {
    if (Object.hasOwn(tool.definition.arguments, name))
      pinned.set(name, { value, origin: `The ${definition.name} settings` });
  }
  for (const { constraint: pin, place } of bindings) {
    if (!isPin(pin) || place?.length !== 1) continue;
    const earlier = pinned.get(pin.path);
    if (earlier && !isSame(earlier.value, pin.value)) {
      const clash = `${earlier.origin} and ${pin.origin} pin "${pin.path}" of ${tool.prefixedName} to different values.`;
      throw new ConfigError(`${clash} Remove one.`);
    }
    pinned.set(pin.path, pin);
  }
  return pinned;
}

/**
 * The values at `place`, with `undefined` for each that is missing. An object on the way holds no key but those that
 * the spec or a constraint names: beside `to`, a `bcc` would do as much harm.
 */
function readPlace(
  value: unknown,
  schemas: readonly JsonSchema[],
  place: readonly string[],
  places: readonly (readonly string[])[],
  constraint: Constraint,
  depth = 0,
): unknown[] {
  const step = place[depth];
  if (step === undefined) return [value];
  const children = schemas.flatMap(listChildren);
  const below = children.flatMap(([name, schema]) => (name === step ? [schema] : []));
  const readOn = (member: unknown): unknown[] => readPlace(member, below, place, places, constraint, depth + 1);
  if (step === EACH_ITEM) return Array.isArray(value) && value.length > 0 ? value.flatMap(readOn) : [undefined];
  if (!isObject(value)) return [undefined];
  const isNamed = (key: string): boolean =>
    children.some(([name]) => name === key) || places.some((other) => other[depth] === key);
  const stray = Object.keys(value).find((key) => !isNamed(key));
  if (stray === undefined) return readOn(Object.hasOwn(value, step) ? value[step] : undefined);
  const cause = `The operator limits "${constraint.path}", so the API's own fields alone may stand beside it.`;
  throw new Denial(
    chooseCode(constraint),
    `${cause} Leave out "${clip(stray, 80)}". Nothing was sent.`,
    constraint.origin,
  );
}

/** Whatever else would reach the upstream under that name: at any depth, in any letter case, as a form spells it, or through a JSON Patch. */
function findElsewhere(args: JsonObject, path: string, { definition }: RegisteredTool): unknown[] {
  const [first = '', ...rest] = listNames(path);
  const declared = definition.getOperation?.().arguments ?? {};
  const found: unknown[] = [];
  function collect(value: unknown, [step, ...further]: readonly string[]): void {
    if (step === undefined) found.push(value);
    else if (Array.isArray(value)) for (const item of value) collect(item, [step, ...further]);
    else if (isObject(value))
      for (const [key, member] of Object.entries(value)) if (foldCase(key) === step) collect(member, further);
  }
  function visit(key: string, given: unknown): void {
    const [name = key, ...below] = splitKey(key);
    const value = nest(below, given);
    if (foldCase(name) === first) collect(value, rest);
    else if (`.${foldCase(name)}`.endsWith(['', first, ...rest].join('.'))) found.push(value);
    if (!isObject(value) && !Array.isArray(value)) return;
    if (isObject(value) && typeof value.op === 'string' && typeof value.path === 'string' && value.op !== 'test') {
      visit('', nest(value.path.split('/').map(fromPointerStep), value.value));
    }
    for (const [name, member] of Object.entries(value)) visit(name, member);
  }
  for (const [name, value] of Object.entries(args)) visit(declared[name]?.wireName ?? name, value);
  return found;
}

function listNames(path: string): string[] {
  return splitFieldPath(path)
    .filter((step) => step !== EACH_ITEM)
    .map(foldCase);
}

/** In a form or a query, many servers read `message[to]` as a field of `message`, and `to[]` or `to.0` as `to`. */
function splitKey(key: string): string[] {
  return (key.replace(/\.\d+(?=[.[]|$)/g, '').match(/[^[\]]+/g) ?? []).map((name) => name.trim());
}

/** The object that has `value` at these steps, less those that number the items of a list. */
function nest(steps: readonly string[], value: unknown): unknown {
  return steps.filter((step) => !/^(\d+|-)$/.test(step)).reduceRight((inner, step) => ({ [step]: inner }), value);
}

/** A body of YAML or XML is not read here, so it may not so much as mention the name. */
function refuseMention(args: JsonObject, constraint: Constraint, { definition }: RegisteredTool): void {
  const declared = definition.getOperation?.().arguments ?? {};
  const [name = '', text] = Object.entries(args).find(([name]) => declared[name]?.in === 'payload') ?? [];
  if (typeof text !== 'string' || !takesDocuments(definition) || !mentions(text, listNames(constraint.path)[0] ?? ''))
    return;
  const cause = `The operator limits "${constraint.path}", which cannot be checked inside a text.`;
  const cure = `Give "${name}" as an object, or as a text with no escapes that does not mention that field.`;
  throw new Denial(chooseCode(constraint), `${cause} ${cure} Nothing was sent.`, constraint.origin);
}

/** Unlike a file or plain text, which the upstream only stores. */
function takesDocuments(tool: Tool): boolean {
  const body = tool.getOperation?.().body;
  return [body, ...(body?.alternatives ?? [])].some((one) => /json|yaml|xml/.test(one?.mediaType ?? ''));
}

/** An escape, a line that is continued or a YAML tag such as `!!binary` could spell any name. */
function mentions(text: string, name: string): boolean {
  return (
    foldCase(text)
      .split(/[^\p{L}\p{N}_-]+/u)
      .includes(name) || /\\[xu\r\n\u0085\u2028\u2029]|![!<]|%TAG/i.test(text)
  );
}

function admits(constraint: Constraint, value: unknown): boolean {
  if (isPin(constraint)) return isSame(value, constraint.value);
  const items = [value].flat();
  return items.length > 0 && items.every((item) => getMatchers(constraint).some((matches) => matches(item)));
}

const getMatchers = memoized(({ values }: Allowance) => values.map(compileValue));

function compileValue(allowed: unknown): (value: unknown) => boolean {
  if (typeof allowed !== 'string' || !GLOB.test(allowed)) return (value) => isSame(value, allowed);
  const glob = picomatch.makeRe(allowed, { dot: true, nonegate: true, noextglob: true });
  const literal = allowed.replace(/\{.*?\}/g, '');
  const count = (text: string, mark: string): number => text.split(mark).length - 1;
  const isOneThing = (text: string): boolean =>
    count(text, '@') <= Math.max(1, count(literal, '@')) &&
    (text.match(SEPARATORS) ?? []).every((mark) => count(text, mark) <= count(literal, mark));
  return (value) => {
    if (typeof value !== 'string' && typeof value !== 'number') return false;
    const text = String(value);
    return text === allowed || (text.length <= LONGEST_GLOBBED && isOneThing(text) && glob.test(text));
  };
}

function chooseCode(constraint: Constraint): CallError['code'] {
  return isPin(constraint) ? 'ARGUMENT_PINNED' : 'VALUE_NOT_ALLOWED';
}

function refuse(constraint: Constraint, concealed: readonly string[]): CallError {
  const { path } = constraint;
  const values = isPin(constraint) ? [constraint.value] : constraint.values;
  const isConcealed = concealed.includes(splitFieldPath(path)[0] ?? path);
  const choices = isConcealed ? 'certain values' : values.map((value) => JSON.stringify(value)).join(', ');
  const rule = `For "${path}" the operator allows only ${choices}.`;
  return new Denial(
    chooseCode(constraint),
    `${rule} Give that wherever the call has this field, and do not leave it out. Nothing was sent.`,
    constraint.origin,
  );
}

export function refuseOtherValue(name: string, given: unknown, { value, origin }: PinnedValue): void {
  if (isSame(given, value)) return;
  throw new Denial(
    'ARGUMENT_PINNED',
    `The operator has fixed "${name}". Call again without it. Nothing was sent.`,
    origin,
  );
}

function isSame(one: unknown, other: unknown): boolean {
  return isDeepStrictEqual(toComparable(one), toComparable(other));
}

/** `5` is `"5"`, as in repair, and a hex address is the same in any letter case. */
function toComparable(value: unknown): unknown {
  if ((typeof value === 'object' && !(value instanceof ExactNumber)) || value === undefined) return value;
  const text = String(value);
  return /^0x[\da-f]+$/i.test(text) ? text.toLowerCase() : text;
}
