import type { JsonObject } from './json.js';

/** Who is calling. */
export interface Caller {
  readonly id: string;
  readonly scopes: readonly string[];
  readonly claims: Readonly<JsonObject>;
}
