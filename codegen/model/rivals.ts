/** A value that keeps its slashes could spell out the path of another operation, and so slip past the policy on it. */
import { unlessEmpty } from '../../src/common/records.js';
import type { Route } from '../../src/openapi/operation.js';

/** Patterns for the paths that a server would give to a more specific operation than this one. */
export function findRivals(route: Route, all: readonly Route[]): string[] | undefined {
  if (listSpanning(route).length === 0) return undefined;
  const own = splitPath(route);
  const overlaps = (other: readonly string[]): boolean => {
    const [head = '', otherHead = ''] = [own[0], other[0]];
    const [tail = '', otherTail = ''] = [own.at(-1), other.at(-1)];
    const sharesHead = head.startsWith(otherHead) || otherHead.startsWith(head);
    return sharesHead && (tail.endsWith(otherTail) || otherTail.endsWith(tail));
  };
  const rivals = all.filter((other) => {
    const pieces = splitPath(other);
    return other.method === route.method && countLiteral(pieces) > countLiteral(own) && overlaps(pieces);
  });
  return unlessEmpty([...new Set(rivals.map(toPattern))]);
}

function listSpanning({ parameters }: Route): string[] {
  const spanning = parameters.filter(
    (one) => one.in === 'path' && (one.allowReserved || one.style === 'slashDelimited'),
  );
  return spanning.map(({ name }) => name);
}

/** Text and parameter names in turn. */
function splitPath({ path }: Route): string[] {
  return path.replace(/\?.*/s, '').split(/\{([^{}]+)\}/);
}

function countLiteral(pieces: readonly string[]): number {
  return pieces.filter((_, index) => index % 2 === 0).join('').length;
}

function toPattern(route: Route): string {
  const spanning = listSpanning(route);
  const pieces = splitPath(route).map((piece, index) => {
    if (index % 2 === 0) return piece.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
    return spanning.includes(piece) ? '.+' : '[^/]+';
  });
  return `^${pieces.join('')}$`;
}
