/**
 * One pass over a result. It changes leaves alone, and in a text only the stretch that is secret.
 * What needs no change is shared with the original and not copied.
 */
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { EACH_ITEM } from '../common/field-path.js';
import { isObject, type JsonObject } from '../common/json.js';
import { Allowances, COSTS } from './allowance.js';
import { addPrefix, decodeBase64Text, hasPrefix, isDeclaredBase64, isOpaqueName } from './base64-text.js';
import type { Masked } from './embedded.js';
import {
  type FieldContext,
  isOrdinaryPlace,
  isSecretData,
  listNames,
  type Source,
  type Subject,
  weighField,
  weighItem,
} from './evidence.js';
import type { FieldList, Mark, MarkTree } from './field-rules.js';
import { findCarriers, stripInvisible } from './invisible.js';
import type { KnownValues } from './known-values.js';
import { CUT } from './mask.js';
import type { FieldLists } from './named-values.js';
import { type Field, isSecretKind, readField } from './secret-names.js';
import { isNeededUnder, isSecretLiteral, isSecretUnder, mayBeEchoed } from './secret-values.js';
import { cover, mergeSpans, NO_SPANS, replaceSpans, type Span } from './spans.js';
import { findInText, type TextRules } from './text.js';
import { findTokens } from './token-shapes.js';
import { ESCAPE, readTraits } from './traits.js';

export interface Rules extends FieldLists {
  readonly known: KnownValues;
  /** Text under these names is private wherever it stands. An object there may be a schema, and is left. */
  readonly privateText?: FieldList;
  /** Values that an earlier pass masked in the same result. */
  readonly echoes?: KnownValues;
  readonly source?: Source;
  readonly subject?: Subject;
}

/**
 * What was decided above a value. All that is `listed` in `redact` or `private` is masked, and so is what is `marked`
 * as a secret, unless it is revealed. In what is `kept`, only known values are.
 */
type Verdict = 'open' | 'kept' | 'marked' | 'private' | 'listed';

/** Far past any real answer, and well within the stack. */
const DEEPEST = 200;
/** An object with more members is a map, whose keys are seldom seen twice. */
const MOST_NAMED = 1000;
/** The rows of an answer lie within this many steps of its root. */
const DEEPEST_ROWS = 3;
const SLICE_MS = 5;
/** Reading the clock costs as much as masking a small row. */
const ROWS_BETWEEN_LOOKS = 16;
const ROOT: Field = { name: '', kind: 'plain' };

/** The copy of an array whose items are still to be masked in place, and all that was known on the way to it. */
interface PendingRows {
  readonly items: readonly unknown[];
  readonly rows: unknown[];
  readonly path: readonly (string | number)[];
  readonly marks: MarkTree | undefined;
  readonly field: Field;
  readonly verdict: Verdict;
}

export class Walk {
  masked = false;
  hid = false;
  stripped = false;
  decoded = false;
  tooDeep = false;
  /** The masked values that would be recognised if they stood elsewhere too. */
  readonly echoes = new Set<string>();
  /** Shared with the walks of the documents inside its texts. */
  readonly allowances: Allowances;
  readonly #rules: Rules;
  readonly #textRules: TextRules;
  readonly #onMask: ((masked: Masked) => void) | undefined;
  /** How many texts lie around the document. */
  readonly #embedding: number;
  #path: (string | number)[] = [];
  /** Set during the first step of `runInSlices`. */
  #pending?: PendingRows[];

  constructor(rules: Rules, onMask?: (masked: Masked) => void, embedding = 0, allowances = new Allowances()) {
    this.allowances = allowances;
    this.#rules = rules;
    const { known, redact, reveal } = rules;
    this.#textRules = {
      known,
      redact,
      reveal,
      allowances,
      maskJson: (document, depth) => this.#maskJson(document, depth),
    };
    this.#onMask = onMask;
    this.#embedding = embedding;
  }

  run(value: unknown, marks?: MarkTree): unknown {
    return this.#visit(value, marks, ROOT, applyMark(marks?.mark, 'open'));
  }

  /** Gives what `run` gives, and lets other work run between the rows of the outermost arrays. */
  async runInSlices(value: unknown, marks?: MarkTree): Promise<unknown> {
    const pending: PendingRows[] = [];
    this.#pending = pending;
    const shown = this.run(value, marks);
    this.#pending = undefined;
    let sliceEnd = performance.now() + SLICE_MS;
    for (const { items, rows, path, marks, field, verdict } of pending) {
      this.#path = [...path, 0];
      for (let index = 0; index < rows.length; index++) {
        this.#path[path.length] = index;
        rows[index] = this.#visit(items[index], marks, weighItem(items, index, field), verdict);
        if (index % ROWS_BETWEEN_LOOKS !== 0 || performance.now() < sliceEnd) continue;
        await yieldToOthers();
        sliceEnd = performance.now() + SLICE_MS;
      }
    }
    return shown;
  }

  #visit(value: unknown, marks: MarkTree | undefined, field: Field, verdict: Verdict, isBase64 = false): unknown {
    if (this.#embedding > 0) this.allowances.json.charge(COSTS.value);
    if (typeof value !== 'object' || value === null) {
      const isUntrusted = marks?.isUntrusted === true;
      const mayDecode = (isBase64 || marks?.isBase64) && typeof value === 'string';
      return (
        (mayDecode && this.#decode(value, field, verdict, isUntrusted)) ||
        this.#leaf(value, field, verdict, isUntrusted)
      );
    }
    if (this.#path.length >= DEEPEST) {
      this.tooDeep = true;
      return CUT;
    }
    if (isObject(value)) return this.#object(value, marks, field, verdict);
    return Array.isArray(value) ? this.#array(value, marks?.below(EACH_ITEM), field, verdict) : value;
  }

  #array(items: readonly unknown[], marks: MarkTree | undefined, field: Field, above: Verdict): unknown {
    const verdict = applyMark(marks?.mark, above);
    if (this.#pending && this.#path.length <= DEEPEST_ROWS) {
      const rows = [...items];
      this.#pending.push({ items, rows, path: [...this.#path], marks, field, verdict });
      return rows;
    }
    let copy: unknown[] | undefined;
    for (let index = 0; index < items.length; index++) {
      this.#path.push(index);
      const shown = this.#visit(items[index], marks, weighItem(items, index, field), verdict);
      this.#path.pop();
      if (shown === items[index]) continue;
      copy ??= [...items];
      copy[index] = shown;
    }
    return copy ?? items;
  }

  #object(holder: JsonObject, marks: MarkTree | undefined, outer: Field, above: Verdict): JsonObject {
    const { known, subject, source, redact, reveal, privateText } = this.#rules;
    const hasLists = (redact ?? reveal ?? privateText) !== undefined;
    const keys = Object.keys(holder);
    if (this.#embedding > 0) this.allowances.chargeKeys(keys);
    const around = { holder, keys, outer, subject, source };
    const isOrdinary = isOrdinaryPlace(around);
    let copy: JsonObject | undefined;
    let hasBadKey = false;
    for (const written of keys) {
      const key = readField(written, keys.length > MOST_NAMED);
      const member = holder[written];
      const below = marks?.below(written);
      this.#path.push(written);
      const marked = applyMark(
        below?.mark ?? (!isOrdinary && isSecretData(written, around) ? 'secret' : undefined),
        above,
      );
      const verdict = hasLists ? this.#consultLists(key, member, marked, above, around) : marked;
      const field = isOrdinary && key.kind === 'plain' ? key : weighField(key, member, around);
      const shown = this.#visit(
        member,
        below,
        field,
        verdict,
        typeof member === 'string' && isDeclaredBase64(holder, written, key.name),
      );
      this.#path.pop();
      hasBadKey ||= (!key.isSimple && !isCleanKey(written)) || known.find(written).length > 0;
      if (shown === member) continue;
      copy ??= { ...holder };
      copy[written] = shown;
    }
    return hasBadKey ? this.#withCleanKeys(copy ?? holder, marks?.isUntrusted === true) : (copy ?? holder);
  }

  /** `redact` outranks all else, and `reveal` a mark on the same field. */
  #consultLists(field: Field, member: unknown, marked: Verdict, above: Verdict, around: FieldContext): Verdict {
    const { redact, reveal, privateText } = this.#rules;
    if (above === 'listed' || (redact && listNames(field, around).some((name) => redact.has(name, this.#path))))
      return 'listed';
    if (above === 'private') return above;
    if (reveal?.has(field.name, this.#path)) return 'kept';
    return marked === 'open' && typeof member === 'string' && privateText?.has(field.name, this.#path)
      ? 'private'
      : marked;
  }

  /** Keys that become the same are numbered, so that no member is lost. */
  #withCleanKeys(object: JsonObject, isUntrusted: boolean): JsonObject {
    const members = new Map<string, unknown>();
    for (const [written, member] of Object.entries(object)) {
      this.#path.push(written);
      const key = this.#show(
        written,
        mergeSpans([...this.#rules.known.find(written), ...findTokens(written)]),
        isUntrusted,
        true,
      );
      this.#path.pop();
      const isTaken = members.has(key) || (key !== written && Object.hasOwn(object, key));
      members.set(isTaken ? `${key} (${members.size + 1})` : key, member);
    }
    return Object.fromEntries(members);
  }

  /** Nothing where the base64 itself is what must be masked, or what the agent needs. */
  #decode(encoded: string, field: Field, verdict: Verdict, isUntrusted: boolean): string | undefined {
    const { known, echoes } = this.#rules;
    if (this.#embedding > 0 || verdict !== 'open' || this.#isSecret(encoded, field, verdict)) return undefined;
    if (field.kind === 'handle' || isOpaqueName(this.#path.findLast((step) => typeof step === 'string') ?? ''))
      return undefined;
    const isKnown = [...known.find(encoded), ...(echoes?.find(encoded) ?? [])].some(
      ({ start, end }) => start === 0 && end === encoded.length,
    );
    const decoded = isKnown ? undefined : decodeBase64Text(encoded);
    if (!decoded) return undefined;
    this.decoded = true;
    return addPrefix({ ...decoded, text: String(this.#leaf(decoded.text, field, verdict, isUntrusted)) });
  }

  #leaf(value: unknown, field: Field, verdict: Verdict, isUntrusted: boolean): unknown {
    // That a field is unset is no secret, and a mask would say that it is set.
    if (value === null || value === undefined || value === '') return value;
    const { known } = this.#rules;
    if (this.#isSecret(value, field, verdict)) {
      const text = String(value);
      if (mayBeEchoed(text)) this.echoes.add(text);
      return this.#show(text, [cover(0, text.length, known.find(text))]);
    }
    if (typeof value === 'string') {
      if (verdict === 'kept' || isNeededUnder(field.kind, value))
        return this.#show(value, mergeSpans(known.find(value)), isUntrusted);
      if (this.#embedding === 0) this.allowances.earn(value.length);
      const traits = readTraits(value);
      const spans = findInText(value, this.#textRules, this.#embedding, field.kind !== 'label', traits);
      const echoes = this.#rules.echoes?.find(value) ?? NO_SPANS;
      const isClean = spans.length === 0 && echoes.length === 0 && !(traits & ESCAPE) && !hasPrefix(value);
      return isClean ? value : this.#show(value, mergeSpans([...spans, ...echoes]), isUntrusted);
    }
    const spans = typeof value === 'number' && known.hasNumbers ? known.find(String(value)) : NO_SPANS;
    return spans.length > 0 ? this.#show(String(value), [cover(0, String(value).length, spans)]) : value;
  }

  #isSecret(value: unknown, { name, kind }: Field, verdict: Verdict): boolean {
    if (verdict !== 'open') return verdict !== 'kept' && !(verdict === 'marked' && typeof value === 'boolean');
    if (kind === 'plain' || !isSecretKind(kind)) return false;
    if (typeof value === 'string' && this.#embedding > 0) return isSecretLiteral(kind, name, value);
    return (typeof value === 'string' || typeof value === 'number') && isSecretUnder(kind, value);
  }

  #maskJson(document: unknown, depth: number): Masked[] {
    const masks: Masked[] = [];
    new Walk(this.#rules, (masked) => masks.push(masked), depth, this.allowances).run(document);
    return masks;
  }

  #show(text: string, secrets: readonly Span[], isUntrusted = false, isKey?: boolean): string {
    const carriers = isUntrusted || this.#embedding > 0 ? NO_SPANS : findCarriers(text);
    // An upstream's own text that starts with our prefix would be encoded on its way back, unless a mark comes first.
    const isForged = this.#embedding === 0 && this.#rules.source?.path !== undefined && hasPrefix(text);
    const marked = isForged ? [{ start: 0, end: 0, isInvisible: true }, ...carriers] : carriers;
    const spans = marked.length > 0 ? mergeSpans([...secrets, ...marked]) : secrets;
    let masked = text;
    if (spans.length > 0) {
      masked = replaceSpans(text, spans);
      this.masked ||= secrets.length > 0;
      this.hid ||= spans.some(({ isInvisible }) => isInvisible);
      this.#onMask?.(isKey ? { path: [...this.#path], spans, isKey } : { path: [...this.#path], spans });
    }
    const shown = isUntrusted ? stripInvisible(masked) : masked;
    this.stripped ||= shown !== masked;
    return shown;
  }
}

function applyMark(mark: Mark | undefined, above: Verdict): Verdict {
  if (!mark || above === 'listed' || above === 'private') return above;
  if (mark === 'secret') return above === 'kept' ? above : 'marked';
  return mark === 'keep' ? 'kept' : 'private';
}

function isCleanKey(written: string): boolean {
  return stripInvisible(written) === written && findTokens(written).length === 0;
}
