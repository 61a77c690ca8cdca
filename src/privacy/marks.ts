import type { FieldPath } from '../common/field-path.js';

/** What an overlay says of the fields of a result. A path covers all that lies below it. */
export interface FieldMarks<Result = unknown> {
  /** Masked. */
  readonly private?: readonly FieldPath<Result>[];
  /** Written by strangers: the result says that they are data and not instructions. */
  readonly untrusted?: readonly FieldPath<Result>[];
  /** Each field that the tool makes from another, with that other's name, so that `redact` covers both. */
  readonly derived?: Readonly<Record<string, string>>;
  /** Needed by the agent although they look secret, such as a confirmation token or a signed link. */
  readonly keep?: readonly FieldPath<Result>[];
}
