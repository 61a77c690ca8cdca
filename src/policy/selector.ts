/** Picks tools by name, glob, tag or effect, as the operator wrote them. */
import picomatch from 'picomatch';
import type { Effect } from '../openapi/effect.js';
import type { RegisteredTool } from '../tools/registry.js';

export const TAG = 'tag:';

/** Names, globs and `tag:NAME`, less what any of them with a `!` before it matches. */
export interface Selector {
  readonly patterns: readonly string[];
  /** Every name that it picks begins with one of these. */
  readonly prefixes: readonly string[];
  /** `alias` is another name of the same tool. */
  matches(tool: RegisteredTool, alias?: string): boolean;
}

/** The tools that meet all of these. */
export interface Selection {
  readonly tools?: Selector;
  readonly tags?: Selector;
  readonly effects?: readonly Effect[];
  /** The file and line, or the option. */
  readonly origin: string;
}

export function createSelector(patterns: readonly string[]): Selector {
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!'));
  if (wanted.length === 0) wanted.push('*');
  const isWanted = compilePatterns(wanted);
  const isExcepted = compilePatterns(patterns.filter((pattern) => pattern.startsWith('!')).map(withoutNegation));
  // Only of a simple glob: in an alternation, what looks like a plain beginning need not be one.
  const prefixes = wanted.map((glob) => /^[\w-]*(?=[\w*?-]*$)/.exec(glob)?.[0] ?? '');
  return { patterns, prefixes, matches: (tool, alias) => isWanted(tool, alias) && !isExcepted(tool, alias) };
}

export function createTagSelector(tags: readonly string[]): Selector {
  return createSelector(tags.map((tag) => tag.replace(/^!?/, `$&${TAG}`)));
}

/** Bare expressions, since picomatch's own matcher treats each name as a path and is many times slower. */
function compilePatterns(patterns: readonly string[]): Selector['matches'] {
  const names = patterns.filter((glob) => glob && !glob.startsWith(TAG)).map((glob) => picomatch.makeRe(glob));
  const tags = patterns.filter((glob) => glob.startsWith(TAG)).map((glob) => compileTag(glob.slice(TAG.length)));
  return (tool, alias) =>
    names.some((name) => name.test(tool.prefixedName) || (alias !== undefined && name.test(alias))) ||
    tags.some((isTag) => listTags(tool).some(isTag));
}

/** A tag is prose, such as `Billing (beta)`, so it also matches as it is written, and in any letter case. */
function compileTag(glob: string): (tag: string) => boolean {
  const expression = glob ? picomatch.makeRe(glob, { nocase: true, bash: true }) : undefined;
  return (tag) => tag.toLowerCase() === glob.toLowerCase() || expression?.test(tag) === true;
}

export function listTags({ definition }: RegisteredTool): readonly string[] {
  return definition.getOperation?.().tags ?? [];
}

export function withoutNegation(pattern: string): string {
  return pattern.replace(/^!/, '');
}

export function selects({ tools, tags, effects }: Selection, tool: RegisteredTool): boolean {
  return (
    (effects?.includes(tool.definition.effect) ?? true) &&
    (tools?.matches(tool) ?? true) &&
    (tags?.matches(tool) ?? true)
  );
}

/** A glob, a tag or an effect may cover tools that the operator never thought of. A name does not. */
export function namesExactly({ tools }: Pick<Selection, 'tools'>, { prefixedName }: RegisteredTool): boolean {
  return tools?.patterns.includes(prefixedName) === true;
}

/** Gives the entries that select a tool, in their order, such that many entries and many tools do not multiply. */
export function indexSelections<Entry extends Selection>(entries: readonly Entry[]): (tool: RegisteredTool) => Entry[] {
  const byPrefix = new Map<string, number[]>();
  for (const [index, { tools }] of entries.entries()) {
    for (const prefix of tools?.prefixes ?? ['']) byPrefix.set(prefix, [...(byPrefix.get(prefix) ?? []), index]);
  }
  const lengths = [...new Set([...byPrefix.keys()].map(({ length }) => length))];
  return (tool) => {
    if (lengths.length === 0) return [];
    const indexes = new Set(lengths.flatMap((length) => byPrefix.get(tool.prefixedName.slice(0, length)) ?? []));
    return [...indexes]
      .sort((one, other) => one - other)
      .flatMap((index) => entries[index] ?? [])
      .filter((entry) => selects(entry, tool));
  };
}
