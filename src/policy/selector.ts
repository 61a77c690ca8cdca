import picomatch from 'picomatch';
import type { Rule, Selector } from './rules.js';

/** Picks what any glob matches, less what any `!glob` matches. */
export function createSelector(patterns: readonly string[]): Selector {
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!'));
  if (wanted.length === 0) wanted.push('*');
  const isWanted = compileGlobs(wanted);
  const isExcepted = compileGlobs(patterns.filter((pattern) => pattern.startsWith('!')).map(withoutNegation));
  // Only of a simple glob: in an alternation, what looks like a plain beginning need not be one.
  const prefixes = wanted.map((glob) => /^[\w-]*(?=[\w*?-]*$)/.exec(glob)?.[0] ?? '');
  return { patterns, prefixes, matches: (...names) => names.some(isWanted) && !names.some(isExcepted) };
}

/** Bare expressions, since picomatch's own matcher treats each name as a path and is many times slower. */
function compileGlobs(globs: readonly string[]): (name: string) => boolean {
  const expressions = globs.filter(Boolean).map((glob) => picomatch.makeRe(glob));
  return (name) => expressions.some((expression) => expression.test(name));
}

export function withoutNegation(pattern: string): string {
  return pattern.replace(/^!/, '');
}

/** Gives the rules that may apply to a name, in their order, so that many rules and many tools do not multiply. */
export function indexRules(rules: readonly Rule[]): (name: string) => readonly Rule[] {
  const byPrefix = new Map<string, number[]>();
  for (const [index, { tools }] of rules.entries()) {
    for (const prefix of tools?.prefixes ?? ['']) byPrefix.set(prefix, [...(byPrefix.get(prefix) ?? []), index]);
  }
  const lengths = [...new Set([...byPrefix.keys()].map(({ length }) => length))];
  return (name) => {
    const indexes = new Set(lengths.flatMap((length) => byPrefix.get(name.slice(0, length)) ?? []));
    return [...indexes].sort((one, other) => one - other).flatMap((index) => rules[index] ?? []);
  };
}
