import type { FieldPath } from '../common/field-path.js';
import type { JsonObject } from '../common/json.js';

interface Rows<At, Row> {
  /** The key that holds the rows. */
  readonly at: At;
  /** The fields of a summary row. Without it, rows are whole. */
  readonly summary?: readonly FieldPath<Row>[];
}

type ResultRows<Result> = unknown extends Result
  ? Rows<string, unknown>
  : {
      [Key in keyof Result]-?: NonNullable<Result[Key]> extends readonly (infer Row)[] ? Rows<Key, Row> : never;
    }[keyof { [Key in keyof Result as string extends Key ? never : Key]: never } & keyof Result];

/** How a result is laid out for the model. */
export interface ResultLayout<Result = unknown, Args = JsonObject> {
  readonly list?: ResultRows<Result>;
  /** Set to false for a read that takes no `fields` and no `part`, or to `unlisted` for one that seldom needs them. */
  readonly views?: false | 'unlisted';
  /** Lets a file of any type reach the model. Nothing in a file is masked. */
  readonly files?: boolean;
  /** The arguments that change for the next page, or nothing when this page is the last. */
  nextPage?(args: Args, result: Result): Partial<Args> | undefined;
}

/** Where APIs put the rows of a listing. */
export const USUAL_ROWS: readonly string[] = ['items', 'data', 'results', 'value', 'values', 'rows', 'records'];
