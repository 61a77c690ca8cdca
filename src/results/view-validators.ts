/** Apart from `view.ts`, so that listing the tools does not load zod. */
import * as z from 'zod';

const MOST_FIELDS = 100;
const LONGEST_PATH = 500;

export function fields(): z.ZodType {
  return z.array(z.string().max(LONGEST_PATH)).max(MOST_FIELDS);
}

export function part(): z.ZodType {
  return z.string();
}
