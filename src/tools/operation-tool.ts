import type { Signatures } from '../wire/operation.js';
export type OperationTool<S extends Signatures<S>> = { operation: keyof S };
