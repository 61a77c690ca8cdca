import picomatch from 'picomatch';
import type { Selector } from './rules.js';

/** Picks what any glob matches, less what any `!glob` matches. */
export function selectorOf(patterns: readonly string[]): Selector {
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!'));
  const isWanted = picomatch(wanted.length > 0 ? wanted : '*');
  const isExcepted = picomatch(patterns.filter((pattern) => pattern.startsWith('!')).map(withoutNegation));
  return {
    patterns,
    matches: (...names) => names.some((name) => isWanted(name)) && !names.some((name) => isExcepted(name)),
  };
}

export function withoutNegation(pattern: string): string {
  return pattern.replace(/^!/, '');
}
