/** Arguments and results as TypeScript types that fit a budget: a fraction of the bytes of their JSON Schema. */
import { ANY_KEY, EACH_ITEM } from '../../common/field-path.js';
import { isObject, type JsonSchema } from '../../common/json.js';
import { lazy, memoized } from '../../common/lazy.js';
import { formatScalars, joinShapes, type ResultShape } from '../../openapi/result-shapes.js';

/** One level of a type. What lies below is read only when there is room for it, since a type may hold itself. */
export interface Type {
  readonly scalars: readonly string[];
  /** By key, `[]` and `*`, as in a `Shape`. */
  readonly below: ReadonlyMap<string, () => Type>;
  /** Absent where the type does not tell. */
  readonly required?: ReadonlySet<string>;
}

export interface Format {
  /** In characters. Required fields of the outermost level are shown whatever this is. */
  readonly budget: number;
  /** Leaves `:string` out. */
  readonly isTerse?: boolean;
}

const MORE = '…';
const DEEPEST = 12;
/** An object with room for many fields shows a few of each inner one, such as a user's `id` and `login`. */
const GLIMPSE = { from: 8, fields: 2 };
/** When not all fields fit, these stay longest, and links go first. */
const FIELDS_BY_RANK = [/^(id|login|username)$/i, /^(name|title|key|number|data|items)$/i, /^(type|state|status)$/i];
const LINK_FIELD = /(url|uri|href|links)$/i;

/** A schema gives the same object wherever it recurs. */
const getKnownTypes = memoized((_: ResultShape['shapes']) => new Map<string, Type>());

export function readResultType({ shapes, places }: ResultShape): Type {
  const identity = places.join();
  const known = getKnownTypes(shapes).get(identity);
  if (known) return known;
  const joined = joinShapes(shapes, places);
  const edges = joined.flatMap(({ below }) => Object.entries(below));
  const type = {
    scalars: joined.flatMap(({ scalars = [] }) => scalars),
    below: groupEdges(edges, (below) => readResultType({ shapes, places: below })),
  };
  getKnownTypes(shapes).set(identity, type);
  return type;
}

/** Several schemas are alternatives. */
export function readSchemaType(schemas: readonly unknown[]): Type {
  const variants = schemas.filter(isObject).flatMap((schema) => [schema.anyOf ?? schema].flat().filter(isObject));
  const objects = variants.filter(({ type }) => type === 'object');
  const edges = variants.flatMap(({ properties, items, additionalProperties }): [string, unknown][] => {
    if (isObject(properties)) return Object.entries(properties);
    return items ? [[EACH_ITEM, items]] : isObject(additionalProperties) ? [[ANY_KEY, additionalProperties]] : [];
  });
  const isRequired = (key: string): boolean =>
    objects.every(({ required }: JsonSchema) => Array.isArray(required) && required.includes(key));
  return {
    scalars: variants.flatMap(formatScalars),
    below: groupEdges(edges, readSchemaType),
    required: new Set(edges.map(([key]) => key).filter(isRequired)),
  };
}

function groupEdges<Node>(edges: readonly [string, Node][], read: (nodes: Node[]) => Type): Type['below'] {
  const groups = new Map<string, Node[]>();
  for (const [key, node] of edges) groups.set(key, [...(groups.get(key) ?? []), node]);
  return new Map([...groups].map(([key, nodes]) => [key, lazy(() => read(nodes))]));
}

export function listFields({ below }: Type): string[] {
  return [...below.keys()].filter((key) => key !== EACH_ITEM && key !== ANY_KEY);
}

/** With as many fields as fit. Outer ones come before inner ones, and `…` stands where some are left out. */
export function formatType(type: Type, { budget, isTerse = false }: Format): string {
  const format = (fields: number): string => formatWithin(type, fields, [], isTerse);
  let fields = type.required?.size ?? 0;
  for (let step = 2 ** Math.floor(Math.log2(budget + 1)); step >= 1; step /= 2) {
    if (format(fields + step).length <= budget) fields += step;
  }
  return format(fields);
}

/** `room` is a number of fields. */
function formatWithin(type: Type, room: number, above: readonly Type[], isTerse: boolean): string {
  const fields = listFields(type);
  const [items, values] = [type.below.get(EACH_ITEM), type.below.get(ANY_KEY)];
  const choices = new Set<string>();
  if (above.includes(type) || above.length > DEEPEST) return fields.length > 0 ? `{${MORE}}` : 'unknown';
  const formatBelow = (below: Type, share: number): string => formatWithin(below, share, [...above, type], isTerse);

  if (fields.length > 0) choices.add(formatObject(type, fields, room, formatBelow, isTerse));
  else if (values) choices.add(`Record<string,${formatBelow(values(), room)}>`);
  if (items) {
    const item = formatBelow(items(), room);
    choices.add(isUnion(items()) ? `(${item})[]` : `${item}[]`);
  }
  for (const scalar of type.scalars) if (scalar !== 'object' || choices.size === 0) choices.add(scalar);
  // All that the spec says of this one is that it may be null.
  return [...choices].every((choice) => choice === 'null') ? 'unknown' : [...choices].join('|');
}

function isUnion(type: Type): boolean {
  const isObjectToo = listFields(type).length > 0 || type.below.has(ANY_KEY);
  return new Set([...type.scalars, ...(isObjectToo ? ['object'] : [])]).size + Number(type.below.has(EACH_ITEM)) > 1;
}

function formatObject(
  { below, required }: Type,
  fields: readonly string[],
  room: number,
  formatBelow: (type: Type, room: number) => string,
  isTerse: boolean,
): string {
  const rank = (key: string): number => (required?.has(key) ? -1 : rankField(key));
  const chosen = new Set(fields.toSorted((one, other) => rank(one) - rank(other)).slice(0, room));
  const shown = [...below].filter(([key]) => chosen.has(key)).map(([key, read]) => ({ key, type: read() }));
  const spare = Math.floor((room - shown.length) / shown.filter(({ type }) => type.below.size > 0).length);
  const share = room >= GLIMPSE.from ? Math.max(spare, GLIMPSE.fields) : spare;
  const members = shown.map(({ key, type }) => {
    const name = /^[a-z_$][\w$]*$/i.test(key) ? key : JSON.stringify(key);
    const text = formatBelow(type, share);
    return `${name}${required?.has(key) === false ? '?' : ''}${isTerse && text === 'string' ? '' : `:${text}`}`;
  });
  return `{${[...members, ...(shown.length < fields.length ? [MORE] : [])].join(',')}}`;
}

function rankField(key: string): number {
  const rank = FIELDS_BY_RANK.findIndex((names) => names.test(key));
  return rank >= 0 ? rank : FIELDS_BY_RANK.length + Number(LINK_FIELD.test(key));
}
