/** Builds generated validators, one operation at a time. Nothing here loads zod until one is asked for. */
import type { ZodType } from 'zod';
import { lazy } from '../common/lazy.js';
import type { Validators } from './operation.js';
import type { ValidatorKit } from './validator-kit.js';

export interface ValidatorTable {
  readonly operations: Readonly<Record<string, (z: ValidatorKit) => Validators>>;
  /** The schemas that operations share, which `z.ref` finds by name. */
  readonly definitions: Readonly<Record<string, (z: ValidatorKit) => ZodType>>;
}

export function lazyValidators(loadTable: () => Promise<ValidatorTable>): (key: string) => Promise<Validators> {
  const load = lazy(async () => {
    const [table, { createKit }] = await Promise.all([loadTable(), import('./validator-kit.js')]);
    return { table, kit: createKit(table.definitions) };
  });
  const built = new Map<string, Validators>();
  return async (key) => {
    const { table, kit } = await load();
    const validators = built.get(key) ?? table.operations[key]?.(kit) ?? {};
    built.set(key, validators);
    return validators;
  };
}
