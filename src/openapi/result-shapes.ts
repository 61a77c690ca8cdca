/** Which fields a success may hold, as far as the spec tells. Schemas refer to one another, so this is a graph. */
import { ANY_DEPTH, ANY_KEY, EACH_ITEM } from '../common/field-path.js';

/** Numbers are places in the list of shapes. */
export interface Shape {
  /** By key, `[]` for the items of an array, and `*` for the values of a dictionary. */
  readonly below: Record<string, number>;
  /** The schemas that it refers to, joins, or may be instead. */
  readonly also: number[];
  /** It holds no fields. A shape without this, and with nothing else to say, may hold any. */
  readonly isScalar?: true;
}

export interface ResultShapes {
  readonly shapes: readonly Shape[];
  /** By operation key. */
  readonly results: Readonly<Record<string, readonly number[]>>;
}

/** The first step that the spec rules out, and the steps that it has there. */
export function findMissingStep(
  { shapes, results }: ResultShapes,
  key: string,
  steps: readonly string[],
): { index: number; known: string[] } | undefined {
  let places = results[key] ?? [];
  for (const [index, step] of steps.entries()) {
    const reached = new Set(places);
    for (const place of reached) for (const other of shapes[place]?.also ?? []) reached.add(other);
    const here = [...reached].flatMap((place) => shapes[place] ?? []);
    const edges = here.flatMap(({ below }) => Object.entries(below));
    if (step === ANY_DEPTH || (edges.length === 0 && !here.some(({ isScalar }) => isScalar))) return undefined;

    const isTaken = (name: string): boolean =>
      name === step || (name !== EACH_ITEM && step !== EACH_ITEM && (name === ANY_KEY || step === ANY_KEY));
    places = edges.filter(([name]) => isTaken(name)).map(([, place]) => place);
    if (places.length === 0) return { index, known: [...new Set(edges.map(([name]) => name))] };
  }
  return undefined;
}
