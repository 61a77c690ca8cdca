/** A schema as a flat list of places, such as `jobs[].title`, each with what it admits. */
import type { Lookup } from '../normalise/definitions.js';
import { likelyTypes, merged } from '../normalise/merge.js';
import { BOUNDS, COUNTS, type Schema } from '../normalise/schema.js';

const FACTS = ['type', 'enum', 'format', 'pattern', 'uniqueItems', 'default', ...BOUNDS, ...COUNTS] as const;
const MOST_FIELDS = 5000;

export type Fact = (typeof FACTS)[number];

export interface Field {
  readonly parent?: string;
  /** The last property name in its path. */
  readonly name: string;
  readonly required: boolean;
  /** The values of each keyword, over all the forms that the field may take. */
  readonly facts: ReadonlyMap<Fact, readonly unknown[]>;
}

interface Place extends Omit<Field, 'facts'> {
  readonly path: string;
  readonly schema: Schema;
  /** The forms of the enclosing places. Meeting one again is recursion. */
  readonly above: readonly Schema[];
}

/** By path, the shallowest first. */
export function collectFields(
  roots: Readonly<Record<string, { readonly schema: Schema; readonly required: boolean }>>,
  definitions: Lookup,
): Map<string, Field> {
  const fields = new Map<string, Field>();
  const places: Place[] = Object.entries(roots).map(([name, root]) => ({ ...root, path: name, name, above: [] }));
  for (const place of places) {
    const forms = listVariants(place.schema, definitions);
    const facts = FACTS.map((fact) => [fact, collectValues(fact, forms)] as const);
    fields.set(place.path, { ...place, facts: new Map(facts) });
    if (places.length < MOST_FIELDS) places.push(...placesIn(place, forms));
  }
  return fields;
}

function listVariants(schema: Schema, definitions: Lookup): Schema[] {
  const forms = new Set([merged(schema, definitions)]);
  for (const { anyOf = [], oneOf = [] } of forms) {
    for (const branch of [...anyOf, ...oneOf]) forms.add(merged(branch, definitions));
  }
  return [...forms];
}

function collectValues(fact: Fact, forms: readonly Schema[]): unknown[] {
  const values = forms.flatMap((form): unknown[] => {
    if (fact === 'type' || fact === 'enum') return (fact === 'type' ? likelyTypes(form) : form.enum) ?? [];
    return form[fact] === undefined ? [] : [form[fact]];
  });
  return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];
}

function placesIn({ path, name, above }: Place, all: readonly Schema[]): Place[] {
  const contents = (form: Schema): unknown => Object.values(form.properties ?? {})[0] ?? form.items;
  const forms = all.filter((form) => !above.some((outer) => contents(outer) === contents(form)));
  const below = { parent: path, above: [...above, ...forms] };
  const properties = new Set(forms.flatMap((form) => Object.keys(form.properties ?? {})));
  const places = [...properties].map((key): Place => {
    const owners = forms.filter((form) => Object.hasOwn(form.properties ?? {}, key));
    const schema = { anyOf: owners.flatMap((form) => form.properties?.[key] ?? []) };
    const required = owners.every((form) => form.required?.includes(key));
    return { ...below, path: path ? `${path}.${key}` : key, name: key, required, schema };
  });
  const items = forms.flatMap((form) => form.items ?? []);
  if (items.length > 0) places.push({ ...below, path: `${path}[]`, name, required: false, schema: { anyOf: items } });
  return places;
}
