import type { Argument } from '../../src/openapi/operation.js';
import type { Schema } from '../normalise/schema.js';

/** A parameter, a body field or a whole body, on its way to becoming an argument. */
export interface Input extends Pick<Argument, 'in' | 'required'> {
  readonly wireName: string;
  /** The argument's name, where the wire name is not the one to start from. */
  readonly name?: string;
  readonly schema: Schema;
  /** Null may stand for any field within it. */
  readonly isMergePatch?: true;
}
