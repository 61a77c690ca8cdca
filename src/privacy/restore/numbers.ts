/** A number that a double would change is shown as a string, and only the original tells the two apart. */
import { isInexactNumber } from '../../common/exact-json.js';
import { ExactNumber, isObject } from '../../common/json.js';
import { mapValues } from '../../common/records.js';
import type { Path } from '../field-rules.js';
import { Unrestorable } from './restore.js';

/** The digits that one field holds, in all the rows that have it. */
interface Spellings {
  readonly bare: Set<string>;
  readonly quoted: Set<string>;
}

/** Makes a number again of each such string whose field holds numbers in `original`, which was parsed exactly. */
export function restoreNumbers(written: unknown, original: unknown): unknown {
  const fields = new Map<string, Spellings>();
  mapLongNumbers(original, [], (number, path) => {
    const spellings = fields.get(nameField(path)) ?? { bare: new Set(), quoted: new Set() };
    spellings[typeof number === 'string' ? 'quoted' : 'bare'].add(String(number));
    fields.set(nameField(path), spellings);
  });
  return mapLongNumbers(written, [], (number, path) => {
    const spellings = fields.get(nameField(path));
    if (typeof number !== 'string' || !spellings?.bare.size) return number;
    const { bare, quoted } = spellings;
    if (quoted.size > 0 && bare.has(number) === quoted.has(number))
      throw new Unrestorable(path, 'may be a number or a string, since the resource has both in this field');
    return quoted.has(number) ? number : new ExactNumber(number);
  });
}

/** Rows may have moved, so their positions do not count. */
function nameField(path: Path): string {
  return JSON.stringify(path.map((step) => (typeof step === 'number' ? 0 : step)));
}

function mapLongNumbers(
  value: unknown,
  path: Path,
  change: (number: string | ExactNumber, path: Path) => unknown,
): unknown {
  if (value instanceof ExactNumber || (typeof value === 'string' && isInexactNumber(value))) return change(value, path);
  if (Array.isArray(value)) return value.map((item, index) => mapLongNumbers(item, [...path, index], change));
  return isObject(value) ? mapValues(value, (member, key) => mapLongNumbers(member, [...path, key], change)) : value;
}
