/** From a Schema Object of OpenAPI 3.0 or 3.1 to our dialect. */
import { isObject } from '../../src/common/json.js';
import type { SpecNode } from '../load/spec-node.js';
import {
  admitsAnything,
  flagsFor,
  listBranches,
  partition,
  type Schema,
  SUBSCHEMA_LISTS,
  SUBSCHEMA_MAPS,
  SUBSCHEMAS,
} from './schema.js';
import { valueKeywords } from './values.js';

export interface Dialect {
  /** Gives the name of the definition that a `$ref` leads to. */
  findName(reference: SpecNode): string;
  /** OpenAPI 3.1 applies the keywords beside a `$ref`, and 3.0 does not. */
  readonly appliesRefSiblings: boolean;
}

export function normalise(node: SpecNode, dialect: Dialect): Schema {
  const { value } = node;
  if (value === false) return { enum: [] };
  if (value === true || !node.exists) return {};
  if (!isObject(value)) throw node.defect('A schema must be a mapping.');
  const has = (keyword: string): boolean => value[keyword] !== undefined;
  const own = Object.assign(valueKeywords(node, has), subschemaKeywords(node, has, dialect));
  const schema = typeof value.$ref === 'string' ? withReference(own, dialect.findName(node), dialect) : own;
  return node.at('nullable').flag ? orNull(schema) : schema;
}

function subschemaKeywords(node: SpecNode, has: (keyword: string) => boolean, dialect: Dialect): Schema {
  const read = (child: SpecNode): Schema => normalise(child, dialect);
  const schema: Schema = {};
  for (const keyword of SUBSCHEMAS.filter(has)) {
    const child = node.at(keyword);
    if (keyword === 'items' && Array.isArray(child.value)) Object.assign(schema, oldTuple(node, read));
    else if (child.exists) schema[keyword] = read(child);
  }
  for (const keyword of SUBSCHEMA_LISTS.filter(has)) {
    const list = node.at(keyword).items().map(read);
    if (list.length > 0) schema[keyword] = list;
  }
  for (const keyword of SUBSCHEMA_MAPS.filter(has)) {
    const members = node.at(keyword).members();
    const usable = members.filter(({ key }) => keyword === 'properties' || flagsFor(key) !== undefined);
    if (usable.length > 0) schema[keyword] = Object.fromEntries(usable.map((member) => [member.key, read(member)]));
  }

  // Where nothing else evaluates properties, `unevaluatedProperties` means the same.
  const isPlain = !has('additionalProperties') && !has('$ref') && listBranches(schema).length === 0;
  const others = node.at(isPlain ? 'unevaluatedProperties' : 'additionalProperties');
  if (others.exists) {
    const other = others.flag ?? read(others);
    schema.additionalProperties = typeof other === 'object' && admitsAnything(other) ? true : other;
  }
  const conditions = ['dependentRequired', 'dependentSchemas'].filter(has).flatMap((name) => node.at(name).members());
  if (conditions.length > 0)
    schema.allOf = [...(schema.allOf ?? []), ...conditions.map((one) => dependency(one, read))];
  // A discriminator picks the branch, so the branches need not exclude each other.
  if (has('discriminator') && schema.oneOf && !schema.anyOf)
    return { ...schema, anyOf: schema.oneOf, oneOf: undefined };
  return schema;
}

/** Older drafts write a tuple as a list of `items`. A list of one is nearly always a slip for the item's schema. */
function oldTuple(node: SpecNode, read: (child: SpecNode) => Schema): Schema {
  const list = node.at('items').items().map(read);
  return list.length > 1 ? { prefixItems: list, items: read(node.at('additionalItems')) } : { items: list[0] };
}

function dependency(node: SpecNode, read: (child: SpecNode) => Schema): Schema {
  const demand = Array.isArray(node.value) ? { required: node.value.map(String) } : read(node);
  return { anyOf: [{ not: { type: ['object'], required: [node.key] } }, demand] };
}

function withReference(siblings: Schema, ref: string, { appliesRefSiblings }: Dialect): Schema {
  if (!appliesRefSiblings || admitsAnything(siblings)) return { ...partition(siblings).annotations, ref };
  return { ...siblings, allOf: [{ ref }, ...(siblings.allOf ?? [])] };
}

/** `nullable` is read as its authors mean it: null passes, whatever else the schema demands. */
export function orNull(schema: Schema): Schema {
  if (schema.ref || listBranches(schema).length > 0) {
    const { annotations, constraints } = partition(schema);
    return { ...annotations, anyOf: [constraints, { type: ['null'] }] };
  }
  return {
    ...schema,
    ...(schema.type && { type: [...new Set([...schema.type, 'null' as const])] }),
    ...(schema.enum && { enum: [...new Set([...schema.enum, null])] }),
  };
}
