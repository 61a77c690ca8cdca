/** What can be said of an operation when no overlay says it. */
import { clip } from '../../common/text.js';
import type { Effect } from '../../policy/rules.js';
import type { Method, Operation } from '../../wire/operation.js';

const LONGEST_DESCRIPTION = 1000;

/** The method is all there is to go by. An overlay can know better. */
export function effectOf(method: Method): Effect {
  if (method === 'GET' || method === 'HEAD' || method === 'OPTIONS') return 'read';
  return method === 'DELETE' ? 'destructive' : 'write';
}

export function descriptionOf({ method, path, summary, description }: Operation): string {
  const prose = [...new Set([summary, description])].filter(Boolean).join('\n');
  return clip(prose || `${method} ${path}`, LONGEST_DESCRIPTION);
}
