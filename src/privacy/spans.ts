/** Stretches of a text. Every rule reports where a secret stands, and one function replaces them all. */
import { INVISIBLE, MASK } from './mask.js';

export interface Span {
  readonly start: number;
  readonly end: number;
  /** It holds one of the operator's own credentials. */
  readonly isCredential?: boolean;
  /** It holds invisible characters, and no secret. */
  readonly isInvisible?: boolean;
}

export const NO_SPANS: readonly Span[] = [];

/** In order and apart. */
export function mergeSpans(spans: readonly Span[]): readonly Span[] {
  if (spans.length < 2) return spans;
  const apart: Span[] = [];
  for (const span of [...spans].sort((a, b) => a.start - b.start)) {
    const last = apart.at(-1);
    if (last && span.start <= last.end)
      apart[apart.length - 1] = cover(last.start, Math.max(last.end, span.end), [last, span]);
    else apart.push(span);
  }
  return apart;
}

/** One span that stands for all of `inner`. */
export function cover(start: number, end: number, inner: readonly Span[]): Span {
  if (inner.some(({ isCredential }) => isCredential)) return { start, end, isCredential: true };
  const isInvisible = inner.length > 0 && inner.every((span) => span.isInvisible);
  return isInvisible ? { start, end, isInvisible } : { start, end };
}

export function shiftSpan(span: Span, offset: number): Span {
  return { ...span, start: span.start + offset, end: span.end + offset };
}

/** The spans must be in order and apart. */
export function replaceSpans(text: string, spans: readonly Span[]): string {
  const pieces = spans.map(
    ({ start, isInvisible }, index) => text.slice(spans[index - 1]?.end ?? 0, start) + (isInvisible ? INVISIBLE : MASK),
  );
  return pieces.join('') + text.slice(spans.at(-1)?.end);
}

/** The span of each match that `accepts`. The secret is the pattern's first group, which ends the match, or all of it. */
export function matchSpans(
  text: string,
  pattern: RegExp,
  accepts?: (secret: string, match: RegExpExecArray) => boolean,
): Span[] {
  const spans: Span[] = [];
  // `matchAll` would copy the pattern for each text.
  for (let from = 0; ; ) {
    pattern.lastIndex = from;
    const match = pattern.exec(text);
    if (!match) return spans;
    from = pattern.lastIndex;
    const secret = match[1] ?? match[0];
    if (!accepts || accepts(secret, match)) spans.push({ start: from - secret.length, end: from });
  }
}
