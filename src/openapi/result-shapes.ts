/** Which fields a success may hold, as far as the spec tells. Schemas refer to one another, so this is a graph. */
import { ANY_DEPTH, ANY_KEY, EACH_ITEM } from '../common/field-path.js';
import type { JsonSchema } from '../common/json.js';

/** Numbers are places in the list of shapes. */
export interface Shape {
  /** By key, `[]` for the items of an array, and `*` for the values of a dictionary. */
  readonly below: Record<string, number>;
  /** The schemas that it refers to, joins, or may be instead. */
  readonly also: number[];
  /** What it may be that has no fields to name, as `formatScalars` writes it. */
  readonly scalars?: readonly string[];
  /** It holds no fields. A shape without this, and with nothing else to say, may hold any. */
  readonly isScalar?: true;
}

export interface ResultShapes {
  readonly shapes: readonly Shape[];
  /** By operation key. */
  readonly results: Readonly<Record<string, readonly number[]>>;
}

/** One operation's successes. */
export interface ResultShape extends Pick<ResultShapes, 'shapes'> {
  readonly places: readonly number[];
}

const TYPE_NAMES: ReadonlyMap<unknown, string> = new Map([
  ['string', 'string'],
  ['number', 'number'],
  ['integer', 'number'],
  ['boolean', 'boolean'],
  ['object', 'object'],
  ['null', 'null'],
]);
const LONGEST_CHOICES = 150;

/** The TypeScript types that a schema names itself, arrays apart: the values of a short `enum`, or else its `type`. */
export function formatScalars({ type, enum: values, nullable }: JsonSchema): string[] {
  // Single quotes need no escape in the JSON that carries them.
  const quote = (value: unknown): string => JSON.stringify(value).replace(/^"([^'"\\]*)"$/, "'$1'");
  const choices = Array.isArray(values) && values.length < LONGEST_CHOICES ? values.map(quote) : [];
  const isShort = choices.length > 0 && choices.join().length <= LONGEST_CHOICES;
  const names = isShort ? choices : [type].flat().flatMap((name) => TYPE_NAMES.get(name) ?? []);
  return nullable === true ? [...names, 'null'] : names;
}

/** The shapes at these places, and all that they refer to, join or may be instead. */
export function joinShapes(shapes: readonly Shape[], places: readonly number[]): Shape[] {
  const reached = new Set(places);
  for (const place of reached) for (const other of shapes[place]?.also ?? []) reached.add(other);
  return [...reached].flatMap((place) => shapes[place] ?? []);
}

/** The first step that the spec rules out, and the steps that it has there. */
export function findMissingStep(
  { shapes, results }: ResultShapes,
  key: string,
  steps: readonly string[],
): { index: number; known: string[] } | undefined {
  let places = results[key] ?? [];
  for (const [index, step] of steps.entries()) {
    const here = joinShapes(shapes, places);
    const edges = here.flatMap(({ below }) => Object.entries(below));
    if (step === ANY_DEPTH || (edges.length === 0 && !here.some(({ isScalar }) => isScalar))) return undefined;

    const isTaken = (name: string): boolean =>
      name === step || (name !== EACH_ITEM && step !== EACH_ITEM && (name === ANY_KEY || step === ANY_KEY));
    places = edges.filter(([name]) => isTaken(name)).map(([, place]) => place);
    if (places.length === 0) return { index, known: [...new Set(edges.map(([name]) => name))] };
  }
  return undefined;
}
