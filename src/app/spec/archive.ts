/** A compiled spec as bytes: a short index, then pieces that are parsed only when a tool needs them. */
import type { Method, Operation, Service } from '../../wire/operation.js';

/** Where a piece starts and ends. */
type Span = readonly [start: number, end: number];

export interface IndexedOperation {
  readonly key: string;
  readonly name: string;
  readonly method: Method;
  readonly operation: Span;
  readonly validators: Span;
}

interface Index {
  readonly service: Service;
  /** What the operator should hear at every start, such as the operations that were skipped. */
  readonly warnings: readonly string[];
  readonly operations: readonly IndexedOperation[];
}

export interface Archive extends Index {
  operationOf(indexed: IndexedOperation): Operation;
  validatorSourceOf(indexed: IndexedOperation): string;
}

interface Contents extends Omit<Index, 'operations'> {
  readonly operations: readonly { readonly key: string; readonly operation: Operation; readonly validators: string }[];
}

export function pack({ service, warnings, operations }: Contents): Buffer {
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
    warnings,
    operations: operations.map(({ key, operation, validators }) => ({
      key,
      name: operation.name,
      method: operation.method,
      operation: add(operation),
      validators: add(validators),
    })),
  };
  return Buffer.concat([Buffer.from(`${JSON.stringify(index)}\n`), ...pieces]);
}

export function unpack(bytes: Buffer): Archive {
  const [head, pieces] = splitFirstLine(bytes);
  const index: Index = JSON.parse(head);
  return {
    ...index,
    operationOf: ({ operation }) => JSON.parse(pieces.toString('utf8', ...operation)),
    validatorSourceOf: ({ validators }) => JSON.parse(pieces.toString('utf8', ...validators)),
  };
}

export function splitFirstLine(bytes: Buffer): [line: string, rest: Buffer] {
  const end = bytes.indexOf('\n');
  return [bytes.toString('utf8', 0, end), bytes.subarray(end + 1)];
}
