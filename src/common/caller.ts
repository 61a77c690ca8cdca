import type { JsonObject } from './json.js';

/** Who is calling. */
export interface Caller {
  readonly id: string;
  readonly scopes: readonly string[];
  readonly claims: Readonly<JsonObject>;
}

/** Every call of a server that knows nobody by name: over stdio, from the shell, or with a shared token. */
export const LOCAL_CALLER: Caller = { id: 'local', scopes: [], claims: {} };
