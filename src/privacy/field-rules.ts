/** The marks of an overlay and a spec, and the operator's lists, in the forms that a walk over a result consults. */
import { ConfigError } from '../common/errors.js';
import { ANY_DEPTH, ANY_KEY, EACH_ITEM, splitFieldPath } from '../common/field-path.js';
import type { FieldMarks } from './marks.js';
import { bareName } from './secret-names.js';

/** The keys and indexes that lead to a value. */
export type Path = readonly (string | number)[];

/** The strongest first: an overlay knows better than the spec, whose marks are `secret`. */
const MARKS = ['private', 'keep', 'secret'] as const;
export type Mark = (typeof MARKS)[number];

/** These say how a text is shown, and so go with any mark. */
type Form = 'untrusted' | 'base64';

/** The steps that are left of a marked path. */
type Rest = readonly [Mark | Form, readonly string[]];

/** The marks at and below one place in a result. Its branches are made on first use, since a wildcard has no end. */
export class MarkTree {
  readonly mark: Mark | undefined;
  readonly isUntrusted: boolean;
  readonly isBase64: boolean;
  readonly #rests: readonly Rest[];
  readonly #named: ReadonlySet<string | undefined>;
  readonly #branches = new Map<string, MarkTree | undefined>();
  /** All the trees under one root, by their paths, so that there are only as many as differ. */
  readonly #made: Map<string, MarkTree>;

  constructor(rests: readonly Rest[], made = new Map<string, MarkTree>()) {
    this.#rests = rests.flatMap(skipAnyDepth);
    this.#named = new Set(this.#rests.map(([, [step]]) => step));
    this.#made = made;
    const here = new Set(this.#rests.flatMap(([mark, steps]) => (steps.length === 0 ? mark : [])));
    this.mark = MARKS.find((mark) => here.has(mark));
    this.isUntrusted = here.has('untrusted');
    this.isBase64 = here.has('base64');
  }

  below(key: string): MarkTree | undefined {
    const step = key === EACH_ITEM || this.#named.has(key) ? key : ANY_KEY;
    if (!this.#branches.has(step)) this.#branches.set(step, this.#branch(step));
    return this.#branches.get(step);
  }

  #branch(step: string): MarkTree | undefined {
    const rests = this.#rests.flatMap(([mark, steps]): Rest[] => {
      if (steps[0] === ANY_DEPTH) return [[mark, steps]];
      return steps[0] === step || (steps[0] === ANY_KEY && step !== EACH_ITEM) ? [[mark, steps.slice(1)]] : [];
    });
    if (rests.length === 0) return undefined;
    const distinct = new Map(rests.map((rest) => [JSON.stringify(rest), rest]));
    const id = [...distinct.keys()].sort().join();
    if (!this.#made.has(id)) this.#made.set(id, new MarkTree([...distinct.values()], this.#made));
    return this.#made.get(id);
  }
}

function skipAnyDepth([mark, steps]: Rest): Rest[] {
  return steps[0] === ANY_DEPTH ? [[mark, steps], ...skipAnyDepth([mark, steps.slice(1)])] : [[mark, steps]];
}

/** The paths in an operation's response that its spec marks. */
export interface SpecMarks {
  readonly secretFields?: readonly (readonly string[])[];
  readonly base64Fields?: readonly (readonly string[])[];
}

export function buildMarkTree(marks: FieldMarks, spec: SpecMarks = {}): MarkTree | undefined {
  const paths = {
    private: marks.private?.map(splitFieldPath),
    keep: marks.keep?.map(splitFieldPath),
    untrusted: marks.untrusted?.map((path) => [...splitFieldPath(path), ANY_DEPTH]),
    secret: spec.secretFields,
    base64: spec.base64Fields,
  };
  const kinds = [...MARKS, 'untrusted', 'base64'] as const;
  const rests = kinds.flatMap((kind) => paths[kind]?.map((steps): Rest => [kind, steps]) ?? []);
  return rests.length > 0 ? new MarkTree(rests) : undefined;
}

const DEEPEST = 20;

/** `email` names that field at any depth, and `owner.email` any `email` of an `owner`. */
export class FieldList {
  /** The names that must stand above a field, nearest first, by its bare name. */
  readonly #parents = new Map<string, string[][]>();

  constructor(entries: readonly string[]) {
    for (const entry of entries) {
      const names = splitFieldPath(entry).flatMap((step) => (step === EACH_ITEM ? [] : bareName(step)));
      // A key may hold dots itself, as in `user.email`.
      for (const [last = '', ...parents] of [[names.join('')], names.reverse()]) {
        this.#parents.set(last, [...(this.#parents.get(last) ?? []), parents]);
      }
    }
  }

  /** Whether the field at `path`, whose bare name is `name`, is listed. */
  has(name: string, path: Path): boolean {
    const choices = this.#parents.get(name);
    if (!choices) return false;
    const above = path.filter((step) => typeof step === 'string').reverse();
    return choices.some((parents) => parents.every((parent, at) => bareName(above[at + 1] ?? '') === parent));
  }

  /** The texts and numbers in the listed fields of `value`. */
  collect(value: unknown, path: Path = [], isListed = false): string[] {
    if (typeof value === 'string' || typeof value === 'number') return isListed ? [String(value).trim()] : [];
    if (typeof value !== 'object' || value === null || path.length > DEEPEST) return [];
    return Object.entries(value).flatMap(([key, member]) => {
      const below = [...path, Array.isArray(value) ? 0 : key];
      return this.collect(member, below, isListed || this.has(bareName(key), below));
    });
  }

  /** Flat text does not say what a field belongs to, so there the last name decides. */
  hasName(written: string): boolean {
    return this.#parents.has(bareName(written)) || this.#parents.has(bareName(written.replace(/.*[.:]/, '')));
  }
}

/** Entries that look as if they worked, and would match no field. */
const MISTAKES: readonly (readonly [RegExp, string])[] = [
  [/[,;|]/, 'Give each field as an entry of its own, as in [phone, ssn]'],
  [/^\$(?:[.[]|$)|^#?\//, 'Write the path with dots and from any depth, as in owner.ssn'],
  [/[*?]/, 'Patterns are not supported. Give whole names, each of which matches at any depth'],
  [/\[(?!\])|(?<!\[)\]/, 'A path covers every item of an array, so leave the index out'],
  [/^[-_.\s[\]]*$|^\.|\.\.|\.$/, 'Give a name, or names joined by single dots'],
];

/** `setting` names the list in an error. */
export function compileFieldList(setting: string, entries: readonly string[] = []): FieldList | undefined {
  for (const entry of entries) {
    const cure = MISTAKES.find(([pattern]) => pattern.test(entry))?.[1];
    if (cure)
      throw new ConfigError(`${setting} has the entry ${JSON.stringify(entry)}, which is no field's name. ${cure}.`);
  }
  return entries.length > 0 ? new FieldList(entries) : undefined;
}
