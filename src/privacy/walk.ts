/** One pass over a result. What needs no change is shared with the original and not copied. */
import { EACH_ITEM } from '../common/field-path.js';
import { isObject, type JsonObject } from '../common/json.js';
import type { FieldList, MarkTree } from './field-rules.js';
import { stripInvisible } from './invisible.js';
import type { KnownValues } from './known-values.js';
import { CUT, MASK } from './mask.js';
import { bareName, classifyName, isDescriptive, isSecretUnder, type NameKind } from './secret-names.js';
import { maskTokens } from './token-shapes.js';

export interface Rules {
  readonly known: KnownValues;
  /** Text under these names is private wherever it stands. An object there may be a schema, and is left. */
  readonly privateText?: FieldList;
  readonly redact?: FieldList;
  readonly reveal?: FieldList;
}

/** In a `kept` field only known secrets are masked. */
type Treatment = NameKind | 'kept';

interface Key {
  readonly name: string;
  readonly kind: NameKind;
  /** It holds neither a token nor an invisible character. */
  readonly isClean: boolean;
}

/** Far past any real answer, and well within the stack. */
const DEEPEST = 200;
const MOST_KEYS = 5000;
const LONGEST_REMEMBERED_KEY = 64;
const keys = new Map<string, Key>();

export class Walk {
  masked = false;
  stripped = false;
  tooDeep = false;
  readonly #rules: Rules;
  readonly #trail: string[] = [];

  constructor(rules: Rules) {
    this.#rules = rules;
  }

  visit(value: unknown, marks: MarkTree | undefined, treatment: Treatment = 'plain', depth = 0): unknown {
    if (marks?.mark === 'private' && treatment !== 'kept') return this.#hide(value);
    const here = marks?.mark === 'keep' ? 'kept' : treatment;
    if (typeof value === 'string' || typeof value === 'number') return this.#scalar(value, here);
    if (typeof value !== 'object' || value === null) return value;
    if (depth >= DEEPEST) {
      this.tooDeep = true;
      return CUT;
    }
    if (isObject(value)) return this.#object(value, marks, here, depth + 1);
    return Array.isArray(value) ? this.#array(value, marks?.below.get(EACH_ITEM), here, depth + 1) : value;
  }

  #array(items: readonly unknown[], marks: MarkTree | undefined, treatment: Treatment, depth: number): unknown {
    let copy: unknown[] | undefined;
    for (let index = 0; index < items.length; index++) {
      const shown = this.visit(items[index], marks, treatment, depth);
      if (shown === items[index]) continue;
      copy ??= [...items];
      copy[index] = shown;
    }
    return copy ?? items;
  }

  #object(object: JsonObject, marks: MarkTree | undefined, outer: Treatment, depth: number): JsonObject {
    const { known, privateText, redact, reveal } = this.#rules;
    let copy: JsonObject | undefined;
    let hasBadKey = false;
    for (const written of Object.keys(object)) {
      const key = classifyKey(written);
      const member = object[written];
      const below = marks?.below.get(written);
      this.#trail.push(key.name);
      const treatment = reveal?.(this.#trail) ? 'kept' : chooseTreatment(key, outer, below);
      const isPrivate = typeof member === 'string' && treatment !== 'kept' && privateText?.(this.#trail);
      const shown =
        isPrivate || redact?.(this.#trail) ? this.#hide(member) : this.visit(member, below, treatment, depth);
      this.#trail.pop();
      hasBadKey ||= !key.isClean || known.mask(written) !== written;
      if (shown === member) continue;
      copy ??= { ...object };
      copy[written] = shown;
    }
    return hasBadKey ? this.#withCleanKeys(copy ?? object) : (copy ?? object);
  }

  /** Keys that become the same are numbered, so that no member is lost. */
  #withCleanKeys(object: JsonObject): JsonObject {
    const members = new Map<string, unknown>();
    for (const [written, member] of Object.entries(object)) {
      const key = this.#text(written, 'plain');
      const isTaken = members.has(key) || (key !== written && Object.hasOwn(object, key));
      members.set(isTaken ? `${key} (${members.size + 1})` : key, member);
    }
    return Object.fromEntries(members);
  }

  #scalar(value: string | number, treatment: Treatment): unknown {
    if (treatment !== 'kept' && isSecretUnder(treatment, value)) return this.#hide(value);
    if (typeof value === 'string') return this.#text(value, treatment);
    const { known } = this.#rules;
    return known.hasNumbers && known.mask(String(value)) !== String(value) ? this.#hide(value) : value;
  }

  /** Invisible characters go first, so that none can split a secret. */
  #text(text: string, treatment: Treatment): string {
    const visible = stripInvisible(text);
    const withoutKnown = this.#rules.known.mask(visible);
    const shown = treatment === 'kept' || treatment === 'handle' ? withoutKnown : maskTokens(withoutKnown);
    this.stripped ||= visible !== text;
    this.masked ||= shown !== visible;
    return shown;
  }

  /** That a field is unset is no secret, and a mask would say that it is set. */
  #hide(value: unknown): unknown {
    if (value === null || value === undefined || value === '') return value;
    this.masked = true;
    return MASK;
  }
}

function chooseTreatment({ name, kind }: Key, outer: Treatment, marks: MarkTree | undefined): Treatment {
  if (outer === 'kept') return marks?.mark === 'private' ? 'plain' : 'kept';
  if (kind !== 'plain' || outer === 'plain' || outer === 'handle') return kind;
  return isDescriptive(name) ? 'plain' : outer;
}

/** The same few keys come in every row of every answer. */
function classifyKey(written: string): Key {
  const remembered = keys.get(written);
  if (remembered) return remembered;
  const visible = stripInvisible(written);
  const name = bareName(visible);
  const key = { name, kind: classifyName(name), isClean: maskTokens(visible) === written };
  if (keys.size >= MOST_KEYS) keys.clear();
  if (written.length <= LONGEST_REMEMBERED_KEY) keys.set(written, key);
  return key;
}
