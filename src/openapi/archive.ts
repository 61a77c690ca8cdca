/** A compiled spec as bytes: a short index, then pieces that are parsed only when a tool needs them. */

import { splitFirstLine } from '../common/text.js';
import type { CompiledSpec, ValidatorSources } from './compiled.js';
import { type Effect, inferEffect } from './effect.js';
import type { Operation } from './operation.js';
import type { ResultShapes } from './result-shapes.js';

/** Where a piece starts and ends. */
type Span = readonly [start: number, end: number];

export interface IndexedOperation {
  readonly key: string;
  readonly name: string;
  readonly effect: Effect;
  readonly span: Span;
}

interface Index extends Pick<CompiledSpec, 'service' | 'skipped'> {
  readonly operations: readonly IndexedOperation[];
  readonly validators: Span;
  readonly resultShapes: Span;
}

export interface Archive extends Omit<Index, 'validators' | 'resultShapes'> {
  readOperation(indexed: IndexedOperation): Operation;
  readValidators(): ValidatorSources;
  readResultShapes(): ResultShapes;
}

export function pack({ service, skipped, operations, validators, resultShapes }: CompiledSpec): Buffer {
  const pieces: Buffer[] = [];
  let length = 0;
  function add(piece: unknown): Span {
    const bytes = Buffer.from(JSON.stringify(piece));
    pieces.push(bytes);
    length += bytes.length;
    return [length - bytes.length, length];
  }
  const index: Index = {
    service,
    skipped,
    operations: Object.entries(operations).map(([key, operation]) => ({
      key,
      name: operation.name,
      effect: inferEffect(operation),
      span: add(operation),
    })),
    validators: add(validators),
    resultShapes: add(resultShapes),
  };
  return Buffer.concat([Buffer.from(`${JSON.stringify(index)}\n`), ...pieces]);
}

export function unpack(bytes: Buffer): Archive {
  const [head, pieces] = splitFirstLine(bytes);
  const { validators, resultShapes, ...index }: Index = JSON.parse(head);
  return {
    ...index,
    readOperation: ({ span }) => JSON.parse(pieces.toString('utf8', ...span)),
    readValidators: () => JSON.parse(pieces.toString('utf8', ...validators)),
    readResultShapes: () => JSON.parse(pieces.toString('utf8', ...resultShapes)),
  };
}
