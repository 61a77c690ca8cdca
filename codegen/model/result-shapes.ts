/** The fields of each operation's successes, to describe them and to check an overlay with no code. */
import { ANY_KEY, EACH_ITEM } from '../../src/common/field-path.js';
import { isObject } from '../../src/common/json.js';
import { unlessEmpty } from '../../src/common/records.js';
import { formatScalars, type ResultShapes, type Shape } from '../../src/openapi/result-shapes.js';
import { orElse, type SpecNode } from '../load/spec-node.js';
import type { ModelledOperation } from './operation.js';
import { listSuccessMedia } from './responses.js';

const SCALARS = ['string', 'number', 'integer', 'boolean'];

export function collectResultShapes(operations: readonly ModelledOperation[]): ResultShapes {
  const places = new Map<unknown, number>();
  const nodes: SpecNode[] = [];
  function place(given: SpecNode): number {
    const node = given.at('properties').exists ? given : orElse(() => given.resolved(), given);
    // Most schemas are scalars, and those of one type share a place.
    const identity = SCALARS.includes(node.at('type').text ?? '') ? readScalars(node).join() : node.value;
    if (!places.has(identity)) places.set(identity, nodes.push(node) - 1);
    return places.get(identity) ?? 0;
  }
  const results = operations.map(({ site }) => {
    const media = listSuccessMedia(site.node.at('responses')).flat();
    return [site.key, media.map((one) => place(one.at('schema')))];
  });
  const shapes: Shape[] = [];
  // `place` lengthens the list meanwhile.
  for (const node of nodes) shapes.push(orElse(() => readShape(node, place), { below: {}, also: [] }));
  return { shapes, results: Object.fromEntries(results) };
}

function readShape(node: SpecNode, place: (node: SpecNode) => number): Shape {
  const scalars = unlessEmpty(readScalars(node));
  if (SCALARS.includes(node.at('type').text ?? '')) return { below: {}, also: [], scalars, isScalar: true };
  const below = node
    .at('properties')
    .members()
    .map((field): [string, number] => [field.key, place(field)]);
  const [items, values] = [node.at('items'), node.at('additionalProperties')];
  if (items.exists || node.at('type').text === 'array') below.push([EACH_ITEM, place(items)]);
  if (values.value) below.push([ANY_KEY, place(values)]);
  const also = ['allOf', 'oneOf', 'anyOf'].flatMap((keyword) => node.at(keyword).items());
  if (node.at('$ref').text) also.push(node.target());
  return { below: Object.fromEntries(below), also: also.map(place), scalars };
}

function readScalars({ value }: SpecNode): string[] {
  return isObject(value) ? formatScalars(value) : [];
}
