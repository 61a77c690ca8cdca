/** Puts the originals back into the unchanged lines of an edited text. */
import { CUT, countStandIns } from '../mask.js';
import { replaceSpans, type Span, shiftSpan } from '../spans.js';
import { align } from './align.js';

export interface RestoredText {
  readonly text: string;
  /** Where the originals stand in it. */
  readonly spans: readonly Span[];
}

/** A span may cross line breaks, and so one line as it was shown may be many in the original. */
interface Line extends RestoredText {
  readonly shown: string;
}

const LINE_BREAK = /(\r\n?|\n)/g;

/** `spans` are what was masked in `original`. Where a stand-in cannot be restored, gives the number of its line. */
export function restoreLines(original: string, spans: readonly Span[], written: string): RestoredText | number {
  const lines = splitLines(original, spans);
  const pieces = written.split(LINE_BREAK);
  const writtenLines = pieces.filter((_, index) => index % 2 === 0);
  if (written.endsWith(CUT) && !original.endsWith(CUT)) return writtenLines.length;
  const sources = align(
    lines.map(({ shown }) => shown),
    writtenLines,
    (index, other) => lines[index]?.text === lines[other]?.text,
  );

  // A stand-in that the upstream really holds is ordinary text, once no real one is left that it could be.
  const kept = new Set(sources);
  const changed = lines.filter((_, index) => !kept.has(index));
  const masked = new Set(lines.flatMap((line) => (line.spans.length > 0 ? line.shown : [])));
  let literals = changed.some((line) => line.spans.length > 0)
    ? 0
    : changed.reduce((sum, { text }) => sum + countStandIns(text), 0);

  let text = '';
  const restored: Span[] = [];
  for (const [index, line] of writtenLines.entries()) {
    const source = lines[sources[index] ?? -1];
    if (!source) literals -= countStandIns(line);
    if (literals < 0 || (!source && (masked.has(line) || line.includes(CUT)))) return index + 1;
    for (const span of source?.spans ?? []) restored.push(shiftSpan(span, text.length));
    text += (source?.text ?? line) + (pieces[2 * index + 1] ?? '');
  }
  return { text, spans: restored };
}

function splitLines(original: string, spans: readonly Span[]): Line[] {
  const lines: Line[] = [];
  let [start, first, next] = [0, 0, 0];
  function endLine(end: number): void {
    const text = original.slice(start, end);
    const own = spans.slice(first, next).map((span) => shiftSpan(span, -start));
    lines.push({ text, spans: own, shown: replaceSpans(text, own) });
    first = next;
  }
  for (const { index, 0: lineBreak } of original.matchAll(LINE_BREAK)) {
    while ((spans[next]?.end ?? Number.POSITIVE_INFINITY) <= index) next++;
    if ((spans[next]?.start ?? Number.POSITIVE_INFINITY) < index + lineBreak.length) continue;
    endLine(index);
    start = index + lineBreak.length;
  }
  next = spans.length;
  endLine(original.length);
  return lines;
}
