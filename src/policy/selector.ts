import picomatch from 'picomatch';
import type { Selector } from './rules.js';

/** Picks what any glob matches, less what any `!glob` matches. */
export function selectorOf(patterns: readonly string[]): Selector {
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!'));
  const isWanted = matcherOf(wanted.length > 0 ? wanted : ['*']);
  const isExcepted = matcherOf(patterns.filter((pattern) => pattern.startsWith('!')).map(withoutNegation));
  return { patterns, matches: (...names) => names.some(isWanted) && !names.some(isExcepted) };
}

/** Bare expressions, since picomatch's own matcher treats each name as a path and is many times slower. */
function matcherOf(globs: readonly string[]): (name: string) => boolean {
  const expressions = globs.filter(Boolean).map((glob) => picomatch.makeRe(glob));
  return (name) => expressions.some((expression) => expression.test(name));
}

export function withoutNegation(pattern: string): string {
  return pattern.replace(/^!/, '');
}
