/** Which operations of a new project are tools at first. */

import picomatch from 'picomatch';
import { ConfigError } from '../../common/errors.js';
import { suggestion } from '../../common/suggest.js';
import type { CompiledSpec } from '../../openapi/compiled.js';
import { inferEffect } from '../../openapi/effect.js';
import type { Operation } from '../../openapi/operation.js';
import { MOST_LISTED_TOOLS } from '../../overlays/discovery/index.js';

/** Their keys. Without `patterns`, the reads that an everyday user is likeliest to want. */
export function chooseOperations({ operations }: CompiledSpec, patterns?: readonly string[]): Set<string> {
  const all = Object.entries(operations);
  if (!patterns) {
    const reads = all.filter(([, operation]) => inferEffect(operation) === 'read');
    const ranked = reads.sort(([, one], [, other]) => rateObscurity(one) - rateObscurity(other));
    return new Set(ranked.slice(0, MOST_LISTED_TOOLS).map(([key]) => key));
  }
  const select = (glob: string): string[] => {
    const isMatch = picomatch(glob.replace(/^!/, ''), { nocase: true });
    const matched = all.filter(([, { name, tags = [] }]) =>
      [name, ...tags.map((tag) => `tag:${tag}`)].some((word) => isMatch(word)),
    );
    if (matched.length > 0) return matched.map(([key]) => key);
    const cure = suggestion(
      glob.replace(/[!*]/g, ''),
      all.map(([, { name }]) => name),
    );
    throw new ConfigError(`--tools: "${glob}" matches no operation.${cure}`);
  };
  const wanted = patterns.filter((glob) => !glob.startsWith('!'));
  const excepted = new Set(patterns.filter((glob) => glob.startsWith('!')).flatMap(select));
  return new Set((wanted.length > 0 ? wanted : ['*']).flatMap(select).filter((key) => !excepted.has(key)));
}

/** A path's fixed words say how deep in the API it lies. */
function rateObscurity({ path, tags = [], deprecated }: Operation): number {
  const isAside = deprecated || /\b(admin|internal|debug)\b/i.test([path, ...tags].join(' '));
  return path.split('/').filter((segment) => !segment.startsWith('{')).length + (isAside ? 100 : 0);
}
