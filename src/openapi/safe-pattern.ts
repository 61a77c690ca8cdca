/** A spec's pattern may take years on the wrong text, and the text comes from a model that reads strangers. */
import { createContext, Script } from 'node:vm';
import { CallError } from '../common/errors.js';
import { lazy } from '../common/lazy.js';

const LONGEST_MS = 1000;
/** Without a repeated group, a pattern is quick on text this short, and needs no watchdog. */
const SHORT_TEXT = 100;
const REPEATED_GROUP = /\)[*+{]/;

const watched = lazy(() => ({ script: new Script('matches()'), context: createContext() }));

export function createMatcher(expression: RegExp): (text: string) => boolean {
  const mayExplode = REPEATED_GROUP.test(expression.source);
  return (text) =>
    mayExplode || text.length > SHORT_TEXT ? inTime(() => expression.test(text)) : expression.test(text);
}

function inTime(matches: () => boolean): boolean {
  const { script, context } = watched();
  try {
    return script.runInContext(Object.assign(context, { matches }), { timeout: LONGEST_MS });
  } catch {
    throw new CallError(
      'INVALID_ARGUMENTS',
      'A text takes too long to check against its pattern. Shorten it. Nothing was sent.',
    );
  }
}
