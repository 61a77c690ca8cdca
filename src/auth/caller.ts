import type { Caller } from '../common/caller.js';

export type { Caller };

/** Every call of a server that knows nobody by name: over stdio, from the shell, or with a shared token. */
export const LOCAL_CALLER: Caller = { id: 'local', scopes: [], claims: {} };
