/** A compiled spec is plain JSON. Serving it loads nothing of the generator. */
import { compileFunction } from 'node:vm';
import { mapValues } from '../common/records.js';
import type { Api, Operation, Service } from './operation.js';
import type { ResultShapes } from './result-shapes.js';
import type { ValidatorKit } from './validator-kit.js';
import { lazyValidators } from './validators.js';

export const LARGEST_SPEC_BYTES = 64 * 1024 * 1024;

/** JavaScript expressions, in which `z` is the validator kit. */
export interface ValidatorSources {
  /** By operation key: an object of validators, by argument name. */
  readonly operations: Readonly<Record<string, string>>;
  readonly definitions: Readonly<Record<string, string>>;
}

export interface CompiledSpec {
  readonly service: Service;
  readonly title?: string;
  /** By key, such as `GET /jobs/{id}`. */
  readonly operations: Readonly<Record<string, Operation>>;
  readonly validators: ValidatorSources;
  readonly resultShapes: ResultShapes;
  readonly skipped: readonly { readonly key: string; readonly name: string; readonly reason: string }[];
  /** The absolute paths and the URLs that were read or looked for, the spec's own first. */
  readonly files: readonly string[];
}

/** Each source is evaluated only when a call first needs it. */
export function compileValidators(load: () => Promise<ValidatorSources>): Api['loadValidators'] {
  const compileBuilder = (source: string) => (z: ValidatorKit) => compileFunction(`return ${source}`, ['z'])(z);
  return lazyValidators(async () => {
    const { operations, definitions } = await load();
    return { operations: mapValues(operations, compileBuilder), definitions: mapValues(definitions, compileBuilder) };
  });
}
