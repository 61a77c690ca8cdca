/**
 * Finds the fields of an answer that the spec marks as secret or as base64.
 * It reads the schemas as they are written, since normalising every response of a large spec would take seconds.
 */

import { ANY_DEPTH, ANY_KEY, EACH_ITEM } from '../../src/common/field-path.js';
import { isObject, type JsonObject } from '../../src/common/json.js';
import { memoized } from '../../src/common/lazy.js';
import { unlessEmpty } from '../../src/common/records.js';
import type { FieldSteps } from '../../src/openapi/operation.js';
import { orElse, SpecNode } from '../load/spec-node.js';

export type Mark = 'secret' | 'base64';

interface Vertex {
  readonly marks: readonly Mark[];
  /** The marks at or below this schema. */
  readonly leadsTo: Set<Mark>;
  /** A child without a step describes the same value. */
  readonly children: { readonly step?: string; readonly vertex: Vertex }[];
  readonly parents: Vertex[];
}

/** Past this many schemas on the way to its marks, an answer's fields are known by their names alone. */
const MOST_VISITS = 500;
const SECRET_EXTENSION = /^x-([a-z]+-)*(secret|sensitive|password)$/i;
const SECRET_FORMAT = /^(password|secret)$/i;
const BASE64_FORMAT = /^(byte|base64(url)?)$/i;

export class MarkedFields {
  private readonly vertices = new Map<unknown, Vertex>();
  private readonly endings = {
    secret: memoized((vertex: Vertex) => listEndings(vertex, 'secret')),
    base64: memoized((vertex: Vertex) => listEndings(vertex, 'base64')),
  };

  constructor(private readonly root: SpecNode) {}

  find(schemas: readonly SpecNode[], mark: Mark): FieldSteps[] | undefined {
    const paths = schemas.flatMap(({ value }) => (isObject(value) ? this.listPaths(this.explore(value), mark) : []));
    return unlessEmpty(distinct(paths));
  }

  private listPaths(start: Vertex, mark: Mark): FieldSteps[] {
    const anywhereBelow = (vertex: Vertex, path: FieldSteps): FieldSteps[] =>
      this.endings[mark](vertex).map((ending) => [...path, ANY_DEPTH, ...ending]);
    let visits = 0;
    const walk = (vertex: Vertex, path: FieldSteps, above: readonly Vertex[]): FieldSteps[] => {
      if (!vertex.leadsTo.has(mark) || ++visits > MOST_VISITS) return [];
      if (vertex.marks.includes(mark)) return [path];
      if (above.includes(vertex)) return anywhereBelow(vertex, path);
      return vertex.children.flatMap(({ step, vertex: child }) =>
        walk(child, step === undefined ? path : [...path, step], [...above, vertex]),
      );
    };
    const paths = walk(start, [], []);
    return visits > MOST_VISITS ? anywhereBelow(start, []) : paths;
  }

  /** Reads each schema once, and without recursion: a chain of references may be of any length. */
  private explore(schema: JsonObject): Vertex {
    const fresh = new Map<JsonObject, Vertex>();
    const reach = (one: JsonObject): Vertex => {
      const known = this.vertices.get(one);
      if (known) return known;
      const vertex: Vertex = { marks: readMarks(one), leadsTo: new Set(), children: [], parents: [] };
      this.vertices.set(one, vertex);
      fresh.set(one, vertex);
      return vertex;
    };
    const start = reach(schema);
    for (const [one, parent] of fresh) {
      for (const mark of parent.marks) spreadUp(parent, mark);
      for (const [step, child] of this.listSubschemas(one)) {
        if (!isObject(child)) continue;
        const vertex = reach(child);
        parent.children.push({ step, vertex });
        vertex.parents.push(parent);
        for (const mark of vertex.leadsTo) spreadUp(parent, mark);
      }
    }
    return start;
  }

  private listSubschemas(schema: JsonObject): (readonly [step: string | undefined, subschema: unknown])[] {
    const { $ref, allOf, anyOf, oneOf, then, items, prefixItems, properties, patternProperties } = schema;
    const target = $ref && orElse(() => new SpecNode(schema, '', this.root).target().value, undefined);
    const patterned = isObject(patternProperties) ? Object.values(patternProperties) : [];
    const under = (step: string | undefined, ...lists: unknown[]) => lists.flat().map((one) => [step, one] as const);
    return [
      ...under(undefined, target, allOf, anyOf, oneOf, then, schema.else),
      ...under(EACH_ITEM, items, prefixItems),
      ...under(ANY_KEY, schema.additionalProperties, patterned),
      ...(isObject(properties) ? Object.entries(properties) : []),
    ];
  }
}

/** `writeOnly` is no mark: specs put it on fields that are merely not stored. */
function readMarks(schema: JsonObject): Mark[] {
  const says = (pattern: RegExp, value: unknown): boolean => typeof value === 'string' && pattern.test(value);
  const isFlagged = Object.keys(schema).some((key) => SECRET_EXTENSION.test(key) && new SpecNode(schema[key]).flag);
  const marks: Mark[] = [];
  if (isFlagged || says(SECRET_FORMAT, schema.format)) marks.push('secret');
  if (says(BASE64_FORMAT, schema.format) || says(BASE64_FORMAT, schema.contentEncoding)) marks.push('base64');
  return marks;
}

function spreadUp(start: Vertex, mark: Mark): void {
  const pending = [start];
  for (const vertex of pending) {
    if (vertex.leadsTo.has(mark)) continue;
    vertex.leadsTo.add(mark);
    for (const parent of vertex.parents) pending.push(parent);
  }
}

/** How the paths to the marks below `start` end: from their last named field on. */
function listEndings(start: Vertex, mark: Mark): FieldSteps[] {
  const endings: FieldSteps[] = [];
  const named = new Set([start]);
  const follow = (vertex: Vertex, ending: FieldSteps, seen: Set<Vertex>): void => {
    if (!vertex.leadsTo.has(mark) || seen.has(vertex)) return;
    seen.add(vertex);
    if (vertex.marks.includes(mark)) return void endings.push(ending);
    for (const { step, vertex: child } of vertex.children) {
      if (isNamed(step)) named.add(vertex);
      else follow(child, step === undefined ? ending : [...ending, step], seen);
    }
  };
  follow(start, [], new Set());
  for (const { children } of named) {
    for (const { step, vertex } of children) if (isNamed(step)) follow(vertex, [step], new Set());
  }
  return distinct(endings);
}

function isNamed(step: string | undefined): step is string {
  return step !== undefined && step !== EACH_ITEM && step !== ANY_KEY;
}

function distinct(paths: readonly FieldSteps[]): FieldSteps[] {
  return [...new Map(paths.map((path) => [JSON.stringify(path), path])).values()];
}
