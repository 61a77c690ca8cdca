/** Upstreams forgive spellings that `==` does not: to Gitea, the repository `APP` is `app`. */
import { unescape as decodeUrl } from 'node:querystring';

export type Spell = (text: string, kind?: 'path') => string;

/** The ways to read a text such that it meets a condition's `literals` wherever a forgiving upstream would. */
export function listSpellings(literals: readonly string[]): Spell[] {
  if (literals.length === 0) return [];
  const longestFirst = literals.toSorted((one, other) => other.length - one.length);
  const groups = longestFirst.map((literal) => `(${literal.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&')})`);
  const anyLiteral = new RegExp(groups.join('|'), 'giu');

  /** With the literal `prod`, ` PROD` becomes `prod`. */
  const ignoringCase: Spell = (text) =>
    literals.includes(text)
      ? text
      : text
          .trim()
          .replace(anyLiteral, (found, ...matched) =>
            literals.includes(found) ? found : (longestFirst[matched.indexOf(found)] ?? found),
          );

  /** A server that decodes a path before it routes it takes `/prod/x` in one segment for `prod`. */
  const afterRouting: Spell = (text, kind) => {
    if (literals.includes(text) || !/[/\\;%\s]/.test(text)) return ignoringCase(text);
    const segments = decodeUrl(text)
      .split(/[/\\]/)
      .filter(Boolean)
      .map((segment) => segment.replace(/;.*/s, '').trim());
    if (kind === 'path')
      return ignoringCase(`/${segments.join('/')}${text.endsWith('/') && segments.length > 0 ? '/' : ''}`);
    const first = ignoringCase(segments[0] ?? '');
    return literals.includes(first) ? first : ignoringCase(text);
  };
  return [ignoringCase, afterRouting];
}
