import { CallError } from '../common/errors.js';
import { isObject } from '../common/json.js';

/** The list that a probe's answer must hold. Any server can answer 200, so only the shape shows it to be the right one. */
export function listIn(answer: unknown, field: string): unknown[] {
  const list = isObject(answer) ? answer[field] : undefined;
  if (Array.isArray(list)) return list;
  throw new CallError(
    'UPSTREAM_ERROR',
    `The answer has no "${field}" list, so this may be another service. Check the base URL above.`,
  );
}
