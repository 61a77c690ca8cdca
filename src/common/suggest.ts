import { closest, distance } from 'fastest-levenshtein';

const LONGEST_NAME = 100;

/** ` Did you mean "x"?` when a known name is near enough to be the intended one, and otherwise nothing. */
export function suggestion(given: string, known: readonly string[]): string {
  if (known.length === 0 || given.length > LONGEST_NAME) return '';
  const typed = given.toLowerCase();
  const names = known.map((name) => name.toLowerCase());
  const nearest = closest(typed, names);
  const isTypo = distance(typed, nearest) <= Math.max(2, typed.length / 3);
  const index = isTypo ? names.indexOf(nearest) : names.findIndex((name) => typed.length > 3 && name.includes(typed));
  return index < 0 ? '' : ` Did you mean "${known[index]}"?`;
}
