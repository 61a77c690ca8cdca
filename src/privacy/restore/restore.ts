/** Puts the originals back where a written value repeats a stand-in of the resource as it was shown. */
import { canonicalJson } from '../../common/fingerprint.js';
import { isObject, type JsonObject } from '../../common/json.js';
import { mapValues } from '../../common/records.js';
import { clip } from '../../common/text.js';
import { decodeBase64Text, type EncodedText, encodeText, hasPrefix, removePrefix } from '../base64-text.js';
import type { Masked } from '../embedded.js';
import type { Path } from '../field-rules.js';
import { CUT, countStandIns, holdsMask, holdsText, MASK } from '../mask.js';
import { NO_SPANS, type Span } from '../spans.js';
import { align, pairUnique } from './align.js';
import { restoreLines } from './lines.js';
import { findNewOrigin } from './origins.js';

/** Masks a resource as a read of it does. */
export type MaskResource = (resource: unknown, onMask?: (masked: Masked) => void) => unknown;

export interface Restored {
  /** As it is to be sent, with real base64. */
  readonly value: unknown;
  /** The resource as it was shown. */
  readonly before: unknown;
  readonly secrets: readonly string[];
  /** An origin that a URL now points at and did not, for each field that has one. */
  readonly newOrigins: readonly string[];
}

/** Why a stand-in cannot be restored. The text holds no secret. */
export class Unrestorable extends Error {
  constructor(path: Path, reason: string) {
    super(`${path.length > 0 ? JSON.stringify(clip(path.join('.'), LONGEST_PLACE)) : 'The body'} ${reason}.`);
  }
}

/** One place in the resource. */
interface Counterpart {
  readonly path: Path;
  readonly original: unknown;
  readonly shown: unknown;
}

/** Secrets that were put back into the written value at `path`. */
interface Restoration {
  readonly path: Path;
  readonly spans: readonly Span[];
  readonly isDecoded: boolean;
}

const LONGEST_PLACE = 120;
const IDS = ['id', '_id', 'uid', 'uuid', 'Id', 'ID'];
const ROW_IDS = [...IDS, 'name', 'key', 'Name', 'Key'];

/**
 * `complete` gives the resource as it will be once the restored value is written, with that value's members in their
 * places, since a write need not repeat the siblings that make a field secret.
 */
export function restore(
  written: unknown,
  original: unknown,
  mask: MaskResource,
  complete: (value: unknown) => unknown = (value) => value,
): Restored {
  const before = maskAndIndex(original, mask);
  const restorer = new Restorer(before);
  const value = restorer.visit(written, [], { path: [], original, shown: before.shown });
  const { restorations, secrets, newOrigins } = restorer;
  if (restorations.length === 0) return { value, before: before.shown, secrets: [], newOrigins: [] };

  const after = maskAndIndex(complete(value), mask);
  const exposed = restorations.find((restoration) => !isMaskedAgain(restoration, after));
  if (exposed) throw new Unrestorable(exposed.path, 'would no longer be masked after this change');
  return { value, before: before.shown, secrets: [...secrets], newOrigins: [...newOrigins] };
}

interface Masking {
  readonly shown: unknown;
  getSpans(path: Path): readonly Span[];
}

function maskAndIndex(resource: unknown, mask: MaskResource): Masking {
  const byPath = new Map<string, readonly Span[]>();
  const shown = mask(resource, ({ path, spans, isKey }) => isKey || byPath.set(JSON.stringify(path), spans));
  return { shown, getSpans: (path) => byPath.get(JSON.stringify(path)) ?? NO_SPANS };
}

function isMaskedAgain({ path, spans, isDecoded }: Restoration, { shown, getSpans }: Masking): boolean {
  const leaf = path.reduce(getMember, shown);
  if (leaf === MASK && getSpans(path).length > 0) return true;
  if (typeof leaf !== 'string' || hasPrefix(leaf) !== isDecoded) return false;
  const covers = getSpans(path);
  let next = 0;
  return spans.every(({ start, end }) => {
    while ((covers[next]?.end ?? end) < end) next++;
    return (covers[next]?.start ?? end) <= start;
  });
}

class Restorer {
  readonly restorations: Restoration[] = [];
  readonly secrets = new Set<string>();
  readonly newOrigins = new Set<string>();

  constructor(private readonly masking: Masking) {}

  visit(written: unknown, path: Path, source: Counterpart | undefined, name = ''): unknown {
    if (Array.isArray(written)) return this.#array(written, path, source, name);
    if (isObject(written)) return this.#object(written, path, source);
    if (typeof written !== 'string') return written;
    const value = countStandIns(written) > 0 ? this.#text(written, path, source) : encodeText(removePrefix(written));
    this.#compareOrigins(source?.original, value, name);
    return value;
  }

  #object(written: JsonObject, path: Path, source: Counterpart | undefined): JsonObject {
    const otherId = IDS.find((key) => differs(written[key], getMember(source?.shown, key)));
    if (otherId && holdsMask(written))
      throw new Unrestorable([...path, otherId], 'is not that of the resource which holds the masked values');
    return mapValues(written, (member, key) => {
      const below = descend(source, key);
      if (countStandIns(key) > 0 && below?.original === undefined)
        throw new Unrestorable(path, key === CUT ? IS_CUT : 'has a masked key, which cannot be restored');
      if (!below) this.#compareOrigins(undefined, key);
      const named = /^value$/i.test(key) ? (written.name ?? written.Name ?? written.key ?? written.Key) : undefined;
      return this.visit(member, [...path, key], below, typeof named === 'string' ? named : key);
    });
  }

  #array(written: readonly unknown[], path: Path, source: Counterpart | undefined, name: string): unknown[] {
    const { shown, original } = source ?? {};
    const sources = Array.isArray(shown) && Array.isArray(original) ? pairRows(shown, written, original) : [];
    return written.map((row, index) => {
      const at = sources[index];
      // Where nothing was masked, a stand-in can only be the upstream's own text.
      if (at === undefined && shown !== original && holdsMask(row)) {
        const reason =
          'holds a mask, and is neither an unchanged row nor one with the id or name of a row that was read';
        throw holdsMarker(row, CUT) ? new Unrestorable(path, IS_CUT) : new Unrestorable([...path, index], reason);
      }
      // A row without a mask is only searched for new origins, so the one that stood in its place will do.
      return this.visit(row, [...path, index], descend(source, at ?? index), name);
    });
  }

  #text(written: string, path: Path, source: Counterpart | undefined): unknown {
    const { original, shown } = source ?? {};
    const misplaced = (where: string): Unrestorable =>
      new Unrestorable(path, holdsMarker(written, CUT) ? IS_CUT : `holds a mask ${where}`);
    if (!source || typeof shown !== 'string' || typeof original === 'object' || countStandIns(shown) === 0)
      throw misplaced('where the resource has none');
    const spans = this.masking.getSpans(source.path);
    const isDecoded = hasPrefix(shown);
    const text = (isDecoded && decodeBase64Text(String(original))?.text) || String(original);
    if (written === shown) {
      this.#note(path, text, spans, isDecoded);
      return original;
    }

    const edit = readWritten(written);
    const restored = restoreLines(text, spans, edit.text);
    if (typeof restored === 'number')
      throw misplaced(`in line ${restored}, which was changed, moved or added, or cannot be told from others like it`);
    // A mask that stands for all of a base64 value is no line of its text.
    if (shown === MASK && spans.length > 0) throw misplaced('with something added to it');
    this.#note(path, restored.text, restored.spans, edit.encoding !== undefined);
    return encodeText({ ...edit, text: restored.text });
  }

  #note(path: Path, text: string, all: readonly Span[], isDecoded: boolean): void {
    if (all.some(({ isCredential }) => isCredential))
      throw new Unrestorable(path, "holds one of the operator's own credentials, which are never restored");
    const spans = all.filter(({ isInvisible }) => !isInvisible);
    for (const { start, end } of spans) this.secrets.add(text.slice(start, end));
    if (spans.length > 0) this.restorations.push({ path, spans, isDecoded });
  }

  #compareOrigins(before: unknown, after: unknown, name?: string): void {
    const origin = findNewOrigin(before, after, name);
    if (origin) this.newOrigins.add(origin);
  }
}

export const IS_CUT = `holds ${CUT}, so a part of it is missing`;

export function holdsMarker(written: unknown, marker: string): boolean {
  return holdsText(written, (text) => readWritten(text).text.includes(marker));
}

/** A model may also encode the text itself. */
function readWritten(written: string): EncodedText {
  return decodeBase64Text(written) ?? removePrefix(written);
}

/** For each written row, the index of the shown one that has its id, or that it repeats. */
function pairRows(
  shown: readonly unknown[],
  written: readonly unknown[],
  original: readonly unknown[],
): (number | undefined)[] {
  const key = ROW_IDS.find((name) => written.some((row) => readId(row, name) !== undefined));
  const listIds = (rows: readonly unknown[]): (string | undefined)[] => rows.map((row) => key && readId(row, key));
  const byId = pairUnique(listIds(shown), listIds(written));
  const [before, after] = [shown.map((row) => canonicalJson(row)), written.map((row) => canonicalJson(row))];
  const unique = pairUnique(before, after);
  const inPlace = align(before, after, (one, other) => canonicalJson(original[one]) === canonicalJson(original[other]));
  return written.map((_, index) => byId[index] ?? unique[index] ?? inPlace[index]);
}

function readId(row: unknown, key: string): string | undefined {
  const id = getMember(row, key);
  return isScalar(id) && !holdsMask(id) ? String(id) : undefined;
}

/** Whether both are given, and say different things. */
export function differs(one: unknown, other: unknown): boolean {
  return isScalar(one) && isScalar(other) && String(one) !== String(other);
}

function isScalar(value: unknown): boolean {
  return typeof value === 'number' || typeof value === 'bigint' || (typeof value === 'string' && value !== '');
}

function descend(source: Counterpart | undefined, step: string | number): Counterpart | undefined {
  const shown = getMember(source?.shown, step);
  if (!source || shown === undefined) return undefined;
  return { path: [...source.path, step], shown, original: getMember(source.original, step) };
}

function getMember(holder: unknown, step: string | number): unknown {
  if (typeof step === 'number') return Array.isArray(holder) ? holder[step] : undefined;
  return isObject(holder) && Object.hasOwn(holder, step) ? holder[step] : undefined;
}
