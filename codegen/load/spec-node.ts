/** A cursor into an untrusted document. It knows its place, so that every complaint can name it. */
import { unescape as percentDecoded } from 'node:querystring';
import { isObject } from '../../src/common/json.js';
import { fromPointerStep } from '../../src/common/json-pointer.js';

/** The spec is wrong at `place`. */
export class Defect extends Error {
  constructor(
    readonly place: readonly string[],
    message: string,
  ) {
    super(message);
  }
}

/** The spec may be right, but asks for something that specgate cannot send. */
export class Unsupported extends Defect {}

export class DanglingReference extends Defect {
  constructor(
    place: readonly string[],
    readonly reference: string,
  ) {
    super(place, `The reference ${JSON.stringify(reference)} leads nowhere.`);
  }
}

/** For the parts of a spec that a request can do without. */
export function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof Defect) return fallback;
    throw error;
  }
}

const FLAG_WORDS: ReadonlyMap<string | undefined, boolean> = new Map(
  Object.entries({ true: true, yes: true, false: false, no: false }),
);

export class SpecNode {
  constructor(
    readonly value: unknown,
    readonly key = '',
    private readonly parent?: SpecNode,
  ) {}

  get root(): SpecNode {
    return this.parent?.root ?? this;
  }

  get place(): string[] {
    return this.parent ? [...this.parent.place, this.key] : [];
  }

  get exists(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  get text(): string | undefined {
    return typeof this.value === 'string' ? this.value : undefined;
  }

  /** Some specs quote their booleans, or write them as YAML 1.1 did. */
  get flag(): boolean | undefined {
    return typeof this.value === 'boolean' ? this.value : FLAG_WORDS.get(this.text?.toLowerCase());
  }

  at(key: string): SpecNode {
    const { value } = this;
    const isOwn = typeof value === 'object' && value !== null && Object.hasOwn(value, key);
    return new SpecNode(isOwn ? Reflect.get(value, key) : undefined, key, this);
  }

  members(): SpecNode[] {
    if (!this.exists) return [];
    if (!isObject(this.value)) throw this.defect('This must be a mapping.');
    return Object.entries(this.value).map(([key, value]) => new SpecNode(value, key, this));
  }

  items(): SpecNode[] {
    if (!this.exists) return [];
    if (!Array.isArray(this.value)) throw this.defect('This must be a list.');
    return this.value.map((value, index) => new SpecNode(value, String(index), this));
  }

  /** What this node's `$ref` names. */
  target(): SpecNode {
    const reference = this.at('$ref');
    const [file, pointer = ''] = reference.text?.split(/#(.*)/s) ?? [];
    const steps = pointer.split('/').slice(1);
    const target = steps.reduce((node, step) => node.step(fromPointerStep(step)), this.root);
    if (file === '' && steps.length > 0 && target.exists) return target;
    throw new DanglingReference(reference.place, String(reference.value));
  }

  /** This node, or the end of its chain of references. */
  resolved(): SpecNode {
    const seen = new Set<unknown>();
    let node: SpecNode = this;
    while (node.at('$ref').text !== undefined) {
      if (seen.has(node.value)) throw this.defect('This reference leads back to itself.');
      seen.add(node.value);
      node = node.target();
    }
    return node;
  }

  defect(message: string): Defect {
    return new Defect(this.place, message);
  }

  unsupported(message: string): Unsupported {
    return new Unsupported(this.place, message);
  }

  /** A pointer should be percent-encoded, and often is not. */
  private step(key: string): SpecNode {
    const literal = this.at(key);
    return literal.exists ? literal : this.at(percentDecoded(key));
  }
}
