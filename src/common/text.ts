/** At most `length` UTF-16 units, ending in `…` when cut, and never in half a character. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${cutAt(text, length - 1)}…`;
}

/** The first `length` UTF-16 units, less one where that would end in half a character. */
export function cutAt(text: string, length: number): string {
  return text.slice(0, /[\uD800-\uDBFF]/.test(text.charAt(length - 1)) ? length - 1 : length);
}

export function splitFirstLine(bytes: Buffer): [line: string, rest: Buffer] {
  const end = bytes.indexOf('\n');
  return [bytes.toString('utf8', 0, end), bytes.subarray(end + 1)];
}

export function isUrl(text: string): boolean {
  return /^https?:\/\//i.test(text);
}

/** The same for names that a case-blind parser would take as one, such as `to` and `TO`, or `s` and `ſ`. */
export function foldCase(text: string): string {
  return text.toUpperCase().toLowerCase();
}

export function takeFirstSentence(text: string): string {
  return text.split(/(?<=\.)\s/, 1)[0] ?? '';
}
